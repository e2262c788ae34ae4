"""Find credentials that the words around them give away: sentences, SQL, shell idioms and a key's BEGIN line."""

from collections.abc import Callable, Iterator

from memtend.secrets.indexed_text import REACH, Found, IndexedText, compiled, read_value
from memtend.secrets.values import (
    is_a_vendors_key,
    is_expression,
    is_literal,
    is_made_up,
    is_passphrase,
    is_password_in_prose,
    is_strong,
    is_token,
    looks_random,
)

_OWNER = r"(?: (?:for|of|on|to|in)(?: [\w`@.-]{1,40}){1,4}?)?"
_VERB = r" (?:(?:is |was |has been )?(?:set|reset|changed|rotated) to|is|was|to)(?: now| still| currently)?:? "
_IS = rf"[`*]{{0,2}}{_OWNER}(?:{_VERB}|\**:\** | = | [—–→-] | \(| (?=`))(?:\*\*)?"
_IDENTIFIED_BY = r"(?i)(?:with \w+ )?by (?:password )?(?=[\"']|\w+;)"
_PASSWORD_LIKE = r"[A-Za-z][0-9!@#$%^&+]|[0-9][A-Za-z]|[a-z][A-Z]{2}"
_TOKEN_LIKE = r"\d[\w+/=-]{9}|[A-Z][a-z]?[A-Z][\w+/=-]{13}"

_VALUE = r"[\"']?([^\s\"'`]{4,200}+)[\"']?"
_ECHO = r"\b(?:echo|printf) (?:-n |[\"']%s[\"'] )?"
_LOGIN_PAIR_HINT = r"[:/] ?`?[A-Za-z!@#_-]*+\d"  # cheaper to compile than the whole pattern
_LOGIN_PAIR = (
    r"(?i)\b(?:log ?in|creds|credentials|user(?:name)?/pass(?:word)?)\b(?: (?:for|to)(?: \w+){1,3}| is| are| with)?"
    r"[*:]{0,3} `?[a-z][\w.@-]{1,60}+`?(?: / |:)`?([^\s`,;/]{5,80}[^\s`,;/.)])(?![^\s`,;.)])"
)

# A keyword and what follows it; the idiom around them, whose group 1 is the secret; the test it must pass.
_IDIOMS = (
    ("pass", b"word-stdin", _ECHO + _VALUE + r" ?\|[^|]{0,200}password-stdin", is_literal),
    ("pass", b"wd", _ECHO + r"[\"']?[\w.-]{1,40}:" + _VALUE + r" ?\| ?(?:sudo )?chpasswd", is_literal),
    ("pass", b"wd -", r"htpasswd -[A-Za-z]{0,4}b[A-Za-z]{0,4} (?:\S{1,200} ){1,2}" + _VALUE, is_strong),
    ("secret", b" set ", r"secret set \S{1,80} (?:--body|-b)[ =]" + _VALUE, is_strong),
    ("auth", b"=(", r"auth=\([\"'][^\"']{0,80}[\"'], ?[\"']([^\"']{4,200})[\"']", is_literal),
    ("auth", b"(", r"(?:Basic|Digest)Auth\([\"'][^\"']{0,80}[\"'], ?[\"']([^\"']{4,200})[\"']", is_literal),
    ("cred", b"s", _LOGIN_PAIR, is_password_in_prose),
    ("cred", b"entials", _LOGIN_PAIR, is_password_in_prose),
    ("pass", b"word", _LOGIN_PAIR, is_password_in_prose),
)
_TRANSLATIONS = ("密码", "密碼", "パスワード", "비밀번호", "Пароль", "пароль")

_PRIVATE_KEY = "private key"
_KEY_LABEL = r"(?:[A-Z0-9]{1,12} ){0,3}(?:PRIVATE KEY(?: BLOCK)?|Static key V1) ?-{4,5}"
# What may stand between the lines of a key: real or escaped line ends, indents, quote marks and string joins.
_GAP = r"(?:\\[nr]|<br ?/?>|[\s\"'>#*+,\\-](?<!--)){0,200}?"
_KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment|Charset): [^\n\\]{0,120}+"
_KEY_LINE = "[A-Za-z0-9+/]{16,}+={0,2}"
_PUTTY = (
    r"(?s)PuTTY-User-Key-File-\d: (?:(?!PuTTY-User).){0,4000}?Private-Lines: \d+"
    rf"((?:{_GAP}[A-Za-z0-9+/=]{{4,}}+(?!-))+)(?:{_GAP}Private-MAC: \w+)?"
)


def find(indexed: IndexedText) -> Iterator[Found]:
    yield from _idioms(indexed)
    yield from _translated(indexed)
    yield from _sentences(indexed)


def private_keys(indexed: IndexedText) -> Iterator[Found]:
    """Whole keys, however they are indented, quoted or escaped."""
    yield from _key_blocks(indexed)
    yield from _putty_keys(indexed)


def _sentences(indexed: IndexedText) -> Iterator[Found]:
    passwords = sorted(indexed.ends("pass", b"word") + indexed.ends("pass", b"phrase"))
    keys = [end for end in indexed.ends("key") if _is_a_named_key(indexed, end)]
    tokens = sorted(keys + _whole(indexed, "secret") + _whole(indexed, "token"))
    statements = [at + len(b"identified ") for at in indexed.hits(b"identified ") if _is_sql(indexed, at)]
    yield from _values(indexed, passwords, _PASSWORD_LIKE, _IS, is_password_in_prose, "password")
    yield from _quoted_words(indexed, passwords)
    yield from _values(indexed, tokens, _TOKEN_LIKE, _IS, _is_token_in_prose, "credential")
    yield from _values(indexed, statements, "['\";]", _IDENTIFIED_BY, is_literal, "password")


def _is_sql(indexed: IndexedText, at: int) -> bool:
    before = indexed.before(at, 120).lower()
    return indexed.text[at + 1].isupper() or any(verb in before for verb in ("create user", "alter user", "grant "))


def _quoted_words(indexed: IndexedText, ends: list[int]) -> Iterator[Found]:
    """Plain words are a password only in quotes straight after "the password is"."""
    for at in ends:
        if indexed.folded.startswith(b" is ", at):
            match = compiled(r" is [\"'`“]([A-Za-z][A-Za-z -]{7,100})[\"'`”]").match(indexed.text, at)
            if match and (is_passphrase(match[1]) if " " in match[1] else is_literal(match[1])):
                yield Found(match.start(1), match.end(1), "password")


def _is_a_named_key(indexed: IndexedText, end: int) -> bool:
    if not indexed.folded.endswith(b" key", 0, end):
        return False
    return is_a_vendors_key(indexed.before(end - len(" key"), 30).rpartition(" ")[2].lstrip("*("))


def _whole(indexed: IndexedText, keyword: str) -> list[int]:
    """Where a keyword ends as a word of its own, or as the end of a credential's name; not of `nextPageToken`."""
    ends = indexed.ends(keyword)
    return [
        end
        for end in ends
        if indexed.text[end : end + 1] in " `*" and not indexed.folded.endswith(b"page token", 0, end)
    ]


def _values(
    indexed: IndexedText, ends: list[int], hint: str, link: str, accepts: Callable[[str], bool], kind: str
) -> Iterator[Found]:
    """The values that `link` joins to the words ending at `ends`. `hint` is cheap and spares compiling `link`."""
    text = indexed.text
    done = 0
    for at in ends:
        if at < done or text[at : at + 1] == "=" or not compiled(hint).search(text, at, at + 120):
            continue
        if match := compiled(link).match(text, at):
            start, done, _ = read_value(text, match.end())
            value = text[start:done]
            if " " not in value and accepts(value):
                yield Found(start, done, kind)


def _is_token_in_prose(value: str) -> bool:
    return len(value) >= 16 and is_token(value) and not is_expression(value) and "=" not in value.rstrip("=")


def _idioms(indexed: IndexedText) -> Iterator[Found]:
    """Passwords with no name beside them, as in `echo value | docker login --password-stdin`."""
    text = indexed.text
    for keyword, rest, pattern, accepts in _IDIOMS:
        done = 0
        for at in indexed.ends(keyword, rest):
            if at < done:
                continue
            start, done = at - len(indexed.before(at)), at + len(indexed.after(at))
            if pattern is _LOGIN_PAIR and not compiled(_LOGIN_PAIR_HINT).search(text, start, done):
                continue
            is_cut_short = done - at == REACH
            for match in compiled(pattern).finditer(text, start, done + REACH if is_cut_short else done):
                if accepts(match[1]):
                    yield Found(match.start(1), match.end(1), "password")


def _translated(indexed: IndexedText) -> Iterator[Found]:
    """Passwords after the word for one in another script."""
    text = indexed.text
    for label in _TRANSLATIONS:
        if label[0] not in text:
            continue
        done = 0
        for match in compiled(label + r"\**[:：是为]\** ?").finditer(text):
            if match.start() >= done:
                start, done, _ = read_value(text, match.end())
                if text[start:done].isascii() and is_password_in_prose(text[start:done]):
                    yield Found(start, done, "password")


def _key_blocks(indexed: IndexedText) -> Iterator[Found]:
    """PEM, OpenSSH and PGP."""
    text, folded = indexed.text, indexed.folded
    done = 0
    for at in indexed.ends("key"):
        if at < done or not folded.endswith((b"private key", b"static key"), 0, at):
            continue
        begin = text.rfind("BEGIN ", max(done, at - 60), at)
        opens = begin >= 5 and text[begin - 5 : begin] in ("-----", "---- ")
        if opens and (end := _block_end(text, begin + len("BEGIN "))):
            done = end
            yield Found(begin - 5, end, _PRIVATE_KEY)


def _putty_keys(indexed: IndexedText) -> Iterator[Found]:
    text = indexed.text
    if indexed.ends("key", b"-file-") and "Private-Lines: " in text:
        for match in compiled(_PUTTY).finditer(text):
            if looks_random(match[1]):
                yield Found(match.start(), match.end(), _PRIVATE_KEY)


def _block_end(text: str, at: int) -> int:
    """Where the block ends: at its END line, or at the last line of a key cut short. 0 without key material."""
    body = compiled(rf"{_KEY_LABEL}(?:{_GAP}{_KEY_HEADER}){{0,6}}{_GAP}({_KEY_LINE})(?:{_GAP}{_KEY_LINE})*+").match(
        text, at
    )
    if not body or is_made_up(body[1]):
        return 0
    # Between the last full line and END come a short line, a checksum or an ellipsis, but no prose.
    closing = compiled(
        rf"(?:{_GAP}[A-Za-z0-9/=.…](?<!\\[nr])[A-Za-z0-9+/=.…]{{0,79}}+){{0,3}}?{_GAP}-{{3,5}} ?END {_KEY_LABEL}"
    )
    last_line = compiled(rf"{_GAP}[A-Za-z0-9+/]{{1,15}}={{1,2}}")
    return (closing.match(text, body.end()) or last_line.match(text, body.end()) or body).end()
