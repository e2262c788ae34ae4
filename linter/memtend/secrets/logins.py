"""Find the credentials that are passed to a service: in URLs, database logins, HTTP headers and command lines."""

from collections.abc import Iterator
from re import Match

from memtend.secrets.indexed_text import Found, IndexedText, compiled, compiled_bytes, read_value, word_set
from memtend.secrets.values import is_literal, is_made_up, is_strong, is_token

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

_MYSQL = word_set("mysql mysqldump mysqladmin mysqlimport mysqlsh mariadb mariadb-dump")
# option: the programs for which it takes a password
_PASSWORD_OPTIONS = {
    "-p": _MYSQL | word_set("sshpass login mongo mongosh mongodump mongorestore cqlsh cypher-shell 7z unlock-keychain"),
    "-a": word_set("redis-cli valkey-cli redis-benchmark"),
    "-w": word_set("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami add-generic-password"),
    "-P": word_set("sqlcmd bcp mosquitto_pub mosquitto_sub zip unzip ipmitool"),
    "-N": word_set("ssh-keygen"),
    "-k": word_set("openssl"),
}
# option: the programs for which it takes user:password
_USER_OPTIONS = {
    "-u": word_set("curl curl.exe"),
    "-U": word_set("curl curl.exe"),
    "--user": word_set("curl curl.exe etcdctl"),
    "--proxy-user": word_set("curl curl.exe"),
    "-a": word_set("http https xh"),
    "--auth": word_set("http https xh"),
    "--creds": word_set("skopeo podman buildah"),
}
_PROGRAMS = frozenset().union(*_PASSWORD_OPTIONS.values(), *_USER_OPTIONS.values())
_COMMAND_REACH = 400
_OPTION_START = rb"-(?<=\s-)(?:[pawnk]|[slfkv]{0,4}u|-(?:user|prox|auth|cred))"
_OPTION = r"-(?:(?:[sSfLkv]{1,4}(?=u))?([puUawPNk])|(-user|-proxy-user|-auth|-creds)[ =])"


def find(indexed: IndexedText) -> Iterator[Found]:
    yield from _urls(indexed)
    yield from _pgpass_entries(indexed)
    yield from _database_logins(indexed)
    yield from _authorization(indexed)
    yield from _cookies(indexed)
    yield from _command_lines(indexed)


def _urls(indexed: IndexedText) -> Iterator[Found]:
    if not indexed.may_hold(b"://"):
        return
    text = indexed.text
    starts = [match.end() for match in compiled_bytes(rb"//(?<=://)").finditer(indexed.folded)]
    for start, limit in zip(starts, [*starts[1:], len(text)], strict=False):
        rest = text[start : min(limit, start + 4000)].split(None, 1)
        url = rest[0] if rest and text.startswith(rest[0], start) else ""
        if len(url) < 8:
            continue
        if "@" in url:
            yield from _user_info(url, start)
        if "?" in url:
            yield from _signatures(url, start)
        yield from _webhooks(url, start)


def _signatures(url: str, offset: int) -> Iterator[Found]:
    for match in compiled(_SIGNED).finditer(url):
        is_path = match[0][1:4] == "key" and "/" in match[1]
        if is_token(match[1]) and not is_path:
            yield Found(offset + match.start(1), offset + match.end(1), "signed URL")


def _webhooks(url: str, offset: int) -> Iterator[Found]:
    for kind, mark, pattern in _WEBHOOKS:
        if mark not in url:
            continue
        hook = compiled(pattern).match(url, url.index(mark) + len(mark))
        if hook and not is_made_up(hook[1]) and is_literal(hook[1].replace("/", "")):
            yield Found(offset + hook.start(1), offset + hook.end(1), kind)


def _user_info(url: str, offset: int) -> Iterator[Found]:
    match = compiled(_USER_INFO).match(url)
    if not match:
        return
    user, password = match[1], _url_password(match[2] or "")
    if password not in (user, "x-oauth-basic") and is_literal(password):
        start = offset + match.start(2)
        yield Found(start, start + len(password), "password in a URL")
    elif len(user) >= 20 and is_token(user) and "sentry" not in url:  # a Sentry DSN is meant to be published
        yield Found(offset, offset + len(user), "token in a URL")


def _url_password(after_colon: str) -> str:
    """With a port, or an `@` further on in the path, the password, if any, ends at the first `@`."""
    if not compiled(r"\d{1,5}[/?,]|\$\{|[^@]*@[\w.:-]+/").match(after_colon):
        return after_colon
    password = after_colon.partition("@")[0]
    return "" if "/" in password else password


def _pgpass_entries(indexed: IndexedText) -> Iterator[Found]:
    for at in indexed.hits(b":5432:"):
        entry = compiled(r":5432:[\w*-]{1,63}:[\w.-]{1,63}:([^\s\"'`]{4,200})").match(indexed.text, at)
        if entry and is_literal(entry[1]):
            yield Found(entry.start(1), entry.end(1), "password")


def _database_logins(indexed: IndexedText) -> Iterator[Found]:
    if b"@" not in indexed.folded:
        return
    for sign in compiled_bytes(rb"@(?<=[^\s@]{4}@)[\w/]").finditer(indexed.folded):
        at = sign.start()
        line = indexed.before(at, 120) + indexed.text[at : at + 5]
        if line.endswith("@tcp(") or any(mark in line for mark in ("jdbc:oracle", "sqlplus", "expdp", "impdp")):
            offset = at - len(indexed.before(at, 120))
            for login in compiled(_DATABASE_LOGIN).finditer(line):
                if is_literal(login[1]):
                    yield Found(offset + login.start(1), offset + login.end(1), "password")


def _authorization(indexed: IndexedText) -> Iterator[Found]:
    bearers = [at + len(b"bearer ") for at in indexed.hits(b"bearer ")]
    for ends, lead in ((indexed.ends("auth", b"orization"), _SCHEME), (bearers, "")):
        done = 0
        for at in ends:
            if at < done or not (match := compiled(f"{lead}`?({_CREDENTIALS})").match(indexed.text, at)):
                continue
            done = match.end()
            if is_token(match[1]) and not _is_sample_login(match[1]):
                yield Found(match.start(1), match.end(1), "authorization header")


def _is_sample_login(value: str) -> bool:
    """Whether this is `user:password`, or the like, in base64."""
    from binascii import a2b_base64  # seldom needed, and hooks load this module

    try:
        user, colon, password = a2b_base64(value).decode("ascii").partition(":")
    except ValueError:
        return False
    return bool(colon) and not is_literal(password) and not is_token(user)


def _cookies(indexed: IndexedText) -> Iterator[Found]:
    text = indexed.text
    done = 0
    for at in indexed.ends("cookie"):
        if at < done or not (header := compiled(r"[\"'*]{0,2}[: ][^\n]{0,4000}").match(text, at)):
            continue
        done = header.end()
        for pair in compiled(r"\b([\w.-]{1,60}+)=([\w%+/=.:|~-]{11,}[\w=])").finditer(text, at, done):
            if any(mark in pair[1].lower() for mark in _SESSION_COOKIE) and is_token(pair[2]):
                yield Found(pair.start(2), pair.end(2), "session cookie")


def _command_lines(indexed: IndexedText) -> Iterator[Found]:
    """Passwords behind options whose meaning depends on the program."""
    if not indexed.may_hold(b"-"):
        return
    text = indexed.text
    done = looked_to = 0
    names_a_program = False
    for dash in compiled_bytes(_OPTION_START).finditer(indexed.folded):
        at = dash.start()
        if at < done:
            continue
        if at >= looked_to:
            # One look for any of the programs serves every option in the next stretch.
            looked_to = at + _COMMAND_REACH
            stretch = text[max(0, at - _COMMAND_REACH) : looked_to]
            names_a_program = any(program in stretch for program in _PROGRAMS)
        if names_a_program and (match := compiled(_OPTION).match(text, at)):
            found, done = _read_option(text, match)
            if found:
                yield found


def _read_option(text: str, match: Match[str]) -> tuple[Found | None, int]:
    """The credential that an option is given, if any, and how far the text was read."""
    option = "-" + (match[1] or match[2])
    command = _command_before(text, match.start())
    spaced = text.startswith(" ", match.end())
    at = match.end() + 1 if spaced else match.end()
    if not _USER_OPTIONS.get(option, frozenset()).isdisjoint(command):
        start, end, _ = read_value(text, at)
        return _user_and_password(text, start, end), end
    program = _program_taking_password(option, command)
    if not program or (spaced and program in _MYSQL):  # after `mysql -p` and a space comes the database
        return None, match.start()
    start, end, quoted = read_value(text, at)
    if _is_password(text[start:end], program, command, plain=quoted or spaced or program in _MYSQL):
        return Found(start, end, "password"), end
    return None, end


def _program_taking_password(option: str, command: list[str]) -> str:
    for word in reversed(command):
        if word in _PASSWORD_OPTIONS.get(option, ()):
            return word
    return ""


def _user_and_password(text: str, start: int, end: int) -> Found | None:
    """`user:password`, or a token in the user's place."""
    user, colon, password = text[start:end].partition(":")
    if colon and is_literal(password) and password != user:
        return Found(end - len(password), end, "password")
    if len(user) >= 20 and "@" not in user and is_token(user):
        return Found(start, start + len(user), "credential")
    return None


def _command_before(text: str, at: int) -> list[str]:
    """The words of the command that holds `at`, across continued lines."""
    window = text[max(0, at - _COMMAND_REACH) : at].replace("\\\r\n", " ").replace("\\\n", " ")
    if window.rstrip(" ").endswith("\n") and window.endswith(" "):
        window = window.rstrip()  # the option starts a wrapped line of a bullet
    for separator in ("\n", "`", " | ", "&&", "; "):
        window = window.rpartition(separator)[2]
    return [word.rpartition("/")[2].lstrip("$(\"'") for word in window.split()]


def _is_password(value: str, program: str, command: list[str], *, plain: bool) -> bool:
    arguments = command[command.index(program) :]
    if value.startswith("-") or value.replace(":", "").replace(".", "").isdigit():
        return False  # another option, or the ports of a container named after the program
    if program == "sshpass" and len(arguments) > 1:
        return False  # an option of the command that it runs
    return is_literal(value) if plain else is_strong(value)
