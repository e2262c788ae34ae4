"""Find credentials that the words before them give away: sentences, SQL and a few fixed idioms."""

from collections.abc import Iterator

from memtend.redaction.haystack import Found, Haystack, compiled
from memtend.redaction.values import is_literal, is_strong, is_token, read_value

_OWNER = r"(?: (?:for|of|on|to)(?: [\w`@.-]{1,40}){1,4}?)?"
_IS = (
    r"[`*]{0,2}" + _OWNER + r" (?:is|was|(?:is |was |has been )?(?:set|reset|changed|rotated) to|to)(?: now| still)?:? "
)

# keyword, a word that must follow within a few words, what stands between keyword and value, the test, kind
_PHRASES = (
    (b"password", (" is", " was", " to "), _IS, is_strong, "password"),
    (b"passphrase", (" is", " was", " to "), _IS, is_strong, "password"),
    (b"secret", (" is", " was", " to "), _IS, is_token, "credential"),
    (b"token", (" is", " was", " to "), _IS, is_token, "credential"),
    (b"api key", ("",), rf"(?:{_IS}|\**:\** | = | (?=`))", is_token, "credential"),
    (b"identified ", ("BY ", "by '"), r"(?i)(?:with \w+ )?by (?:password )?(?=[\"']|\w+;)", is_literal, "password"),
)


def find(haystack: Haystack) -> Iterator[Found]:
    text = haystack.text
    for keyword, signs, link, accepts, kind in _PHRASES:
        done = 0
        for at in haystack.hits(keyword):
            after = at + len(keyword)
            window = text[after : after + 80]
            match = at >= done and any(sign in window for sign in signs) and compiled(link).match(text, after)
            if not match:
                continue
            start, done, _ = read_value(text, match.end())
            value = text[start:done]
            if " " not in value and accepts(value):
                yield start, done, kind
