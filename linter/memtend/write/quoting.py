"""Making a user's text safe to set among our own markdown: it must forge no fact, heading or reference.

A fact's or thread's text is stored so that `escapes.removed` gives it back. Its escapes are those that formatters
would write, so they leave it alone. A log's text is a document, and stays the markdown that it was.
"""

import re
from itertools import pairwise

from memtend.core import escapes, markdown
from memtend.core.text import one_line
from memtend.secrets.scanner import redact

_COMMENT = r"<!(?=[-–—])"
_FOOTER = r"<!(?=[-–—]{1,3}\s*(?:id|created|last_used|uses|tier)\s*:)"
# Headings, their underlines, and merge markers.
_STRUCTURE = r"(?m)^([ \t]*+)(?=#{1,6}(?:[ \t]|$)|[-=]++[ \t]*$|[<>|]{7})"
_SECTION = rf"(?im)^([ \t]*+)(?={escapes.GUARDED_LINE})"

_ORDINARY = r"[^\W\d_][^\n\\*_<&`\[]*"
# The first group is markup that works as it stands: bold, emphasis, a link, and marks that can open nothing.
_INLINE = (
    r"((?<![\w*])\*\*(?=\w)[^*_\\<&\[\n]{1,200}(?<!\s)\*\*(?![\w*])|(?<!\w)_[^\W_]++(?: [^\W_]++){0,20}_(?!\w)"
    r"|<https?://[^\s<>\\]{1,2000}>|(?<=[ \t])[*_](?=\s)|(?<=[^\W_])_(?=[^\W_]))"
    r"|[\\*_`]|(?<=<)!(?=[-–—])|<(?! |![-–—])|&(?=#?\w+;)|\[(?=[^\[\]\n]*+\]:)"
)
# The least that keeps a text whole. A scanner takes an escaped placeholder, such as \<password>, for a value.
_NEEDED = r"()\\(?=[!-/:-@\[-`{-~]|\Z)|(?<=<)!(?=[-–—])|&(?=#(?:32|9);)"
_BULLET = r"(?:\d{1,9}(?=[.)](?:[ \t]|$))|(?=[-+*](?:[ \t]|$)|-[- \t]*+$))"


def quoted(text: str) -> str:
    """For a log. Closed code fences, inline code and lists keep working."""
    if text[:1].isalnum() and not any(mark in text for mark in ("\n", "<!")):
        return text  # one ordinary line, as most are
    text = re.sub(_SECTION, r"\1\\", re.sub(_FOOTER, r"<\\!", text, flags=re.IGNORECASE))
    structure = markdown.parse(text)
    if structure.open_fences:
        text = re.sub(r"`{3,}|~{3,}", lambda run: "".join(f"\\{mark}" for mark in run[0]), text)
        structure = markdown.parse(text)
    code = sorted(structure.fences + structure.inline_code)
    places = [match.start() + 1 for match in re.finditer(_COMMENT, text) if not markdown.inside(match.start(), code)]
    places += [
        match.end() for match in re.finditer(_STRUCTURE, text) if not markdown.inside(match.end(), structure.fences)
    ]
    if re.match(r"\[[ xX\xa0]\]", text):
        places.append(0)
    edges = [0, *sorted(places), len(text)]
    return "\\".join(text[start:end] for start, end in pairwise(edges))


def quoted_line(text: str) -> str:
    return quoted(one_line(text))


def item_text(text: str) -> str:
    """To follow a bullet of ours. Code, sub-bullets, links and bold keep working."""
    return _literal(text, is_thread=False)


def thread_text(text: str) -> str:
    """To follow a checkbox or a label. It holds no sub-bullet: the reference takes such a thread for a plain fact."""
    return _literal(text, is_thread=True)


def indented(text: str, indent: str = "  ") -> str:
    """Every line after the first, so that it stays inside its list item."""
    return re.sub(r"\n(?=.)", f"\n{indent}", text)


def _literal(text: str, is_thread: bool) -> str:
    if re.fullmatch(_ORDINARY, text):
        return text
    for marks in (_INLINE, _NEEDED):
        stored = _escaped(text, marks, is_thread)
        if _reads_back(stored, text) and not ("\\" in stored and redact(stored)[1]):
            return stored
    # Its code cannot stand as code, as when a fence is never closed.
    flat = _line_starts(_marks(text, rf"{_INLINE}|~"), is_thread=True)
    return re.sub(r"(?m)^[ \t]", lambda space: escapes.INDENTS[space[0]], flat)


def _escaped(text: str, marks: str, is_thread: bool) -> str:
    # Code is looked for in a stand-in of the same length, without the marks that are about to be escaped.
    opening = r"\A[ \t>#*+\-\d`~]" if is_thread and re.match(r"[ \t]*(?:```|~~~)", text) else r"\A[ \t>#*+\-\d]"
    blocks, inline = escapes.code_spans(re.sub(rf"[\\<]|{opening}", "%", text))
    text = escapes.rewritten(text, blocks + inline, lambda prose: _marks(prose, marks), _guarded)
    first, newline, rest = text.partition("\n")
    first = re.sub(rf"\A(?:{_BULLET}|(?=>|~~~))", r"\g<0>\\", first)
    first = re.sub(r"\A\[([ xX\xa0])\](?!\()", r"\\[\1\\]", first)
    text = escapes.INDENTS.get(first[:1], first[:1]) + first[1:] + newline + rest
    return escapes.rewritten(text, escapes.code_spans(text)[0], lambda prose: _line_starts(prose, is_thread), str)


def _marks(prose: str, marks: str) -> str:
    return re.sub(marks, lambda found: found[1] or f"\\{found[0]}", prose)


def _line_starts(prose: str, is_thread: bool) -> str:
    prose = re.sub(_SECTION, r"\1\\", re.sub(_STRUCTURE, r"\1\\", prose))
    return re.sub(rf"(?m)^[ \t]*+(?:{_BULLET}|(?=\[[ xX\xa0]\](?![(\[])|>))", r"\g<0>\\", prose) if is_thread else prose


def _guarded(code: str) -> str:
    """One more backslash, also where there is one already, so that a reader can always take one away."""
    code = re.sub(rf"<(?=\\++![-–—])|(?={_FOOTER})<", r"<\\", code, flags=re.IGNORECASE)
    return re.sub(rf"(?im)^([ \t]*+)(?=\\*+{escapes.GUARDED_LINE})", r"\1\\", code)


def _reads_back(stored: str, text: str) -> bool:
    if ("```" in stored or "~~~" in stored) and markdown.parse(f"- {indented(stored)}\n  .").open_fences:
        return False
    return escapes.unquoted_comments(escapes.removed(stored)) == text
