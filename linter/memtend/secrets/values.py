"""Judge a value: a placeholder, a reference to a secret kept elsewhere, ordinary words, or a literal."""

from memtend.secrets.keywords import compiled

JUDGED = 200  # a longer value is judged by its opening


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# A value made of words is a stand-in, or the name of a secret, when it holds one of these.
_STAND_IN_WORDS = word_set(
    "your yours yourpassword my mypassword mypass mysecret changeme changeit change replace replaceme insert enter "
    "here todo tbd fixme dummy fake sample demo test testing testpass mock stub foo bar baz foobar some xxx yyy abc "
    "xyz hidden masked removed omitted invalid wrong bad not unset"
)
CREDENTIAL_WORDS = word_set(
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
_SEQUENCES = ("01234567890123456789", "abcdefghijklmnopqrstuvwxyz")


def words(name: str) -> list[str]:
    """The lower-case words and numbers of a name in any casing."""
    return [word.lower() for word in _pieces(name)]


def _pieces(value: str) -> list[str]:
    return compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+").findall(value[:JUDGED])


def looks_random(value: str) -> bool:
    """Whether a machine drew this, as opposed to a person joining words."""
    pieces = _pieces(value)
    size = sum(map(len, pieces))
    if size < 8 or all(map(str.isdigit, pieces)):
        return False
    # How often case or digits change within a word: `aB3xK` has four such seams, `db_user_2` none.
    seams = len(pieces) - len(compiled("[A-Za-z0-9]+").findall(value[:JUDGED]))
    if seams < 2:
        longest = max(pieces, key=len)
        unbroken = len(longest) >= 14 and longest.isalpha()
        return unbroken and _vowels(longest) * 3 < len(longest) and not _is_speakable(longest)
    if seams >= 9 and size < 2.6 * len(pieces):
        return True
    spoken = sum(len(piece) for piece in pieces if _is_speakable(piece))
    choppy = seams >= 5 and size < 3.2 * len(pieces)
    return spoken < (0.8 if choppy else 0.5) * size


def _vowels(piece: str) -> int:
    return sum(map(piece.lower().count, "aeiouy"))


def _is_speakable(piece: str) -> bool:
    if len(piece) < 3 or _vowels(piece) * 6 < len(piece):
        return False
    return not compiled("[^aeiouy]{6}|q[^ul]|[jvwxz][^aeiouyhnpctlrs]").search(piece.lower())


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


def is_reference(value: str) -> bool:
    """Whether this says where the secret is kept: a variable, a template slot, a path or an address."""
    if any(
        mark in value for mark in ("${", "{{", "$(", "#{", "<%", "%(", "://", "&lt;", "&#x3C;", "...", "…", "***", "•")
    ):
        return True
    if value[0] + value[-1] in ("<>", "{}", "[]", "()", "%%", "@@") or (value[0] == "<" and ">" in value):
        return True
    if value.startswith(
        ("arn:", "os.environ", "env:", "vault:", "file:", "ENC[", "ENC(", "{cipher}", "~/", "./", "../", "--")
    ):
        return True
    if value[0] in "$%<{":
        return value[1:].isupper() or not (looks_random(value) or compiled(r"\d[A-Za-z]|[!#@^&*]").search(value))
    if "/" in value or "\\" in value:
        return bool(compiled(r"(?:[A-Z]:)?[\w./\\#@-]+").fullmatch(value)) and not looks_random(value)
    return False


def is_literal(value: str) -> bool:
    """Whether a value that stands where a password goes could be one."""
    if len(value) < 4 or is_made_up(value) or is_reference(value[:JUDGED]):
        return False
    lower = value[:JUDGED].lower().strip(".!?")
    if lower in _ORDINARY or lower in CREDENTIAL_WORDS or any(lower in sequence for sequence in _SEQUENCES):
        return False
    parts = words(value)
    if 0 < len(parts) < 3 and all(len(part) > 2 and any(part in sequence for sequence in _SEQUENCES) for part in parts):
        return False
    if compiled(r"\d{4}-\d\d-\d\d(?:T|$)|\$(?:2[aby]|[156y]|argon2\w+|apr1)\$").match(value):
        return False  # a date, or a password's hash
    if "-" in lower and all(each in _ORDINARY or each in _UNITS or each.isdigit() for each in lower.split("-")):
        return False  # a description, such as "90-day" or "argon2id-hashed"
    if looks_random(value):
        return True
    if len(parts) == 2 and parts[0].isdigit() and parts[1] in _UNITS:
        return False
    if is_mixed(value):
        stands_in = (
            parts
            and parts[0] in _STAND_IN_WORDS
            and parts[0] != "my"
            and (len(parts) < 4 or "_" in value or "-" in value)
        )
        return not stands_in and _is_more_than_a_name(value, parts)
    if lower.startswith(("my", "your", "fake", "test", "dummy", "new", "old")) and lower.endswith(
        ("password", "secret")
    ):
        return False
    if not parts or _ORDINARY.issuperset(parts):
        return not value.isascii() and value.isalpha() and len(value) > 7
    return _STAND_IN_WORDS.isdisjoint(parts) and CREDENTIAL_WORDS.isdisjoint(parts)


def _is_more_than_a_name(value: str, parts: list[str]) -> bool:
    """`db-password-v2` and `password1` name a secret; `Secret2024!` is one."""
    named = not CREDENTIAL_WORDS.isdisjoint(parts) and compiled(r"[A-Za-z_.-]+\d{1,2}(?:[_.-][A-Za-z_.-]+)?").fullmatch
    return not (named and named(value))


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
    if not compiled(r"[!&*@:(\[{/^]{1,2}[A-Za-z_]|[A-Za-z_][\w-]*(?:[(\[<]|[?!]?\.[A-Za-z_]|::|->)").match(value):
        return False
    if value.endswith(("(", "[", "()")) and not looks_random(value.rpartition(".")[2]):
        return True
    # `Maple.Tiger2024` and `@Harbor77` are passwords; `Ed25519.sign` is not.
    return not looks_random(value) and not compiled(r"\w[#$%^@~]|[a-z]\d\d+[!?]*$|^\W\w+\d[A-Za-z]").search(value)


def is_password_in_prose(value: str) -> bool:
    """After "the password is", `SHA256`, `base64-encoded` and `v2.1` are more words of the sentence."""
    if not is_strong(value) or is_expression(value):
        return False
    term = compiled(r"[A-Z]{2,6}-?\d{1,4}|[a-z\d]{1,8}(?:[-/.][a-z]{2,}|[.-]\d{1,3})+|\d+[a-z]+|[A-Za-z]+[!?*]+|.*=.+")
    return not term.fullmatch(value[:JUDGED]) or (len(value) >= 12 and looks_random(value) and "=" not in value[:8])


_CLOSERS = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}
_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}


def read_value(text: str, at: int, stops: str = "") -> tuple[int, int, bool]:
    """The span of the value at `at`, inside any quotes, and whether it is quoted."""
    escape = "\\" if text.startswith(('\\"', "\\'"), at) else ""  # a string inside a JSON string
    quote = text[at + len(escape) : at + len(escape) + 1]
    if quote in _CLOSERS:
        start = at + len(escape) + 1
        closer = escape + _CLOSERS[quote]
        end = text.find(closer, start, start + 8192)
        while end > start and not escape and text[end - 1] == "\\" and text[end - 2] != "\\":
            end = text.find(closer, end + 1, start + 8192)
        if end >= 0 and text.find("\n", start, end) < 0:
            return start, end, True
        at = start
    match = compiled(rf"[^\s\"'`\\—–“”’，。、{stops}]*").match(text, at)
    return at, at + len(_without_punctuation(match[0] if match else "")), False


def _without_punctuation(value: str) -> str:
    """Drop what belongs to the sentence or the brackets around a bare value."""
    for _ in range(8):
        last = value[-1:]
        if value.endswith("**") and not value.endswith("***"):
            value = value[:-2]
        elif (last and last in ".,;:" and not value.endswith("...")) or _OPENERS.get(last, "") not in value:
            value = value[:-1]
    return value
