"""Find international bank account numbers, by their country's length and form and by their checksum."""

from collections.abc import Iterator
from functools import cache

from memtend.redaction.haystack import Found, Haystack, compiled, compiled_bytes

# What follows the check digits, and each country's whole length.
_FORMS = {
    r"\d+": "AE23 AT20 BA20 BE16 BI27 CR22 CZ24 DE22 DJ27 DK18 EE20 EG29 ES24 FI18 FO18 GL18 HR21 HU28 IL23 IR26 IS26 "
    "LT20 LY25 ME22 MN20 MR27 NO15 PL28 PT25 RS22 SD18 SE24 SI19 SK24 SO23 ST25 TL23 TN24 XK20",
    r"\d\d\w+": "AD24 AL28 BR29 CH21 CY28 FR27 GR27 KZ20 LB28 LI21 LU20 MC27 MK19 OM23 RU33 SA24 TR26 UA29 VA22",
    r"[A-Z]\w+": "AZ28 BG22 BH22 BY28 DO28 FK18 GB22 GE22 GI23 GT28 HN28 IE22 IQ23 IT27 JO30 KW30 LC32 LV21 MD24 MT31 "
    "MU30 NI28 NL18 PK24 PS29 QA29 RO24 SC31 SM27 SV28 VG24 YE30",
}
# The ones that manuals and test suites print.
_PUBLISHED = r"DE8937040044|GB82WEST1234|GB29NWBK6016|GB33BUKB2020|NL91ABNA0417|FR1420041010|BE6853900754|AT6119043002"
_START = rb"DDDD(?<!DDDDD)(?<!aaDDDD)(?:D{11}|[ s]DDDD[ s]DDDD)"
_LABELLED = rb"iban[^\n]{0,20}?\b(?=[a-z]{2}\d\d)"
_GAP = "[ \u00a0\u202f-]"
_IDENTIFIER = r"(?i)(?:(?<!\\)[a-z]|\w[_/+-]|(?:\b|_)(?:id|sha\d*|hash|commit|digest|checksum|serial)\W{1,4})$"


def find(haystack: Haystack) -> Iterator[Found]:
    """In small letters, one counts only after the word IBAN."""
    starts = set()
    if any(mark in haystack.shape for mark in (b"D" * 15, b"DDDD DDDD", b"DDDDsDDDD")):
        starts |= {match.start() for match in compiled_bytes(_START).finditer(haystack.shape)}
    if b"iban" in haystack.folded:
        starts |= {match.end() for match in compiled_bytes(_LABELLED).finditer(haystack.folded)}
    for at in sorted(starts):
        if end := _end(haystack, at):
            yield at, end, "bank account number"


def is_published(written: str) -> bool:
    return bool(compiled(_PUBLISHED).match(_compact(written)))


def _end(haystack: Haystack, at: int) -> int:
    """Where the number that starts at `at` ends, or 0 if there is none."""
    text = haystack.text
    if not text[at + 2 : at + 4].isdigit() or not (country := _countries().get(text[at : at + 2].upper())):
        return 0
    length, form = country
    groups, rest = divmod(length - 1, 4)
    written = rf"[^\W_]{{4}}({_GAP}?)(?:[^\W_]{{4}}\1){{{groups - 1}}}[^\W_]{{{rest + 1}}}(?![^\W_]|[_+-][^\W_])"
    if not (match := compiled(written).match(text, at)):
        return 0
    number, before = _compact(match[0]), haystack.before(at, 30)
    if compiled(_IDENTIFIER).search(before) and "iban" not in before.lower():
        return 0
    checksum = int("".join(str(int(character, 36)) for character in number[4:] + number[:4])) % 97
    return match.end() if checksum == 1 and compiled(form).fullmatch(number, 4) else 0


def _compact(written: str) -> str:
    return "".join(filter(str.isalnum, written)).upper()


@cache
def _countries() -> dict[str, tuple[int, str]]:
    return {entry[:2]: (int(entry[2:]), form) for form, entries in _FORMS.items() for entry in entries.split()}
