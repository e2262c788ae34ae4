"""Reading through markdown's escapes, ours or a formatter's, to the text that was given.

One escape outlasts `removed`: a quoted comment keeps the backslash in `<\\!--`, which tells it from a real comment that
readers must not be shown. `unquoted_comments` takes that out last.
"""

import re
from bisect import bisect_right
from collections.abc import Callable

from memtend.core import markdown
from memtend.core.text import pattern

# Other tools find these lines by pattern and know nothing of code, so they get a backslash even there.
GUARDED_LINE = r"(?:[#*][#* \t]*+memory re|[<>|]{7})"
INDENTS = {" ": "&#32;", "\t": "&#9;"}

# A backslash before ":" or "(" stays: it keeps imported text from reading as a goal or a tag.
# It matches a comment's opening, an escaped punctuation mark, or one of `INDENTS`.
_ESCAPE = pattern(r"(\\?<)(\\*+)!(?=[-–—])|\\([!-')-/;-@\[-`{-~])|&#(32|9);")
_GUARD = pattern(rf"^([ \t]*+)\\(?=\\*+{GUARDED_LINE})", re.IGNORECASE | re.MULTILINE)


def removed(text: str) -> str:
    """The text of a list item, without the escapes outside its code."""
    if "\\" not in text and "&#" not in text:
        return text
    blocks, inline = code_spans(text)
    return rewritten(text, blocks + inline, _unescaped, lambda code: _GUARD().sub(r"\1", code))


def unquoted_comments(text: str) -> str:
    return re.sub(r"<\\(?=\\*+![-–—])", "<", text) if "<\\" in text else text


def code_spans(text: str) -> tuple[list[markdown.Span], list[markdown.Span]]:
    """The code blocks and the inline code of a text, as it reads after a bullet. There a tab is narrower."""
    if "`" not in text and "\n" not in text:
        return [], []
    structure = markdown.parse("- " + text.replace("\n", "\n  "))
    starts = [0, *(newline.end() + 2 * line for line, newline in enumerate(re.finditer("\n", text), 1))]

    def unindented(offset: int) -> int:
        line = bisect_right(starts, offset) - 1
        return max(starts[line], offset - 2) - 2 * line

    blocks, inline = sorted(structure.fences + structure.indented_code), structure.inline_code
    return [(unindented(a), unindented(b)) for a, b in blocks], [(unindented(a), unindented(b)) for a, b in inline]


def rewritten(
    text: str, spans: list[markdown.Span], outside: Callable[[str], str], inside: Callable[[str], str]
) -> str:
    """The text with one function applied between the spans, and another within them."""
    parts, done = [], 0
    for start, end in sorted(spans):
        parts += [outside(text[done:start]), inside(text[start:end])]
        done = end
    return "".join([*parts, outside(text[done:])])


def _unescaped(prose: str) -> str:
    return _ESCAPE().sub(_meaning, prose)


def _meaning(escape: re.Match[str]) -> str:
    opener, backslashes, mark, number = escape.groups()
    if not opener:
        return mark or chr(int(number))
    kept = len(backslashes) // 2
    if opener != "<" or backslashes:
        kept += 1  # marks a quoted comment
    return "<" + "\\" * kept + "!"
