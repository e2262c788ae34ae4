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
_CHECKBOX = r"\[[ xX\xa0]\]"
# One line that starts with a letter and has no markup, as most texts do.
_ORDINARY = r"[^\W\d_][^\n\\*_<&`\[]*"
# Markup that works as it stands, and is left alone.
_HARMLESS = (
    r"(?<![\w*])\*\*(?=\w)[^*_\\<&\[\n]{1,200}(?<!\s)\*\*(?![\w*])"  # **bold**
    r"|(?<!\w)_[^\W_]++(?: [^\W_]++){0,20}_(?!\w)"  # _emphasis_
    r"|<https?://[^\s<>\\]{1,2000}>"  # <https://example.com>
    r"|(?<=[ \t])[*_](?=\s)"  # a * b
    r"|(?<=[^\W_])_(?=[^\W_])"  # snake_case
)
# Two patterns for `_escape_marks`, which leaves their first group alone and escapes any other match.
# This one has every mark that could open markup, a comment, a tag, an entity or a link definition.
_ALL_MARKS = rf"({_HARMLESS})|[\\*_`]|(?<=<)!(?=[-–—])|<(?! |![-–—])|&(?=#?\w+;)|\[(?=[^\[\]\n]*+\]:)"
# This one has the least that keeps a text whole. A scanner takes an escaped placeholder, \<password>, for a value.
_NEEDED_MARKS = r"()\\(?=[!-/:-@\[-`{-~]|\Z)|(?<=<)!(?=[-–—])|&(?=#(?:32|9);)"
# Up to where a backslash goes in "1. ", "- " or "---".
_BULLET = r"(?:\d{1,9}(?=[.)](?:[ \t]|$))|(?=[-+*](?:[ \t]|$)|-[- \t]*+$))"
# The same for any line that would start a sub-bullet, a checkbox or a quote.
_NESTED_BLOCK = rf"(?m)^[ \t]*+(?:{_BULLET}|(?={_CHECKBOX}(?![(\[])|>))"


def quoted(text: str) -> str:
    """For a log. Closed code fences, inline code and lists keep working."""
    if text[:1].isalnum() and "\n" not in text and "<!" not in text:
        return text  # one ordinary line, as most are
    text = re.sub(_FOOTER, r"<\\!", text, flags=re.IGNORECASE)
    text = re.sub(_SECTION, r"\1\\", text)
    if markdown.parse(text).open_fences:
        text = re.sub(r"`{3,}|~{3,}", lambda run: "".join(f"\\{mark}" for mark in run[0]), text)
    edges = [0, *_backslash_offsets(text), len(text)]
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


def _backslash_offsets(text: str) -> list[int]:
    """Where a log's text needs one: at a leading checkbox, and outside code at comments, headings and markers."""
    structure = markdown.parse(text)
    code = sorted(structure.fences + structure.inline_code)
    offsets = [0] if re.match(_CHECKBOX, text) else []
    for match in re.finditer(_COMMENT, text):
        if not markdown.inside(match.start(), code):
            offsets.append(match.start() + 1)
    for match in re.finditer(_STRUCTURE, text):
        if not markdown.inside(match.end(), structure.fences):
            offsets.append(match.end())
    return sorted(offsets)


def _literal(text: str, is_thread: bool) -> str:
    """The first way of escaping that reads back as the text, and makes nothing look like a secret."""
    if re.fullmatch(_ORDINARY, text):
        return text
    for marks in (_ALL_MARKS, _NEEDED_MARKS):
        stored = _escaped(text, marks, is_thread)
        if _reads_back(stored, text) and not _looks_secret(stored):
            return stored
    # Its code cannot stand as code, as when a fence is never closed.
    flat = _escape_line_starts(_escape_marks(text, rf"{_ALL_MARKS}|~"), is_thread=True)
    return re.sub(r"(?m)^[ \t]", lambda space: escapes.INDENTS[space[0]], flat)


def _escaped(text: str, marks: str, is_thread: bool) -> str:
    # Code is looked for in a stand-in of the same length, without the marks that are about to be escaped.
    opening = r"\A[ \t>#*+\-\d`~]" if is_thread and re.match(r"[ \t]*(?:```|~~~)", text) else r"\A[ \t>#*+\-\d]"
    blocks, inline = escapes.code_spans(re.sub(rf"[\\<]|{opening}", "%", text))
    text = escapes.rewritten(text, blocks + inline, lambda prose: _escape_marks(prose, marks), _guarded)
    first, newline, rest = text.partition("\n")
    text = _escape_first_line(first) + newline + rest
    blocks, _ = escapes.code_spans(text)
    return escapes.rewritten(text, blocks, lambda prose: _escape_line_starts(prose, is_thread), str)


def _escape_marks(prose: str, marks: str) -> str:
    return re.sub(marks, lambda found: found[1] or f"\\{found[0]}", prose)


def _escape_first_line(line: str) -> str:
    """It follows our own bullet, so it must not start a block, add a checkbox or lose its indent."""
    line = re.sub(rf"\A(?:{_BULLET}|(?=>|~~~))", r"\g<0>\\", line)
    line = re.sub(r"\A\[([ xX\xa0])\](?!\()", r"\\[\1\\]", line)
    return escapes.INDENTS.get(line[:1], line[:1]) + line[1:]


def _escape_line_starts(prose: str, is_thread: bool) -> str:
    prose = re.sub(_STRUCTURE, r"\1\\", prose)
    prose = re.sub(_SECTION, r"\1\\", prose)
    return re.sub(_NESTED_BLOCK, r"\g<0>\\", prose) if is_thread else prose


def _guarded(code: str) -> str:
    """Escape footers and guarded lines in code. An escaped one gets another backslash, since a reader removes one."""
    code = re.sub(rf"<(?=\\++![-–—])|(?={_FOOTER})<", r"<\\", code, flags=re.IGNORECASE)
    return re.sub(rf"(?im)^([ \t]*+)(?=\\*+{escapes.GUARDED_LINE})", r"\1\\", code)


def _reads_back(stored: str, text: str) -> bool:
    if ("```" in stored or "~~~" in stored) and markdown.parse(f"- {indented(stored)}\n  .").open_fences:
        return False
    return escapes.unquoted_comments(escapes.removed(stored)) == text


def _looks_secret(stored: str) -> bool:
    """Admitted text holds no secret, but a backslash can make a placeholder look like one."""
    if "\\" not in stored:
        return False
    _, secrets = redact(stored)
    return bool(secrets)
