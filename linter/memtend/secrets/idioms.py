"""Find passwords that have no name beside them: only their place in a known idiom gives them away."""

from collections.abc import Iterator

from memtend.secrets.keywords import REACH, Found, Haystack, compiled
from memtend.secrets.values import is_literal, is_password_in_prose, is_strong, read_value

_VALUE = r"[\"']?([^\s\"'`]{4,200}+)[\"']?"
_ECHO = r"\b(?:echo|printf) (?:-n |[\"']%s[\"'] )?"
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
_LABELS = ("密码", "密碼", "パスワード", "비밀번호", "Пароль", "пароль")


def find(haystack: Haystack) -> Iterator[Found]:
    text = haystack.text
    for keyword, rest, pattern, accepts in _IDIOMS:
        done = 0
        for at in haystack.ends(keyword, rest):
            if at < done:
                continue
            start, done = at - len(haystack.before(at)), at + len(haystack.after(at))
            if pattern is _LOGIN_PAIR and not compiled(r"[:/] ?`?[A-Za-z!@#_-]*+\d").search(text, start, done):
                continue
            for match in compiled(pattern).finditer(text, start, done + REACH * (done - at == REACH)):
                if accepts(match[1]):
                    yield match.start(1), match.end(1), "password"


def find_translated(haystack: Haystack) -> Iterator[Found]:
    """Passwords after the word for one in another script."""
    text = haystack.text
    for label in _LABELS:
        done = 0
        for match in compiled(label + r"\**[:：是为]\** ?").finditer(text) if label[0] in text else ():
            if match.start() >= done:
                start, done, _ = read_value(text, match.end())
                if text[start:done].isascii() and is_password_in_prose(text[start:done]):
                    yield start, done, "password"
