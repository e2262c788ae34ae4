"""Find private keys, whole: PEM, OpenSSH, PGP and PuTTY, however they are indented, quoted or escaped."""

from collections.abc import Iterator

from memtend.secrets.keywords import Found, Haystack, compiled
from memtend.secrets.values import is_made_up, looks_random

_KIND = "private key"
_LABEL = r"(?:[A-Z0-9]{1,12} ){0,3}(?:PRIVATE KEY(?: BLOCK)?|Static key V1) ?-{4,5}"
# What may stand between the lines of a key: real or escaped line ends, indents, quote marks and string joins.
_GAP = r"(?:\\[nr]|<br ?/?>|[\s\"'>#*+,\\-](?<!--)){0,200}?"
_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment|Charset): [^\n\\]{0,120}+"
_LINE = "[A-Za-z0-9+/]{16,}+={0,2}"
_PUTTY = (
    r"(?s)PuTTY-User-Key-File-\d: (?:(?!PuTTY-User).){0,4000}?Private-Lines: \d+"
    rf"((?:{_GAP}[A-Za-z0-9+/=]{{4,}}+(?!-))+)(?:{_GAP}Private-MAC: \w+)?"
)


def find(haystack: Haystack) -> Iterator[Found]:
    text, folded = haystack.text, haystack.folded
    done = 0
    for at in haystack.ends("key"):
        if at < done or not folded.endswith((b"private key", b"static key"), 0, at):
            continue
        begin = text.rfind("BEGIN ", max(done, at - 60), at)
        opens = begin >= 5 and text[begin - 5 : begin] in ("-----", "---- ")
        if opens and (end := _block_end(text, begin + len("BEGIN "))):
            done = end
            yield begin - 5, end, _KIND
    if haystack.ends("key", b"-file-") and "Private-Lines: " in text:
        for match in compiled(_PUTTY).finditer(text):
            if looks_random(match[1]):
                yield match.start(), match.end(), _KIND


def _block_end(text: str, at: int) -> int:
    """Where the block ends: at its END line, or at the last line of a key cut short. 0 without key material."""
    body = compiled(rf"{_LABEL}(?:{_GAP}{_HEADER}){{0,6}}{_GAP}({_LINE})(?:{_GAP}{_LINE})*+").match(text, at)
    if not body or is_made_up(body[1]):
        return 0
    # Between the last full line and END come a short line, a checksum or an ellipsis, but no prose.
    closing = compiled(
        rf"(?:{_GAP}[A-Za-z0-9/=.…](?<!\\[nr])[A-Za-z0-9+/=.…]{{0,79}}+){{0,3}}?{_GAP}-{{3,5}} ?END {_LABEL}"
    )
    last_line = compiled(rf"{_GAP}[A-Za-z0-9+/]{{1,15}}={{1,2}}")
    return (closing.match(text, body.end()) or last_line.match(text, body.end()) or body).end()
