"""What a fact's text says about itself: its headline, tags, goals and the paths that it cites."""

import re

from memtend.core import escapes, markdown, statements
from memtend.core.outline import MARKER
from memtend.core.text import one_line, pattern, shorten

# The marks of bold text; not the stars in code, in `src/**/*.py` or in 2**8.
_STARS = r"(`[^`]*`|/\*\*(?=/)|\*\*/\*|\d\*\*\d)|\*\*"
_LOOK_AHEAD = 2000  # a headline or tag comes from the opening of a text, however long that is
_NEW_BLOCK = pattern(r"[ \t]*+(?:$|```|~~~|>|(?:[-*+]|\d{1,9}[.)])[ \t])")
_BULLETS = {"\n-", "\n*", "\n+"}
_TABLE_RULE = pattern(r"^[ \t]*+\|[-|: ]++$", re.MULTILINE)
# Code, in which a star is a star; then emphasis.
_EMPHASIS = pattern(r"(`[^`]*+`)|(?<![\w*/.])\*(?=[\w(`\"])([^*]{1,1000}+)(?<![\s/])\*(?![\w*])")
_ANY_ENTRY = pattern(r"(?<=\S)(\s++)(Update|Blocked|Closed|Dropped)\s++(\d{4}-\d\d-\d\d):\s++")
# Far quicker to look for than a whole entry.
_ENTRY_DATE = pattern(r"-\d\d:\s")
# What follows a fact's own words: its goals, or a dated entry.
_APPENDIX = pattern(r"(?<=.)(?:→\s+serves:|\n[ \t]*+[A-Z]\w+ \d{4}-\d\d-\d\d: )")
_LINK = pattern(r"\[([^\[\]]+)\]\([^()\s]*\)")
_SENTENCE_END = pattern(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?](?= |$)|。")
# A word in backticks, brackets or stars, or one with a hyphen.
_GOAL = r"(?:[`\[*]{1,3}\w[\w.-]*[`\]*]{1,3}|\w+(?:[.-]\w+)*-\w+(?:[.-]\w+)*)"
# "serves: a-b, `c` and d-e", or "serves: word" at the end of a sentence.
_SERVES = pattern(rf"\bserves:\**\s*({_GOAL}(?:(?:,|\s\+|\sand)\s+{_GOAL})*|\w+(?=[ \t]*(?:[.)]|$)))", re.MULTILINE)
# "./src/app.py", which may go on with ":12", "#L12" or "::name".
_PATH = pattern(r"(?:\./)?([\w.@+-]+(?:/[\w.@+ -]+)*)/?(?::\d+(?:[-:]\d+)?|#L?[\w-]+|::\S+)?")


def of_block(block: str) -> str:
    """What a list item says: its `markup`, without the escapes."""
    return escapes.removed(markup(block))


def markup(block: str, margin: int | None = None) -> str:
    """A list item's lines without the marker, the checkbox and their indent, of which at most `margin` is taken."""
    first, *rest = block.strip("\n").split("\n")
    opening = len(first) - len(first.lstrip(" \t>"))
    marker = MARKER.match(first, opening)
    rest = _untabbed(rest, is_quoted=">" in first[:opening])
    lines = [first[marker.end() if marker else opening :].rstrip()]
    if marker and marker[1]:
        hanging = hanging_lines(rest)
        lines += _dedented(rest[:hanging], marker.end())
        rest = rest[hanging:]
    return "\n".join(lines + _dedented(rest, margin)).strip()


def hanging_lines(rest: list[str]) -> int:
    """How many of the lines after a first one continue its paragraph. prettier aligns those past a checkbox."""
    for count, line in enumerate(rest):
        if _NEW_BLOCK().match(line):
            return count
    return len(rest)


def with_entries_apart(text: str, created: str) -> str:
    """A thread's text with each dated entry at the start of the next line, however it was spaced or wrapped.

    Inside a line, words count as an entry only if wrapping could have put one there: before any entry that opens a
    paragraph, and with a date on which the thread existed.
    """
    if not (_ENTRY_DATE().search(text) and _ANY_ENTRY().search(text)):
        return text
    blocks, inline = escapes.code_spans(text)
    code = sorted(blocks + inline)
    spaced = next((each.start() for each in _ANY_ENTRY().finditer(text) if each[1].count("\n") > 1), len(text))

    def apart(entry: re.Match[str]) -> str:
        gap, label, date = entry.groups()
        was_wrapped = entry.start() < spaced and date >= created
        if markdown.inside(entry.start(2), code) or not ("\n" in gap or was_wrapped):
            return entry[0]
        return f"\n{label} {date}: "

    return _ANY_ENTRY().sub(apart, text)


def same(first: str, second: str) -> bool:
    """Whether two wordings differ in nothing but wrapping, or a formatter's choice of bullets and emphasis."""
    if first == second:
        return True
    if _inline_code(first) != _inline_code(second):
        return False
    if first.split() == second.split():
        return True
    ours, theirs = _words(first), _words(second)
    return len(ours) == len(theirs) and all(
        one.strip() == other.strip() or {one, other} <= _BULLETS for one, other in zip(ours, theirs, strict=True)
    )


def without_comments(text: str) -> str:
    if "<!--" not in text:
        return text
    code = [match.span() for match in re.finditer(r"`[^`\n]*`", text)]
    fences = markdown.fences(text)
    hidden = [
        span
        for span in markdown.comments(text)
        if not (markdown.inside(span[0], code) or markdown.inside(span[0], fences))
    ]
    return "\n".join(line.rstrip() for line in markdown.blanked(text, hidden).split("\n")).strip()


def headline(text: str, limit: int = 90) -> str:
    """The opening words that say what a fact is about, past any status in parentheses."""
    plain = _plain_opening(text)
    # A sentence that is too short to inform takes the next one with it.
    ending = _SENTENCE_END().search(plain, min(30, limit))
    sentence = plain[: ending.end()] if ending else plain
    if len(sentence) > limit and (aside := sentence.find(" (", 30, limit)) > 0:
        whole = _parenthesis(sentence[aside + 1 :])
        if not whole or aside + len(whole) >= limit - 1:
            return _balanced(sentence[:aside] + "…")
    return _balanced(shorten(sentence, limit))


def tags(text: str) -> list[str]:
    """The first word of each parenthesis that opens the text, such as "blueprint" or "blocked"."""
    found = []
    rest = one_line(text[:_LOOK_AHEAD]).lstrip("*_ ")
    while opening := _parenthesis(rest):
        found += re.findall(r"[^\W\d_]+", opening.lower())[:1]
        rest = rest[len(opening) :].lstrip("*_ ")
    return found


def serves(text: str) -> list[str]:
    """The ids after `serves:`. A word counts only if it is shaped or marked like an id, or stands alone."""
    if "serves:" not in text:
        return []
    found: list[str] = []
    for match in _SERVES().finditer(text):
        found += [word for word in re.findall(r"\w+(?:[.-]\w+)*", match[1]) if word != "and"]
    return list(dict.fromkeys(found))


def cited_paths(text: str) -> list[str]:
    """What stands in backticks and could be a path inside the repository."""
    found = []
    for code in re.findall(r"`([^`\n]{1,300})`", text):
        if "/" in code or "." in code or code.endswith("file"):
            match = _PATH().fullmatch(code)
            if match and not {".", "..", ".git"} & set(match[1].split("/")):
                found.append(match[1])
    return list(dict.fromkeys(found))


def _untabbed(lines: list[str], is_quoted: bool) -> list[str]:
    """The lines indented by spaces alone, with no quote mark and no trailing space."""
    if is_quoted:
        lines = [line.lstrip(" \t").removeprefix(">") for line in lines]
    return [line.expandtabs(4).rstrip() if line.startswith("\t") else line.rstrip() for line in lines]


def _dedented(lines: list[str], most: int | None) -> list[str]:
    indents = [len(line) - len(line.lstrip(" ")) for line in lines if line.startswith(" ")]
    indent = min([*indents, most] if most else indents, default=0)
    return [line.removeprefix(" " * indent) for line in lines]


def _inline_code(text: str) -> list[str]:
    return [code.strip() for code in statements.code_in(text) if "\n" not in code]


def _words(text: str) -> list[str]:
    """Outside fenced code, a word that opens a line keeps the newline before it, and emphasis has one spelling."""

    def prose(part: str) -> str:
        part = _EMPHASIS().sub(lambda found: found[1] or f"_{found[2]}_", _TABLE_RULE().sub("|-|", part))
        return re.sub(r"\n[ \t]++", "\n", part)

    return re.findall(r"\n?\S+", escapes.rewritten(text, markdown.fences(text), prose, one_line))


def _plain_opening(text: str) -> str:
    """The start of a text on one line, without comments, links, bold or a leading status."""
    opening = without_comments(text[:_LOOK_AHEAD])
    plain = one_line(_APPENDIX().split(opening, maxsplit=1)[0])
    plain = _LINK().sub(r"\1", plain)
    plain = re.sub(_STARS, lambda found: found[1] or "", plain)
    while status := _parenthesis(plain):
        rest = plain[len(status) :].lstrip(" *_:—–-")
        if len(rest) < 12:
            break  # too little follows, so the parenthesis is the point
        plain = rest
    return plain


def _parenthesis(text: str) -> str:
    """The balanced parenthesis that the text opens with, or ""."""
    if not text.startswith("("):
        return ""
    depth = 0
    for bracket in re.finditer(r"[()]", text):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return text[: bracket.end()]
    return ""


def _balanced(line: str) -> str:
    """A cut can leave code open, which would swallow whatever is written after it."""
    return "".join(line.rsplit("`", 1)) if line.count("`") % 2 else line
