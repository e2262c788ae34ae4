"""The secret scanner: where credentials and personal data stand in a text, and the text without them."""

from typing import NamedTuple

from memtend.secrets import logins, personal_data, tokens
from memtend.secrets.indexed_text import Found, IndexedText

WAIVER = "lint:allow-secret-material"
REDACTED = "(REDACTED)"


class Secret(NamedTuple):
    """Where a value stands, in characters. It never holds the value."""

    start: int
    end: int
    kind: str
    personal: bool


def scan(text: str, *, personal: bool = True, waivers: bool = True) -> list[Secret]:
    """Secrets in order, none overlapping. Without `personal`, credentials only."""
    indexed = IndexedText(text)
    secrets = [Secret(*found, personal=False) for found in _credentials(indexed)]
    if personal:
        secrets += [Secret(*found, personal=True) for found in personal_data.find(indexed)]
    secrets = _merged(secrets)
    return _unwaived(text, secrets) if waivers and secrets and WAIVER in text else secrets


def redact(text: str, *, personal: bool = True, waivers: bool = False) -> tuple[str, list[Secret]]:
    """The text with each secret replaced, and the secrets as they stood in the original."""
    secrets = scan(text, personal=personal, waivers=waivers)
    result = text
    while secrets:
        result = _replaced(text, secrets)
        # Taking a value out can uncover its neighbour, as when two were pasted with nothing between them.
        uncovered = _in_original(scan(result, personal=personal, waivers=waivers), secrets)
        wider = _merged(secrets + uncovered)
        if wider == secrets:
            break
        secrets = wider
    return result, secrets


def replacement(secret: Secret) -> str:
    return "~" if secret.kind == personal_data.HOME else REDACTED


def _credentials(indexed: IndexedText) -> list[Found]:
    """Of two finders that report one span, the earlier names it."""
    found = [*tokens.find(indexed), *logins.find(indexed)]
    # Most of what a hook sees holds no keyword, and need not pay for importing these.
    if indexed.keywords or b"identified " in indexed.folded or not indexed.text.isascii():
        from memtend.secrets import assignments, phrases

        found += [*phrases.private_keys(indexed), *assignments.find(indexed), *phrases.find(indexed)]
    return found


def _merged(secrets: list[Secret]) -> list[Secret]:
    """Join overlapping spans, so that no part of either is left behind."""
    merged: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if not merged or secret.start >= merged[-1].end:
            merged.append(secret)
            continue
        last = merged[-1]
        named = secret if last.personal and not secret.personal else last
        merged[-1] = Secret(last.start, max(last.end, secret.end), named.kind, named.personal)
    return merged


def _unwaived(text: str, secrets: list[Secret]) -> list[Secret]:
    """Drop the secrets that start on a line with a waiver."""
    kept = []
    line_end, waived = -1, False
    for secret in secrets:
        if secret.start > line_end:
            line_start = text.rfind("\n", 0, secret.start) + 1
            line_end = text.find("\n", secret.start)
            line_end = len(text) if line_end < 0 else line_end
            waived = WAIVER in text[line_start:line_end]
        if not waived:
            kept.append(secret)
    return kept


def _replaced(text: str, secrets: list[Secret]) -> str:
    pieces, kept_from = [], 0
    for secret in secrets:
        pieces += [text[kept_from : secret.start], replacement(secret)]
        kept_from = secret.end
    return "".join(pieces) + text[kept_from:]


def _in_original(later: list[Secret], replaced: list[Secret]) -> list[Secret]:
    """Move spans found in a redacted text back to the offsets of its original."""
    passed = shift = 0

    def original(offset: int) -> int:
        nonlocal passed, shift
        while passed < len(replaced) and replaced[passed].start < offset + shift:
            secret = replaced[passed]
            shift += secret.end - secret.start - len(replacement(secret))
            passed += 1
        return max(offset + shift, replaced[passed - 1].start if passed else 0)

    return [secret._replace(start=original(secret.start), end=original(secret.end)) for secret in later]
