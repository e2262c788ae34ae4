"""Short forms of a text. Each is an excerpt: nothing is reworded."""

import re
from collections import deque
from typing import NamedTuple

from memtend.core import escapes, layout, wording
from memtend.core.statements import terms
from memtend.core.text import one_line, shorten
from memtend.recall.query import folded
from memtend.secrets.screening import WITHHELD, SafeFiles

_SNIPPET = 280
_LEAD_IN = 5  # words shown before the first one that matched
_VISION = 320
# Stars in code, in a glob or between two operands are no emphasis.
_CODE_OR_BOLD = r"`[^`\n]*`|\*\*(?:(?<![\w/*]\*\*)(?=[^\s/*])|(?<=[^\s/*]\*\*)(?![\w/*]))"


class _Mention(NamedTuple):
    """`position` counts tokens, and `offset` characters."""

    stem: str
    position: int
    offset: int


def plain(text: str) -> str:
    """On one line, without comments and bold marks."""
    text = escapes.unquoted_comments(wording.without_comments(text))
    return one_line(re.sub(_CODE_OR_BOLD, lambda match: match[0].strip("*"), text) if "**" in text else text)


def headline(text: str, limit: int) -> str:
    """What a fact is about. It ends in an ellipsis unless it is the whole text."""
    whole = plain(text[: limit * 20])
    if len(whole) <= limit * 1.2 and len(text) <= limit * 20:
        return whole
    line = wording.headline(text, limit)
    # A bare title says little, so it takes what follows it along.
    rest = whole.partition(line)[2] if line else ""
    if rest and len(line) < limit * 0.6:
        line = f"{line} {wording.headline(rest.strip(), limit - len(line))}"
    return line if line.endswith("…") else f"{line} …"


def opening(text: str, limit: int) -> str:
    """The start of a document's prose, past its headings."""
    return shorten(plain(re.sub(r"(?m)^#{1,6} .*|^[-=]{3,}$", "", text[: limit * 20])), limit)


def vision(screens: SafeFiles) -> str:
    """The vision's first paragraph. Quoted ones, which say who confirmed it and when, come last."""
    screen, text = screens[layout.VISION], screens.memory.source(layout.VISION).text
    if screen.is_garbled:
        return ""
    if screen.is_suspect(0, len(text)):
        return WITHHELD
    paragraphs = re.split(r"\n[ \t>]*\n", wording.without_comments(screen.clean(text)))
    bodies = [re.sub(r"(?m)^#{1,6} .*", "", paragraph).strip() for paragraph in paragraphs]
    for body in sorted(bodies, key=lambda body: body.startswith(">")):
        if line := opening(re.sub(r"(?m)^> ?", "", body), _VISION):
            return line
    return ""


def snippet(text: str, asked: list[str], titled: bool) -> str:
    """The stretch that holds most of the words asked for. With `titled`, the headline comes before it."""
    whole = plain(text)
    if len(whole) <= _SNIPPET:
        return whole
    tokens = re.findall(r"\S{1,40} ?", whole)
    stems = {stem.removesuffix("y") if len(stem) > 3 else stem for stem in terms(" ".join(asked))}
    lower = folded(whole)
    start = max(0, _densest(tokens, sorted(stem for stem in stems if stem in lower)) - _LEAD_IN)
    title = wording.headline(text) if titled else ""
    skipped, lead = sum(map(len, tokens[:start])), max(0, whole.find(title[:20]))
    if skipped <= lead + max(len(title), _SNIPPET // 4):
        return shorten(f"… {whole[lead:]}" if 0 < lead <= skipped else whole, _SNIPPET)
    stretch = shorten("".join(tokens[start : start + _SNIPPET]), _SNIPPET - len(title))
    return f"{title.removesuffix('…')} … {stretch}".strip()


def _densest(tokens: list[str], stems: list[str]) -> int:
    """The first matching token of the earliest window with the most stems."""
    found, offset = [], 0
    for position, token in enumerate(tokens):
        lower = folded(token)
        for stem in stems:
            if stem in lower and _stands_in(stem, lower):
                found.append(_Mention(stem, position, offset))
        offset += len(token)
    window: deque[_Mention] = deque()
    best = most = 0
    for mention in found:
        window.append(mention)
        while mention.offset - window[0].offset > _SNIPPET // 2:
            window.popleft()
        different = len({each.stem for each in window})
        if different > most:
            most, best = different, window[0].position
    return best


def _stands_in(stem: str, token: str) -> bool:
    """A short stem turns up inside many words by chance."""
    return len(stem) > 3 or not stem.isascii() or stem in terms(token)
