"""Judge whether a value is a credential, by how it looks and by the name that it stands under.

Most are not: they are placeholders, references to a secret kept elsewhere, code or ordinary words.
"""

from functools import lru_cache

from memtend.secrets.indexed_text import compiled, word_set

JUDGED = 200  # a longer value is judged by its opening


# A value made of words is a stand-in, or the name of a secret, when it holds one of these.
_STAND_IN_WORDS = word_set(
    "your yours yourpassword my mypassword mypass mysecret changeme changeit change replace replaceme insert enter "
    "here todo tbd fixme dummy fake sample demo test testing testpass mock stub foo bar baz foobar some xxx yyy abc "
    "xyz hidden masked removed omitted invalid wrong bad not unset"
)
_CREDENTIAL_WORDS = word_set(
    "password passwords passwd pass pwd pw passphrase secret secrets token tokens key keys apikey credential "
    "credentials creds auth"
)
# Types, states, well-known defaults, and what prose says about a password.
_ORDINARY = word_set(
    "true false yes no none null nil undefined empty blank required optional enabled disabled default string str "
    "bytes text varchar char bool boolean int integer number object any unknown value env environment vault keyring "
    "keychain prompt stdin ask auto generated random encrypted hashed plain plaintext bcrypt argon2 argon2id scrypt "
    "argon2i argon2d salted encoded based sha1 sha256 sha512 md5 pbkdf2 base64 utf8 oauth oauth2 oauthbearer basic "
    "bearer digest admin root guest user username postgres mysql redis minioadmin rotated expired reset changed "
    "stored missing same set inherit include always never read write needed provided correct incorrect ok done failed "
    "passed pending skipped protected sensitive private public unchanged unused deprecated supported unsupported "
    "ignored accepted rejected valid present absent configured mandatory secure weak strong field input label name "
    "file path option flag argument parameter 1password bitwarden lastpass keepass hardcoded managed injected shared "
    "external manual n/a"
)
_UNITS = word_set(
    "ms s sec seconds min minutes h hour hours d day days week month year digit character char byte k kb mb gb bit "
    "bits bytes chars x"
)
_MADE_UP = ("example", "redacted", "placeholder", "xxxxx", "00000000000", "changeme", "your_", "your-", "notreal")
# Parts of the values that vendors print in their manuals and that say so in no other way.
_DOCUMENTED = (
    "eyJzdWIiOiIxMjM0NTY3ODkw",  # the sample JWT, whose subject is 1234567890
    "eyJpc3MiOiJzdXBhYmFzZS1kZW1v",  # Supabase's local keys
    "Eby8vdM02xNOcqFl",  # Azure's storage emulator
    "C2y6yDjf5/R+ob0N",  # Azure's Cosmos DB emulator
    "4eC39HqLyjWD",  # Stripe
    "BQokikJOvBiI",
    "16C7e42F292c",  # GitHub
    "QWxhZGRpbjpvcGVu",  # RFC 7617
    "mF_9.B5f-4",  # RFC 6750
    "2YotnFZFEjr1",  # RFC 6749
    "tGzv3JOkF0XG",
)
_DIGITS = "01234567890123456789"
_ALPHABET = "abcdefghijklmnopqrstuvwxyz"


_REFERENCE_MARKS = ("${", "{{", "$(", "#{", "<%", "%(", "://", "&lt;", "&#x3C;", "...", "…", "***", "•")
_REFERENCE_STARTS = (
    "arn:",
    "os.environ",
    "env:",
    "vault:",
    "file:",
    "ENC[",
    "ENC(",
    "{cipher}",
    "~/",
    "./",
    "../",
    "--",
)
_DATE_OR_HASH = r"\d{4}-\d\d-\d\d(?:T|$)|\$(?:2[aby]|[156y]|argon2\w+|apr1)\$"
_NUMBERED_NAME = r"[A-Za-z_.-]+\d{1,2}(?:[_.-][A-Za-z_.-]+)?"
_CODE_OPENING = r"[!&*@:(\[{/^]{1,2}[A-Za-z_]|[A-Za-z_][\w-]*(?:[(\[<]|[?!]?\.[A-Za-z_]|::|->)"
_TERM = r"[A-Z]{2,6}-?\d{1,4}|[a-z\d]{1,8}(?:[-/.][a-z]{2,}|[.-]\d{1,3})+|\d+[a-z]+|[A-Za-z]+[!?*]+|.*=.+"

# What a name says about its value.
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


def words(name: str) -> list[str]:
    """The lower-case words and numbers of a name in any casing."""
    return [word.lower() for word in _pieces(name)]


def looks_random(value: str) -> bool:
    """Whether a machine drew this, as opposed to a person joining words."""
    pieces = _pieces(value)
    size = sum(map(len, pieces))
    if size < 8 or all(map(str.isdigit, pieces)):
        return False
    # How often case or digits change within a word: `aB3xK` has four such seams, `db_user_2` none.
    seams = len(pieces) - len(compiled("[A-Za-z0-9]+").findall(value[:JUDGED]))
    if seams < 2:
        return _is_random_letters(max(pieces, key=len))
    if seams >= 9 and size < 2.6 * len(pieces):
        return True
    spoken = sum(len(piece) for piece in pieces if _is_speakable(piece))
    choppy = seams >= 5 and size < 3.2 * len(pieces)
    return spoken < (0.8 if choppy else 0.5) * size


def is_made_up(value: str, variety: int = 4) -> bool:
    """Whether something shaped like a token is a manual's example or has been blanked out.

    `variety` is how many different characters a real one has at the least.
    """
    lower = value[:JUDGED].lower()
    return (
        len(set(lower)) < variety
        or any(mark in lower for mark in _MADE_UP)
        or any(part in value for part in _DOCUMENTED)
    )


def is_literal(value: str) -> bool:
    """Whether a value that stands where a password goes could be one."""
    if len(value) < 4 or is_made_up(value) or _is_reference(value[:JUDGED]):
        return False
    lower = value[:JUDGED].lower().strip(".!?")
    if _is_ordinary(lower):
        return False
    parts = words(value)
    if _is_sequence(lower, parts) or compiled(_DATE_OR_HASH).match(value):
        return False
    if looks_random(value):
        return True
    if _is_quantity(parts):
        return False
    return _is_mixed_literal(value, parts) if is_mixed(value) else _is_plain_literal(value, lower, parts)


def is_mixed(value: str) -> bool:
    """Whether letters come with digits or symbols, as password rules demand and words do not."""
    value = value[:JUDGED]
    return value.lower() != value.upper() and bool(compiled(r"[0-9!@#$%^&*+?~]").search(value))


def is_capitals(value: str) -> bool:
    return len(value) >= 8 and value.isalpha() and value.isupper()


def is_strong(value: str) -> bool:
    """A literal that could not be a word of the sentence or a name in the code around it."""
    return len(value) >= 6 and (is_mixed(value) or looks_random(value)) and is_literal(value)


def is_token(value: str) -> bool:
    """A literal that a machine drew."""
    return len(value) >= 12 and " " not in value and looks_random(value) and is_literal(value)


def is_expression(value: str) -> bool:
    """Whether a bare value is code: a call, a subscript, an attribute or a YAML tag."""
    value = value[:JUDGED]
    if not compiled(_CODE_OPENING).match(value):
        return False
    if value.endswith(("(", "[", "()")) and not looks_random(value.rpartition(".")[2]):
        return True
    # `Maple.Tiger2024` and `@Harbor77` are passwords; `Ed25519.sign` is not.
    return not looks_random(value) and not compiled(r"\w[#$%^@~]|[a-z]\d\d+[!?]*$|^\W\w+\d[A-Za-z]").search(value)


def is_password_in_prose(value: str) -> bool:
    """After "the password is", `SHA256`, `base64-encoded` and `v2.1` are more words of the sentence."""
    if not is_strong(value) or is_expression(value):
        return False
    return not compiled(_TERM).fullmatch(value[:JUDGED]) or (
        len(value) >= 12 and looks_random(value) and "=" not in value[:8]
    )


@lru_cache(maxsize=1024)
def class_of(name: str) -> str:
    """PASSWORD, SECRET, TOKEN, or nothing when the name is not a credential's."""
    parts = [word for word in words(name) if not word.isdigit()]
    while len(parts) > 1 and parts[-1] in _SUFFIXES:
        parts.pop()
    owner, last = ["", "", *parts][-2:]
    if name_class := _class_of_password(owner, last):
        return name_class
    if last.endswith(_SECRET_ENDINGS):
        return SECRET
    if last.endswith("token") or last == "key":
        return "" if _is_not_secret(name, parts, owner) else _class_of_key(name, owner, last)
    return TOKEN if last in ("credential", "credentials", "creds", "auth", "authorization", "authkey", "pat") else ""


def is_credential(name: str, value: str, *, words_too: bool) -> bool:
    """Whether a value under this name is a credential. `words_too` if the syntax rules out prose and variables."""
    name_class = class_of(name)
    if " " in value:
        return words_too and name_class == PASSWORD and is_passphrase(value)
    if name_class == PASSWORD:
        return _is_password(name, value, words_too)
    if value.removesuffix("Types").endswith(_TYPE_ENDINGS):
        return False
    if name_class == TOKEN:
        return is_token(value) and (value.replace("_", "").isalnum() or not name.lower().endswith("pat"))
    return _is_secret(name, value, words_too)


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


def _pieces(value: str) -> list[str]:
    return compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+").findall(value[:JUDGED])


def _is_random_letters(piece: str) -> bool:
    return len(piece) >= 14 and piece.isalpha() and _vowels(piece) * 3 < len(piece) and not _is_speakable(piece)


def _vowels(piece: str) -> int:
    return sum(map(piece.lower().count, "aeiouy"))


def _is_speakable(piece: str) -> bool:
    if len(piece) < 3 or _vowels(piece) * 6 < len(piece):
        return False
    return not compiled("[^aeiouy]{6}|q[^ul]|[jvwxz][^aeiouyhnpctlrs]").search(piece.lower())


def _is_reference(value: str) -> bool:
    """Whether this says where the secret is kept: a variable, a template slot, a path or an address."""
    if _is_slot(value) or value.startswith(_REFERENCE_STARTS):
        return True
    if value[0] in "$%<{":
        return value[1:].isupper() or not (looks_random(value) or compiled(r"\d[A-Za-z]|[!#@^&*]").search(value))
    if "/" in value or "\\" in value:
        return bool(compiled(r"(?:[A-Z]:)?[\w./\\#@-]+").fullmatch(value)) and not looks_random(value)
    return False


def _is_slot(value: str) -> bool:
    if any(mark in value for mark in _REFERENCE_MARKS):
        return True
    return value[0] + value[-1] in ("<>", "{}", "[]", "()", "%%", "@@") or (value[0] == "<" and ">" in value)


def _is_ordinary(lower: str) -> bool:
    """A common word, or a description such as "90-day" or "argon2id-hashed"."""
    if lower in _ORDINARY or lower in _CREDENTIAL_WORDS:
        return True
    return "-" in lower and all(each in _ORDINARY or each in _UNITS or each.isdigit() for each in lower.split("-"))


def _is_sequence(lower: str, parts: list[str]) -> bool:
    """Such as `123456` or `abc123`."""
    if lower in _DIGITS or lower in _ALPHABET:
        return True
    return 0 < len(parts) < 3 and all(len(part) > 2 and (part in _DIGITS or part in _ALPHABET) for part in parts)


def _is_quantity(parts: list[str]) -> bool:
    return len(parts) == 2 and parts[0].isdigit() and parts[1] in _UNITS


def _is_mixed_literal(value: str, parts: list[str]) -> bool:
    """`Secret2024!` is a password. `test1234` stands in for one, and `db-password-v2` names one."""
    opens_as_stand_in = bool(parts) and parts[0] in _STAND_IN_WORDS and parts[0] != "my"
    if opens_as_stand_in and (len(parts) < 4 or "_" in value or "-" in value):
        return False
    return _CREDENTIAL_WORDS.isdisjoint(parts) or not compiled(_NUMBERED_NAME).fullmatch(value)


def _is_plain_literal(value: str, lower: str, parts: list[str]) -> bool:
    """Plain words may be a password, unless they speak of one."""
    if lower.startswith(("my", "your", "fake", "test", "dummy", "new", "old")) and lower.endswith(
        ("password", "secret")
    ):
        return False
    if _ORDINARY.issuperset(parts):
        return not value.isascii() and value.isalpha() and len(value) > 7  # a word in another script
    return _STAND_IN_WORDS.isdisjoint(parts) and _CREDENTIAL_WORDS.isdisjoint(parts)


def _class_of_password(owner: str, last: str) -> str:
    """`db_pass` holds a password. A bare `pass` or `pwd` has other meanings, so plain words do not count."""
    if last == "nopasswd":
        return ""
    if last.endswith(_PASSWORDS) or (owner, last) == ("pass", "phrase"):
        return PASSWORD
    if last in _SHORT_PASSWORDS:
        return PASSWORD if owner in _PASS_OWNERS else SECRET
    return PASSWORD if last.endswith("pass") and last.removesuffix("pass") in _PASS_OWNERS else ""


def _is_not_secret(name: str, parts: list[str], owner: str) -> bool:
    is_cursor = parts[-2:] == ["client", "token"] or (name.startswith("next") and "auth" not in parts)
    return owner in _NOT_SECRET or is_cursor or "public" in parts or "publishable" in parts


def _class_of_key(name: str, owner: str, last: str) -> str:
    """A token is likelier to be a credential than a key is, and either is likelier in a name such as `ACME_KEY`."""
    if owner in _SECRET_OWNERS:
        return SECRET
    is_variable = bool(owner) and name.isupper()
    if last == "key":
        return TOKEN if is_variable else ""
    return SECRET if is_variable else TOKEN


def _is_password(name: str, value: str, words_too: bool) -> bool:
    if value.isalpha() and value.istitle() and (name.istitle() or name.startswith(_LABELS) or not value.isascii()):
        return False  # the word "password" in a translation
    return is_strong(value) or (words_too and len(value) > 5 and is_literal(value))


def _is_secret(name: str, value: str, words_too: bool) -> bool:
    if compiled(_RESOURCE_NAME).fullmatch(value[:JUDGED]):
        return is_token(value) or (words_too and is_capitals(value) and is_literal(value))
    return is_strong(value) or (words_too and _is_one_long_word(name, value) and is_literal(value))


def _is_one_long_word(name: str, value: str) -> bool:
    return value.replace("-", "").isalnum() and len(value) > 9 and (name.isupper() or value.islower())
