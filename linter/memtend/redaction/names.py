"""What a key's name says about its value."""

from functools import lru_cache

from memtend.redaction.values import word_set, words

PASSWORD = "password"  # a person may have chosen it, so plain words count
SECRET = "secret"  # surely a credential, and seldom plain words
TOKEN = "token"  # the word has other meanings, so only a random value counts

_SUFFIXES = word_set(
    "value val string str base b hex raw plain text prod production dev development staging stage live test local "
    "old new current previous primary secondary admin root ro rw v data"
)
_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "sshpass", "storepass", "keypass", "requirepass")
_SHORT_PASSWORDS = word_set("pwd pw pass pswd pword")
_PASS_OWNERS = word_set(
    "db database user admin root smtp mail email ftp sftp ssh redis mysql pg postgres mongo proxy auth ldap sql "
    "default login key store keystore cert api app vpn wifi bind become sudo rabbitmq mqtt"
)
_SECRET_ENDINGS = ("secret", "apikey", "secretkey", "accesskey", "authtoken", "apitoken", "accesstoken", "masterauth")
_SECRET_OWNERS = word_set(
    "api access secret private signing encryption master auth app application account license licence service "
    "subscription shared bearer refresh bot admin deploy session client hmac jwt webhook personal oauth"
)
# Tokens and keys that are cursors, identifiers or meant to be published.
_NOT_SECRET = word_set(
    "public pub publishable page next continuation pagination cursor sync cancel cancellation idempotency cache "
    "partition sort row primary foreign object routing message lock dedup dedupe site host gpg pgp ssh project issue "
    "map hash index unique lookup record item storage s range request change resume kms websocket verification "
    "instrumentation correlation fencing max"
)


@lru_cache(maxsize=1024)
def class_of(name: str) -> str:
    """PASSWORD, SECRET, TOKEN, or nothing when the name is not a credential's."""
    parts = [word for word in words(name) if not word.isdigit()]
    while len(parts) > 1 and parts[-1] in _SUFFIXES:
        parts.pop()
    if not parts:
        return ""
    last, owner = parts[-1], parts[-2] if len(parts) > 1 else ""
    if last.endswith(_PASSWORDS) or (owner, last) == ("pass", "phrase"):
        return "" if last == "nopasswd" else PASSWORD
    if last in _SHORT_PASSWORDS or (last.endswith(("pass", "pwd", "pw")) and last.removesuffix("pass") in _PASS_OWNERS):
        return PASSWORD if owner in _PASS_OWNERS or last not in _SHORT_PASSWORDS else SECRET
    if last.endswith(_SECRET_ENDINGS):
        return SECRET
    if last.endswith("token") or last == "key":
        if owner in _NOT_SECRET or "public" in parts or "publishable" in parts:
            return ""
        if owner in _SECRET_OWNERS or (last != "key" and owner and name.isupper()):
            return SECRET
        return TOKEN if last != "key" or (owner and name.isupper()) else ""
    return TOKEN if last in ("credential", "credentials", "creds", "auth", "authorization", "authkey") else ""
