"""Find passwords on command lines, behind options whose meaning depends on the program."""

from collections.abc import Iterator

from memtend.secrets.keywords import Found, Haystack, compiled, compiled_bytes
from memtend.secrets.values import is_literal, is_strong, is_token, read_value, word_set

_MYSQL = "mysql mysqldump mysqladmin mysqlimport mysqlsh mariadb mariadb-dump"
# option: the programs for which it takes a password
_PASSWORD_OPTIONS = {
    "-p": word_set(
        f"{_MYSQL} sshpass login mongo mongosh mongodump mongorestore cqlsh cypher-shell 7z unlock-keychain"
    ),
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
_REACH = 400
_OPTION_START = rb"-(?<=\s-)(?:[pawnk]|[slfkv]{0,4}u|-(?:user|prox|auth|cred))"
_OPTION = r"-(?:(?:[sSfLkv]{1,4}(?=u))?([puUawPNk])|(-user|-proxy-user|-auth|-creds)[ =])"


def find(haystack: Haystack) -> Iterator[Found]:
    if not haystack.may_hold(b"-"):
        return
    text = haystack.text
    done = looked_to = 0
    named = False
    for dash in compiled_bytes(_OPTION_START).finditer(haystack.folded):
        if dash.start() < done:
            continue
        if dash.start() >= looked_to:
            # One look for any of the programs serves every option in the next stretch.
            looked_to = dash.start() + _REACH
            stretch = text[max(0, dash.start() - _REACH) : looked_to]
            named = any(program in stretch for program in _PROGRAMS)
        match = named and compiled(_OPTION).match(text, dash.start())
        if not match:
            continue
        option = "-" + (match[1] or match[2])
        command = _command_before(text, match.start())
        for_user = not _USER_OPTIONS.get(option, frozenset()).isdisjoint(command)
        program = next((word for word in reversed(command) if word in _PASSWORD_OPTIONS.get(option, ())), "")
        spaced = text.startswith(" ", match.end())
        if not for_user and (not program or (spaced and program in _MYSQL.split())):
            continue  # after `mysql -p` and a space comes the database
        start, done, quoted = read_value(text, match.end() + spaced)
        if for_user:
            user, colon, password = text[start:done].partition(":")
            if colon and is_literal(password) and password != user:
                yield done - len(password), done, "password"
            elif len(user) >= 20 and "@" not in user and is_token(user):
                yield start, start + len(user), "credential"
        elif _is_password(text[start:done], program, command, plain=quoted or spaced or program in _MYSQL.split()):
            yield start, done, "password"


def _command_before(text: str, at: int) -> list[str]:
    """The words of the command that holds `at`, across continued lines."""
    window = text[max(0, at - _REACH) : at].replace("\\\r\n", " ").replace("\\\n", " ")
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
