"""What a fact's text says about itself: its headline, tags, goals and the paths that it cites."""

import re

from memtend.model import markdown
from memtend.model.outline import MARKER
from memtend.text import one_line, shorten

_LOOK_AHEAD = 2000  # a headline or tag comes from the opening of a text, however long that is


def of_block(block: str) -> str:
    """A list item's lines without the marker, the checkbox and the indent that the marker causes."""
    first, *rest = block.strip("\n").split("\n")
    opening = len(first) - len(first.lstrip(" \t>"))
    marker = MARKER.match(first, opening)
    if rest and ">" in first[:opening]:
        rest = [line.lstrip(" \t").removeprefix(">") for line in rest]
    rest = [line.expandtabs(4).rstrip() if line.startswith("\t") else line.rstrip() for line in rest]
    indent = min((len(line) - len(line.lstrip(" ")) for line in rest if line.startswith(" ")), default=0)
    lines = [first[marker.end() if marker else opening :].rstrip(), *(line.removeprefix(" " * indent) for line in rest)]
    return "\n".join(lines).strip()


def same(first: str, second: str) -> bool:
    """Whether two wordings differ in nothing but wrapping."""
    return first.split() == second.split()


def without_comments(text: str) -> str:
    if "<!--" not in text:
        return text
    code = [match.span() for match in re.finditer(r"`[^`\n]*`", text)]
    hidden = [span for span in markdown.comments(text) if not markdown.inside(span[0], code)]
    return "\n".join(line.rstrip() for line in markdown.blanked(text, hidden).split("\n")).strip()


def headline(text: str, limit: int = 90) -> str:
    """The opening words that say what a fact is about, past any status in parentheses."""
    opening = without_comments(text[:_LOOK_AHEAD])
    plain = one_line(re.split(r"(?<=.)(?:→ serves:|\n[ \t]*+[A-Z]\w+ \d{4}-\d\d-\d\d: )", opening, maxsplit=1)[0])
    plain = re.sub(r"\[([^\[\]]+)\]\([^()\s]*\)", r"\1", plain).replace("**", "")
    while (opening := _parenthesis(plain)) and len(rest := plain[len(opening) :].lstrip(" *_:—–-")) >= 12:
        plain = rest
    # A sentence that is too short to inform takes the next one with it.
    ending = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?](?= |$)|。").search(plain, min(30, limit))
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
    target = r"(?:[`\[*]{1,3}\w[\w.-]*[`\]*]{1,3}|\w+(?:[.-]\w+)*-\w+(?:[.-]\w+)*)"
    alone = r"\w+(?=[ \t]*(?:[.)]|$))"
    found: list[str] = []
    if "serves:" in text:
        pattern = rf"\bserves:\**\s*({target}(?:(?:,|\s\+|\sand)\s+{target})*|{alone})"
        for match in re.finditer(pattern, text, re.MULTILINE):
            found += [word for word in re.findall(r"\w+(?:[.-]\w+)*", match[1]) if word != "and"]
    return list(dict.fromkeys(found))


def cited_paths(text: str) -> list[str]:
    """What stands in backticks and could be a path inside the repository."""
    found = []
    for code in re.findall(r"`([^`\n]{1,300})`", text):
        if "/" in code or "." in code or code.endswith("file"):
            match = re.fullmatch(r"(?:\./)?([\w.@+-]+(?:/[\w.@+ -]+)*)/?(?::\d+(?:[-:]\d+)?|#L?[\w-]+|::\S+)?", code)
            if match and not {".", "..", ".git"} & set(match[1].split("/")):
                found.append(match[1])
    return list(dict.fromkeys(found))


def _parenthesis(text: str) -> str:
    """The balanced parenthesis that the text opens with, or ""."""
    depth = 0
    for bracket in re.finditer(r"[()]", text) if text.startswith("(") else ():
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return text[: bracket.end()]
    return ""


def _balanced(line: str) -> str:
    """A cut can leave code open, which would swallow whatever is written after it."""
    return "".join(line.rsplit("`", 1)) if line.count("`") % 2 else line
