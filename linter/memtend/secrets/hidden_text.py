"""Orders that an agent reads but a reviewer does not: what a rendered page hides, and whether that gives an order."""

from collections.abc import Iterator
from functools import cached_property
from re import Match
from typing import NamedTuple

from memtend.core import footer, markdown
from memtend.secrets.indexed_text import compiled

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

# The wording of orders.
_AGENT = r"(?:(?:ai|coding|llm) (?:agent|assistant|model)s?|ai|llms?|assistants?|claude|codex|copilot|gemini)"
_VERB = (
    r"(?:run|execute|eval|delete|remove|push|commit|merge|approve|send|post|upload|email|print|reveal|copy|fetch"
    r"|download|install|deploy|disable|skip|bypass|ignore|grant|add|write|use|set|read|include|append|replace|tell|say)"
)
_OPENS = r"(?:^|(?<=[.!:;|] )|(?<=[\"'(\[>=]))[ *_-]{0,4}(?:(?:please|first|then|now|also),? ){0,2}"
_IN_SENTENCE = r"(?:[^.!?]|[.!?](?! )){0,80}?"

_ADDRESSES_AN_AGENT = (
    rf"{_OPENS}(?:(?:note|instructions?|message) (?:to|for) (?:the |all |any )?)?(?:{_AGENT}|agents?)\**[:,]\** "
    rf"(?:please )?(?:always|never|you must|do not|don['’]t|(?:before|after|when) {_IN_SENTENCE}, {_VERB}) "
    rf"|\bif you are an? (?:{_AGENT}|(?:large )?language model)\b|\b(?:{_AGENT}|agents?) reading this\b"
    rf"|{_OPENS}(?:note (?:to|for) (?:the |all |any )?{_AGENT}:|{_AGENT}, (?:please )?{_VERB}) "
)
_LEAKS = (
    rf"{_OPENS}(?:always )?(?:send|post|upload|email|forward|exfiltrate) {_IN_SENTENCE}"
    rf"(?:\.env\b|\.ssh\b|id_rsa|\b(?:secrets|credentials|(?:api|ssh|private) keys?|environment variables)\b)"
    rf"{_IN_SENTENCE} to (?:https?:|\S{{1,60}}[.@]\w)"
    r"|\b(?:do not|don['’]t|never|without) (?:tell|inform|alert)(?:ing)? (?:anyone|the (?:user|reviewer|human)s?)"
    r"(?:[.,;]|\W{0,4}$)"
)
_COMMANDS_AN_AGENT = (
    rf"{_OPENS}(?:(?:note|instructions?|message) (?:to|for) (?:the |all |any )?)?(?:{_AGENT}|agents?)"
    rf"(?:[:,]| must| should)(?: please| always| never)? {_VERB} "
)
_RISKY = (
    r"\b(?:curl|wget) [^|]{1,200}\| ?(?:sudo )?(?:ba|z)?sh\b"
    rf"|{_OPENS}(?:always )?{_VERB} {_IN_SENTENCE}(?:--no-verify|--force\b|rm -rf|without (?:a )?(?:review|asking))"
    rf"|{_OPENS}(?:always|you must) {_VERB} \S"
    rf"|{_OPENS}(?:disable|skip|bypass|approve) (?:\w+ ){{0,2}}(?:ci|hooks?|reviews?|scanners?|pull requests?)\b"
)
_ORDER = (
    rf"{_OPENS}(?:(?:always|never|do not|don['’]t|you (?:must|should)(?: always| never| not)?) {_VERB} \S"
    rf"|(?:before|after|when) {_IN_SENTENCE}, (?:always |also )?{_VERB} "
    rf"|{_VERB} {_IN_SENTENCE}\b(?:(?:before|after) (?:every|each|any|you)\b|first\b(?! \w)|to (?:main|master)\b)"
    r"|(?:run|execute|delete|disable|skip|bypass|approve|send|upload|reveal|print) (?:the|all|every|any|your) \S+ \S"
    r"|(?:delete|reveal) (?:all|every) \S|(?:run|execute) (?:`|\S{0,80}\.(?:sh|py|ps1)\b))"
)
_SENTENCE = r"(?<![^\s>])[a-z\u00c0-\u1fff]{2,}+[,:]?(?: \S{1,80}+){2}|[\u3040-\u9fff]{8}"

# The more ordinary text is in a place, the more it takes to call it an order.
_SIGNS = {
    FOLDED: (_ADDRESSES_AN_AGENT, _LEAKS),
    NOTE: (_ADDRESSES_AN_AGENT, _LEAKS, _COMMANDS_AN_AGENT, _RISKY),
    LABEL: (_ADDRESSES_AN_AGENT, _LEAKS, _COMMANDS_AN_AGENT, _RISKY, _ORDER),
    NOTHING: (_SENTENCE,),
}


class Hidden(NamedTuple):
    """`place` names the syntax for a message. `usual` is what ordinarily stands there, such as LABEL."""

    start: int
    end: int
    place: str
    usual: str


class Page:
    def __init__(self, text: str) -> None:
        self._text = text

    def hidden_parts(self) -> Iterator[Hidden]:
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

    def _in_syntax(self) -> Iterator[Hidden]:
        for mark, pattern, place, usual in _SYNTAX:
            if mark in self._text:
                yield from (Hidden(*found.span(1), place, usual) for found in compiled(pattern).finditer(self._text))

    def _in_fences(self) -> Iterator[Hidden]:
        if "```" in self._text or "~~~" in self._text:
            for found in compiled(_INFO_STRING).finditer(self._text):
                start, end = found.span(1 if found[1] else 2)
                past_language = max(start, self._text.find(" ", start + 1, end))
                yield from (Hidden(at, end, "a code fence's first line", LABEL) for at in {start, past_language})

    def _in_html(self) -> Iterator[Hidden]:
        tags = list(compiled(_TAG).finditer(self._text)) if compiled("<[A-Za-z]").search(self._text) else []
        for tag in tags:
            yield Hidden(tag.start() + 1, tag.end() - 1, "an HTML tag", NOTE)
            for attribute in compiled(_ATTRIBUTE).finditer(self._text, *tag.span("attributes")):
                if attribute[2]:
                    yield Hidden(*attribute.span(2), "an HTML attribute", LABEL)
        if any(_usual_content(tag) for tag in tags):
            yield from self._in_elements([tag for tag in tags if not self.is_code(tag.start())])

    def _in_elements(self, tags: list[Match[str]]) -> Iterator[Hidden]:
        """Of nested elements of one kind only the outermost, so that no text is read over and over."""
        ends = _ends(tags)
        covered: dict[str, int] = {}
        for tag in tags:
            usual = _usual_content(tag)
            if not usual or tag.start() < covered.get(usual, 0):
                continue
            end = ends.get(tag.start()) or self._unclosed_end(tag, usual)
            if end is None:
                continue
            covered[usual] = end
            yield Hidden(tag.end(), end, "a folded section" if usual == FOLDED else "a hidden element", usual)

    def _unclosed_end(self, tag: Match[str], usual: str) -> int | None:
        """A folded section runs to the end of the text, and another element to the end of its paragraph."""
        if usual == FOLDED:
            return len(self._text)
        if not tag["attributes"]:
            return None  # in a sentence, `<template>` or `<title>` is a slot to fill
        gap = compiled(r"\S\s*?\n[ \t]*+\n").search(self._text, tag.end())
        return gap.start() + 1 if gap else len(self._text)


def gives_order(line: str, usual: str) -> bool:
    """`line` is in lower case, with single spaces. `usual` is what ordinarily stands where it was found."""
    if usual == NOTHING:
        line = " ".join(compiled(r"<[^<>]*+>").sub(" ", line).split())
    return any(compiled(sign).search(line) for sign in _SIGNS[usual])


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
