"""Making a user's text safe to set among our own markdown: it must forge no fact, heading or reference.

Only backslash escapes are used, which a markdown reader does not show.
"""

import re
from itertools import pairwise

from memtend.model import markdown

_COMMENT = r"<!(?=[-–—])"
_FOOTER = r"<!(?=[-–—]{1,3}\s*(?:id|created|last_used|uses|tier)\s*:)"
# Headings, their underlines, and merge markers.
_STRUCTURE = r"(?m)^([ \t]*+)(?=#{1,6}(?:[ \t]|$)|[-=]++[ \t]*$|[<>|]{7})"
# Other tools find these by pattern and know nothing of fences, so they are escaped even there.
_SECTION = r"(?im)^([ \t]*+)(?=[#*][#* \t]*+memory re|[<>|]{7})"


def quoted(text: str) -> str:
    """Closed code fences, inline code and sub-bullets keep working."""
    if text[:1].isalnum() and not any(mark in text for mark in ("\n", "\t", "<!")):
        return text  # one ordinary line, as most are
    text = re.sub(_SECTION, r"\1\\", re.sub(_FOOTER, r"<\\!", text.expandtabs(4), flags=re.IGNORECASE))
    structure = markdown.parse(text)
    if structure.open_fences or text.startswith(("```", "~~~")):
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
    return quoted(" ".join(text.split()))


def item_text(text: str) -> str:
    """Quoted to follow a bullet of ours. A bullet that the user typed in front of a single item is dropped."""
    if re.match(r"[-*+][ \t]+\S", text) and not re.search(r"\n[-*+][ \t]", text):
        text = text[1:].lstrip()
    return re.sub(r"\A(\d*)(?=(?<=\d)[.)]\s|(?<!\d)(?:[-*+_][-*_\s]*\s|>|[*_]{3,}$))", r"\1\\", quoted(text))


def indented(text: str, indent: str = "  ") -> str:
    """Every line after the first, so that it stays inside its list item."""
    return re.sub(r"\n(?=.)", f"\n{indent}", text)
