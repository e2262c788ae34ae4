"""What a key's name says about its value."""

from functools import lru_cache

from memtend.secrets.keywords import compiled
from memtend.secrets.values import JUDGED, is_capitals, is_literal, is_strong, is_token, looks_random, word_set, words

PASSWORD = "password"  # a person may have chosen it, so plain words count
SECRET = "secret"  # surely a credential, and seldom plain words
TOKEN = "token"  # the word has other meanings, so only a random value counts

_SUFFIXES = word_set(
    "value val string str base b hex raw plain text prod production dev development staging stage live test local "
    "old new current previous primary secondary admin root ro rw v data"
)
_PASSWORDS = (
    "password",
    "passwd",
    "passwort",
    "passphrase",
    "passcode",
    "sshpass",
    "storepass",
    "keypass",
    "requirepass",
)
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
    "instrumentation correlation fencing max starting"
)
_LABELS = ("label", "msg.", "message", "error", "form.", "field.", "login.", "placeholder", "title.")
_GRAMMAR = word_set("the a an is to of in for and or be must from if see as at on by with too")
_TYPE_ENDINGS = ("PrivateKey", "SecretKey", "ApiKey", "Token", "Credential", "Credentials")
_RESOURCE_NAME = r"(?:[a-z]+\d{0,2}[_.:-])+[a-z]*\d{0,3}|[A-Z_]+\d?|Ed\d+"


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
        is_cursor = (owner, last) == ("client", "token") or (name.startswith("next") and "auth" not in parts)
        if owner in _NOT_SECRET or is_cursor or "public" in parts or "publishable" in parts:
            return ""
        if owner in _SECRET_OWNERS or (last != "key" and owner and name.isupper()):
            return SECRET
        return TOKEN if last != "key" or (owner and name.isupper()) else ""
    return TOKEN if last in ("credential", "credentials", "creds", "auth", "authorization", "authkey", "pat") else ""


def fits(name: str, value: str, *, words_too: bool) -> bool:
    """Whether a value under this name is a credential. `words_too` if the syntax rules out prose and variables."""
    name_class = class_of(name)
    if " " in value:
        return words_too and name_class == PASSWORD and is_passphrase(value)
    if name_class == PASSWORD:
        if value.isalpha() and value.istitle() and (name.istitle() or name.startswith(_LABELS) or not value.isascii()):
            return False  # the word "password" in a translation
        return is_strong(value) or (words_too and len(value) > 5 and is_literal(value))
    if value.removesuffix("Types").endswith(_TYPE_ENDINGS):
        return False
    if name_class == TOKEN:
        return is_token(value) and (value.replace("_", "").isalnum() or not name.lower().endswith("pat"))
    if compiled(_RESOURCE_NAME).fullmatch(value[:JUDGED]):
        return is_token(value) or (words_too and is_capitals(value) and is_literal(value))
    one_word = value.replace("-", "").isalnum() and len(value) > 9 and (name.isupper() or value.islower())
    return is_strong(value) or (words_too and one_word and is_literal(value))


def is_a_vendors_key(owner: str) -> bool:
    """Whether "<owner> key", in a sentence, speaks of a credential: "Datadog key" does, "Cache key" does not."""
    named = owner[:1].isupper() and owner.lower() not in _NOT_SECRET and len(owner) > 4
    return named or owner.lower() in _SECRET_OWNERS


def is_passphrase(value: str) -> bool:
    """Several words, but not a sentence such as a label or an error message."""
    parts = value[:JUDGED].split()
    if not _GRAMMAR.isdisjoint(map(str.lower, parts)) or not all(map(str.isalnum, parts)):
        return False
    drawn = all(len(part) > 3 and not part.istitle() for part in parts) and looks_random(value)
    return (drawn or (len(parts) >= 3 and value.islower())) and is_literal(value)
