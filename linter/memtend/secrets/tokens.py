"""Find vendors' tokens wherever they stand, by their shape alone."""

from collections.abc import Iterator
from functools import cache

from memtend.secrets.keywords import REACH, Found, Haystack, compiled, compiled_bytes
from memtend.secrets.values import JUDGED, is_made_up, looks_random

_IN_TOKENS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.+/~:$!%"
_LONG_WORD = rb"D[aDs]{7,}+(?<=[aDs]{16})"
_DENSE = rb"D(?:(?<=aD)D[aD]|a{1,2}D[aDs]{0,12}?aD|aD[aDs]*?DD|D{9}|D{4}(?:sD{4,6}){3}|(?:a+D+){4})"
_SHORTEST = 16
# A word also starts after an escaped line end, or after a percent-encoded `=` or space.
_WORD_STARTS = r"(?:(?<=\\)[nrt](?!pm_|tn_|fp_|8_|e_|k_)|%[23][0-9A-F])?([A-Za-z0-9]+)"
_WORD_EDGE = r"(?:(?<![A-Za-z0-9\\])|(?<=/bot)|(?<=\\[nrt])|(?<=%[23][0-9A-F]))"

ENTRA = "Microsoft Entra client secret"
# 37 characters with the mark 7Q~, and 40 with 8Q~. Any of them may be a full stop, even the last.
_ENTRA = r"[\w~.-]{3}(?:8Q~[\w~.-]{34}|[78]Q~[\w~.-]{31}(?:[\w~.-]{0,2}[\w~-])?)(?![A-Za-z0-9])"

_Row = tuple[str, str, str]


def find(haystack: Haystack) -> Iterator[Found]:
    text = haystack.text
    done = 0
    for start, end in _runs(haystack):
        for found in _prefixed(text, max(start, done), end):
            done = found[1]
            yield found
        if end - start >= 34:
            yield from _marked(text, start, text[start:end])
    if "Q~" in text:
        yield from _entra(text)


def _entra(text: str) -> Iterator[Found]:
    """Full stops and tildes can break one into words too short to start a run, so its mark is looked for directly."""
    for mark in compiled("[78]Q~").finditer(text, 3):
        match = compiled(_WORD_EDGE + _ENTRA).match(text, mark.start() - 3)
        if match and not is_made_up(match[0].replace(".", ""), variety=12):
            yield match.start(), match.end(), ENTRA


def _runs(haystack: Haystack) -> Iterator[tuple[int, int]]:
    """Runs of token characters around each long word whose capitals and digits are too close for a name or a date."""
    end = 0
    if len(haystack.shape) < REACH and all(len(word) < _SHORTEST for word in haystack.shape.split()):
        return
    dense = compiled_bytes(_DENSE)
    for word in compiled_bytes(_LONG_WORD).finditer(haystack.shape):
        at, word_end = word.span()
        if at < end or not dense.search(haystack.shape, at, min(word_end, at + 200)):
            continue
        lead = haystack.text[max(end, at - 200) : at]
        rest = compiled(r"[\w.+/~:$!%-]*").match(haystack.text, at)
        end = rest.end() if rest else at
        yield at - len(lead) + len(lead.rstrip(_IN_TOKENS)), end


@cache
def _rows() -> dict[str, list[_Row]]:
    """Rows under the first two characters of each prefix, in the table's order."""
    from memtend.secrets.vendors import PREFIXED

    rows: dict[str, list[_Row]] = {}
    for kind, prefixes, body in PREFIXED:
        for prefix in prefixes.split():
            rows.setdefault(prefix[:2], []).append((prefix, body, kind))
    return rows


def _prefixed(text: str, start: int, end: int) -> Iterator[Found]:
    rows = _rows()
    misses: dict[str, int] = {}
    for word in compiled(_WORD_STARTS).finditer(text, start, end):
        at = word.start(1)
        if at > end - _SHORTEST + 4:
            break
        for prefix, body, kind in rows.get(text[at : at + 2], ()):
            # A miss may have read the whole run, so a row gets only a few tries in each.
            if at < start or not text.startswith(prefix, at) or misses.get(body, 0) > 3:
                continue
            stop = _body_end(text, at, prefix, body)
            if stop:
                stop = _past_jwt(text, at + len(prefix), stop, misses)
                start = stop = stop - (text[at - 1 : at] == text[stop - 1] == "_")  # _emphasis_
                yield at, stop, kind
            else:
                misses[body] = misses.get(body, 0) + 1


def _past_jwt(text: str, body: int, stop: int, misses: dict[str, int]) -> int:
    """Vendors put their prefix before a JWT too, and their usual shape would end inside its first part."""
    from memtend.secrets.vendors import JWT_BODY

    opening = text.find("eyJ", body, min(stop, body + 40))
    if opening < 0 or misses.get("inner JWT", 0) > 3:
        return stop
    if match := compiled(JWT_BODY).match(text, opening + len("eyJ")):
        return max(stop, match.end())
    misses["inner JWT"] = misses.get("inner JWT", 0) + 1
    return stop


def _body_end(text: str, at: int, prefix: str, body: str) -> int:
    """Where the token that starts at `at` ends, or 0 if there is none."""
    opening = text[at + len(prefix) : at + len(prefix) + 60].partition(" ")[0]
    if len(prefix) < 4 and not _is_real(opening):
        return 0  # saves compiling a pattern for every name that starts like a token
    match = compiled(body).match(text, at + len(prefix))
    if not match or _is_alphanumeric(text[match.end() : match.end() + 1]):
        return 0
    if prefix.isalnum() and _inside_base64(text, at):
        return 0
    return match.end() if _is_real(match[0]) else 0


def _marked(text: str, start: int, run: str) -> Iterator[Found]:
    from memtend.secrets.vendors import MARKED

    for kind, mark, pattern in MARKED:
        if mark not in run or (mark == "." and not compiled(r"\.[\w-]{6}\.[\w-]{27}").search(run)):
            continue
        whole = compiled(rf"{_WORD_EDGE}{pattern}(?![A-Za-z0-9])")
        for match in whole.finditer(text, start, start + len(run) + 3):
            if _is_real(match[0]):
                yield match.start(), match.end(), kind


def _is_real(body: str) -> bool:
    """Behind a vendor's prefix, one long word that no person would write is enough."""
    long_words = compiled("[A-Za-z0-9]{16,}").findall(body[:JUDGED])
    return (any(map(_is_jumbled, long_words)) or looks_random(body)) and not is_made_up(body, variety=2)


def _is_jumbled(word: str) -> bool:
    if word.isalpha():
        return len(word) < 4 * sum(map(str.isupper, word)) < 4 * len(word)
    return not word.isdigit() and not word.rstrip("0123456789").isalpha()


def _is_alphanumeric(character: str) -> bool:
    return character.isascii() and character.isalnum()


def _inside_base64(text: str, at: int) -> bool:
    """In an encoded image or checksum, any few letters will follow a `+` or `/` by chance."""
    before = text[max(0, at - 24) : at]
    return before.endswith(("+", "/")) and bool(compiled("[A-Za-z0-9+/]+").fullmatch(before)) and looks_random(before)
