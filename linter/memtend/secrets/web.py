"""Find credentials in URLs and HTTP headers."""

from collections.abc import Iterator

from memtend.secrets.keywords import Found, Haystack, compiled, compiled_bytes
from memtend.secrets.values import is_literal, is_made_up, is_token

_USER_INFO = r"([^\s:/@\"'`<>]{0,200}+)(?::([^\s\"'`<>]{1,400}))?@[\w\[$<{]"
_SIGNED = r"(?i)[?&;](?:sig|[\w-]{0,12}signature|key|code|jwt|hmac)=([\w%+/=.~-]{16,})"
_SCHEME = r"[\\\"'`*\]]{0,3} ?[:=,][\\\"'`* ]{0,5}[A-Za-z][\w-]{2,15} {1,4}"  # Basic, Token, Bot, SSWS...
_CREDENTIALS = r"[\w+/~:|.=%-]{7,}[\w+/=-]"
_SESSION_COOKIE = ("sess", "sid", "auth", "token", "jwt", "login", "remember")

# Addresses that are themselves the credential. kind, a mark in the host or path, what follows it; group 1 is secret
_WEBHOOKS = (
    ("Slack webhook", "hooks.slack.com/", r"(?:services|workflows|triggers)/(\w+/\w+/[\w/]{16,})"),
    ("Discord webhook", "/api/webhooks/", r"(\d{15,22}/[\w-]{30,})"),
    ("Microsoft Teams webhook", ".office.com/webhook", r"(?:b2)?/([\w@-]{30,90}/IncomingWebhook/[\w/-]{30,})"),
    ("Zapier webhook", "hooks.zapier.com/hooks/catch/", r"(\d+/\w{5,})"),
    ("Feishu webhook", "/open-apis/bot/v2/hook/", r"([\w-]{30,})"),
    ("IFTTT webhook", "maker.ifttt.com/", r"(?:use|trigger/[\w/-]{1,80}/key)/([\w-]{20,})"),
    ("Make webhook", ".make.com/", r"([a-z0-9]{32})\b"),
    ("Netlify build hook", "api.netlify.com/build_hooks/", r"(\w{20,})"),
    ("Vercel deploy hook", "api.vercel.com/v1/integrations/deploy/", r"(prj_\w+/\w{8,})"),
    ("PagerDuty integration key", "events.pagerduty.com/integration/", r"(\w{32})"),
    ("Infura key", ".infura.io/v3/", r"(\w{32})"),
    ("Alchemy key", ".alchemy.com/v2/", r"([\w-]{20,})"),
)
# Database logins with no scheme: Go's `user:password@tcp(...)` and Oracle's `user/password@host`.
_DATABASE_LOGIN = r"(?:\w:(?=\S+@tcp\()|(?:thin:|oci:|(?:sqlplus|expdp|impdp) (?:-\w+ )?)\w+/)([^\s/:\"'`]{4,80})@"


def find(haystack: Haystack) -> Iterator[Found]:
    yield from _urls(haystack)
    yield from _database_logins(haystack)
    yield from _authorization(haystack)
    yield from _cookies(haystack)


def _urls(haystack: Haystack) -> Iterator[Found]:
    if not haystack.may_hold(b"://"):
        return
    text = haystack.text
    starts = [match.end() for match in compiled_bytes(rb"//(?<=://)").finditer(haystack.folded)]
    for start, limit in zip(starts, [*starts[1:], len(text)], strict=False):
        rest = text[start : min(limit, start + 4000)].split(None, 1)
        url = rest[0] if rest and text.startswith(rest[0], start) else ""
        if len(url) < 8:
            continue
        if "@" in url and (found := _user_info(url)):
            yield start + found[0], start + found[1], found[2]
        if "?" in url:
            for match in compiled(_SIGNED).finditer(url):
                if is_token(match[1]) and not (match[0][1:4] == "key" and "/" in match[1]):
                    yield start + match.start(1), start + match.end(1), "signed URL"
        for kind, mark, pattern in _WEBHOOKS:
            hook = mark in url and compiled(pattern).match(url, url.index(mark) + len(mark))
            if hook and not is_made_up(hook[1]) and is_literal(hook[1].replace("/", "")):
                yield start + hook.start(1), start + hook.end(1), kind


def _user_info(url: str) -> Found | None:
    match = compiled(_USER_INFO).match(url)
    if not match:
        return None
    user, password = match[1], match[2] or ""
    if compiled(r"\d{1,5}[/?,]|\$\{|[^@]*@[\w.:-]+/").match(password):
        # A port, or an `@` further on in the path: the password, if any, ends at the first `@`.
        password = "" if "/" in password.partition("@")[0] else password.partition("@")[0]
    if password != user and password != "x-oauth-basic" and is_literal(password):
        return match.start(2), match.start(2) + len(password), "password in a URL"
    if len(user) >= 20 and is_token(user) and "sentry" not in url:  # a Sentry DSN is meant to be published
        return 0, len(user), "token in a URL"
    return None


def _database_logins(haystack: Haystack) -> Iterator[Found]:
    for at in haystack.hits(b":5432:"):
        entry = compiled(r":5432:[\w*-]{1,63}:[\w.-]{1,63}:([^\s\"'`]{4,200})").match(haystack.text, at)  # .pgpass
        if entry and is_literal(entry[1]):
            yield entry.start(1), entry.end(1), "password"
    if b"@" not in haystack.folded:
        return
    for sign in compiled_bytes(rb"@(?<=[^\s@]{4}@)[\w/]").finditer(haystack.folded):
        at = sign.start()
        line = haystack.before(at, 120) + haystack.text[at : at + 5]
        if line.endswith("@tcp(") or any(mark in line for mark in ("jdbc:oracle", "sqlplus", "expdp", "impdp")):
            offset = at - len(haystack.before(at, 120))
            for login in compiled(_DATABASE_LOGIN).finditer(line):
                if is_literal(login[1]):
                    yield offset + login.start(1), offset + login.end(1), "password"


def _authorization(haystack: Haystack) -> Iterator[Found]:
    bearers = [at + len(b"bearer ") for at in haystack.hits(b"bearer ")]
    for ends, lead in ((haystack.ends("auth", b"orization"), _SCHEME), (bearers, "")):
        done = 0
        for at in ends:
            match = at >= done and compiled(f"{lead}`?({_CREDENTIALS})").match(haystack.text, at)
            if not match:
                continue
            done = match.end()
            if is_token(match[1]) and not _is_sample_login(match[1]):
                yield match.start(1), match.end(1), "authorization header"


def _is_sample_login(value: str) -> bool:
    """Whether this is `user:password`, or the like, in base64."""
    from binascii import a2b_base64

    try:
        user, colon, password = a2b_base64(value).decode("ascii").partition(":")
    except ValueError:
        return False
    return bool(colon) and not is_literal(password) and not is_token(user)


def _cookies(haystack: Haystack) -> Iterator[Found]:
    text = haystack.text
    done = 0
    for at in haystack.ends("cookie"):
        header = at >= done and compiled(r"[\"'*]{0,2}[: ][^\n]{0,4000}").match(text, at)
        if not header:
            continue
        done = header.end()
        for pair in compiled(r"\b([\w.-]{1,60}+)=([\w%+/=.:|~-]{11,}[\w=])").finditer(text, at, done):
            if any(mark in pair[1].lower() for mark in _SESSION_COOKIE) and is_token(pair[2]):
                yield pair.start(2), pair.end(2), "session cookie"
