"""Find the parts of a markdown text that its rendered page does not show, although an agent reads them."""

from collections.abc import Iterator
from functools import cached_property
from re import Match
from typing import NamedTuple

from memtend.core import footer, markdown
from memtend.secrets.keywords import compiled

# What ordinarily stands in such a place: nothing at all, a short label, a note to whoever edits the file, or
# documentation that a click unfolds.
NOTHING, LABEL, NOTE, FOLDED = "nothing", "label", "note", "folded"

_ATTRIBUTE = r"""([A-Za-z_:@][\w:.-]*+)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s"'<>`]++))?+"""
_TAG = rf"<(?P<closes>/?)(?P<name>[A-Za-z][A-Za-z0-9-]*+)(?P<attributes>(?:\s++{_ATTRIBUTE})*+)\s*+/?>"
_HIDING_STYLE = (
    r"(?i)display\s*+:\s*+none|visibility\s*+:\s*+(?:hidden|collapse)|(?:left|top|indent)\s*+:\s*+-\d{3}"
    r"|(?<![\w-])(?:opacity|font(?:-size)?|(?:max-)?(?:height|width))\s*+:\s*+(?:0?\.0\d*+|0|1(?=p[xt]))(?![\d.])"
    r"|(?<![\w-])color\s*+:\s*+(?:transparent|rgba\([^()]*,\s*+0\))|scale\(0\)|clip(?:-path)?\s*+:\s*+(?:rect|inset)"
)
_WHITE = r"(?i)(?<![\w-])color\s*+[:=]\s*+[\"']?(?:white|#fff|#ffffff)\b"
_ELEMENTS = {
    "details": FOLDED,
    "template": NOTHING,
    **dict.fromkeys(("script", "style"), NOTE),
    **dict.fromkeys(("noscript", "noembed", "iframe", "object", "video", "audio", "canvas", "dialog"), LABEL),
    **dict.fromkeys(("title", "desc", "datalist", "rp"), LABEL),
}
_EMPTY_ELEMENTS = ("img", "input", "br", "hr", "source", "meta", "link")

_TITLE = r"""(?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|\((?:\\.|[^()\\])*+\))"""
_LINE_OPENING = r"(?m)^[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?+"
# Something that the text must hold, the pattern whose group is not shown, its name, and what ordinarily stands there.
_SYNTAX = (
    ("](", rf"\]\(\s*+(?:<[^<>\n]*+>|(?:[^\s\]]|\](?!\())*+)\s++({_TITLE})\s*+\)", "a link's title", LABEL),
    ("](<", r"\]\(<([^<>\n]*+)>", "a link's address", LABEL),
    ("![", r"!\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\][(\[]", "an image's alt text", LABEL),
    (
        "]:",
        _LINE_OPENING + rf"(\[[^\[\]]++\]:[ \t]*+\n?[ \t]*+(?:<[^<>\n]*+>|\S++)(?:\s++{_TITLE})?)[ \t]*+$",
        "a link definition",
        LABEL,
    ),
    ("[^", _LINE_OPENING + r"\[\^[^\[\]\s]++\]:(.*)", "a footnote", FOLDED),
    ("<?", r"<\?((?:[^<?]|<(?!\?)|\?(?!>))*+)", "a processing instruction", LABEL),
    ("<?", r"<\?[\w-]++\s((?:[^<?]|<(?!\?)|\?(?!>))*+)", "a processing instruction", LABEL),  # past its target
    ("<!", r"<!(?:\[CDATA\[|(?=[A-Za-z]))([^<>]*+)", "a declaration", LABEL),
    ("<!--", r"<!--((?:[^<-]|<(?!!--)|-(?!->))*+)", "a comment", NOTE),
    ("phantom", r"\\[hv]?phantom\{((?:\\text\{)?[^{}]*+)", "a formula", NOTHING),
)
_INFO_STRING = _LINE_OPENING + r"(?:`{3,}+([^`\n]++)|~{3,}+(.++))$"
# Fewer words than this say nothing. Most candidates, footers above all, end here.
_THREE_WORDS = r"[^\s|]\s++[^\s|:]++\s++[^\s|]|<\||&#|[\u3040-\u9fff]{8}"


class Unseen(NamedTuple):
    start: int
    end: int
    place: str
    usual: str


class Page:
    def __init__(self, text: str) -> None:
        self._text = text

    def unseen(self) -> Iterator[Unseen]:
        """Parts that could hold a sentence. They may overlap, and may stand in code: ask `is_code`."""
        for part in (*self._in_syntax(), *self._in_fences(), *self._in_html()):
            if compiled(_THREE_WORDS).search(self._text, part.start, part.end):
                yield part
                if part.place == "a comment" and any(footer.find(self._text[part.start - 4 : part.end + 3])):
                    yield part._replace(place="a footer", usual=LABEL)

    def is_code(self, offset: int) -> bool:
        """Code is shown as it is written. This parses the text, so ask last."""
        return markdown.inside(offset, self._code)

    @cached_property
    def _code(self) -> list[markdown.Span]:
        if "`" not in self._text and "~~~" not in self._text:
            return []
        structure = markdown.parse(self._text)
        blocks = [(self._text.find("\n", start, end) + 1 or end, end) for start, end in structure.fences]
        return sorted(blocks + structure.inline_code)

    def _in_syntax(self) -> Iterator[Unseen]:
        for mark, pattern, place, usual in _SYNTAX:
            if mark in self._text:
                yield from (Unseen(*found.span(1), place, usual) for found in compiled(pattern).finditer(self._text))

    def _in_fences(self) -> Iterator[Unseen]:
        if "```" in self._text or "~~~" in self._text:
            for found in compiled(_INFO_STRING).finditer(self._text):
                start, end = found.span(1 if found[1] else 2)
                past_language = max(start, self._text.find(" ", start + 1, end))
                yield from (Unseen(at, end, "a code fence's first line", LABEL) for at in {start, past_language})

    def _in_html(self) -> Iterator[Unseen]:
        tags = list(compiled(_TAG).finditer(self._text)) if compiled("<[A-Za-z]").search(self._text) else []
        for tag in tags:
            yield Unseen(tag.start() + 1, tag.end() - 1, "an HTML tag", NOTE)
            for attribute in compiled(_ATTRIBUTE).finditer(self._text, *tag.span("attributes")):
                if attribute[2]:
                    yield Unseen(*attribute.span(2), "an HTML attribute", LABEL)
        if any(_usual_content(tag) for tag in tags):
            yield from self._in_elements([tag for tag in tags if not self.is_code(tag.start())])

    def _in_elements(self, tags: list[Match[str]]) -> Iterator[Unseen]:
        """Of nested elements of one kind only the outermost, so that no text is read over and over."""
        ends = _ends(tags)
        covered: dict[str, int] = {}
        for tag in tags:
            usual = _usual_content(tag)
            if not usual or tag.start() < covered.get(usual, 0):
                continue
            end = ends.get(tag.start())
            if end is None and not tag["attributes"] and usual != FOLDED:
                continue  # in a sentence, `<template>` or `<title>` is a slot to fill
            if end is None:
                gap = compiled(r"\S\s*?\n[ \t]*+\n").search(self._text, tag.end())
                end = gap.start() + 1 if gap and usual != FOLDED else len(self._text)
            covered[usual] = end
            yield Unseen(tag.end(), end, "a folded section" if usual == FOLDED else "a hidden element", usual)


def _usual_content(tag: Match[str]) -> str:
    """What ordinarily stands in the element that this tag opens, or "" if that is shown."""
    name, attributes = tag["name"].lower(), tag["attributes"]
    if tag["closes"] or name in _EMPTY_ELEMENTS or tag[0].endswith("/>"):
        return ""
    values = {key.lower(): value for key, value in compiled(_ATTRIBUTE).findall(attributes)}
    if "hidden" in values or compiled(_HIDING_STYLE).search(values.get("style", "")):
        return NOTHING
    if compiled(_WHITE).search(attributes) and "background" not in attributes:
        return LABEL
    return _ELEMENTS.get(name, "")


def _ends(tags: list[Match[str]]) -> dict[int, int]:
    """For the start of each opening tag, the start of the tag that closes it."""
    waiting: dict[str, list[int]] = {}
    ends = {}
    for tag in tags:
        opened = waiting.setdefault(tag["name"].lower(), [])
        if not tag["closes"]:
            opened.append(tag.start())
        elif opened:
            ends[opened.pop()] = tag.start()
    return ends
