"""Find credentials that the words before them give away: sentences, SQL and a few fixed idioms."""

from collections.abc import Callable, Iterator

from memtend.secrets.keywords import Found, Haystack, compiled
from memtend.secrets.names import is_a_vendors_key, is_passphrase
from memtend.secrets.values import is_expression, is_literal, is_password_in_prose, is_token, read_value

_OWNER = r"(?: (?:for|of|on|to|in)(?: [\w`@.-]{1,40}){1,4}?)?"
_VERB = r" (?:(?:is |was |has been )?(?:set|reset|changed|rotated) to|is|was|to)(?: now| still| currently)?:? "
_IS = rf"[`*]{{0,2}}{_OWNER}(?:{_VERB}|\**:\** | = | [—–→-] | \(| (?=`))(?:\*\*)?"
_IDENTIFIED_BY = r"(?i)(?:with \w+ )?by (?:password )?(?=[\"']|\w+;)"
_PASSWORD_LIKE = r"[A-Za-z][0-9!@#$%^&+]|[0-9][A-Za-z]|[a-z][A-Z]{2}"
_TOKEN_LIKE = r"\d[\w+/=-]{9}|[A-Z][a-z]?[A-Z][\w+/=-]{13}"


def find(haystack: Haystack) -> Iterator[Found]:
    passwords = sorted(haystack.ends("pass", b"word") + haystack.ends("pass", b"phrase"))
    keys = [end for end in haystack.ends("key") if _is_a_named_key(haystack, end)]
    tokens = sorted(keys + _whole(haystack, "secret") + _whole(haystack, "token"))
    statements = [at + len(b"identified ") for at in haystack.hits(b"identified ") if _is_sql(haystack, at)]
    yield from _values(haystack, passwords, _PASSWORD_LIKE, _IS, is_password_in_prose, "password")
    yield from _quoted_words(haystack, passwords)
    yield from _values(haystack, tokens, _TOKEN_LIKE, _IS, _is_token_in_prose, "credential")
    yield from _values(haystack, statements, "['\";]", _IDENTIFIED_BY, is_literal, "password")


def _is_sql(haystack: Haystack, at: int) -> bool:
    before = haystack.before(at, 120).lower()
    return haystack.text[at + 1].isupper() or any(verb in before for verb in ("create user", "alter user", "grant "))


def _quoted_words(haystack: Haystack, ends: list[int]) -> Iterator[Found]:
    """Plain words are a password only in quotes straight after "the password is"."""
    for at in ends:
        if haystack.folded.startswith(b" is ", at):
            match = compiled(r" is [\"'`“]([A-Za-z][A-Za-z -]{7,100})[\"'`”]").match(haystack.text, at)
            if match and (is_passphrase(match[1]) if " " in match[1] else is_literal(match[1])):
                yield match.start(1), match.end(1), "password"


def _is_a_named_key(haystack: Haystack, end: int) -> bool:
    if not haystack.folded.endswith(b" key", 0, end):
        return False
    return is_a_vendors_key(haystack.before(end - len(" key"), 30).rpartition(" ")[2].lstrip("*("))


def _whole(haystack: Haystack, keyword: str) -> list[int]:
    """Where a keyword ends as a word of its own, or as the end of a credential's name; not of `nextPageToken`."""
    ends = haystack.ends(keyword)
    return [
        end
        for end in ends
        if haystack.text[end : end + 1] in " `*" and not haystack.folded.endswith(b"page token", 0, end)
    ]


def _values(
    haystack: Haystack, ends: list[int], hint: str, link: str, accepts: Callable[[str], bool], kind: str
) -> Iterator[Found]:
    """The values that `link` joins to the words ending at `ends`. `hint` is cheap and spares compiling `link`."""
    text = haystack.text
    done = 0
    for at in ends:
        if at < done or text[at : at + 1] == "=" or not compiled(hint).search(text, at, at + 120):
            continue
        if match := compiled(link).match(text, at):
            start, done, _ = read_value(text, match.end())
            value = text[start:done]
            if " " not in value and accepts(value):
                yield start, done, kind


def _is_token_in_prose(value: str) -> bool:
    return len(value) >= 16 and is_token(value) and not is_expression(value) and "=" not in value.rstrip("=")
