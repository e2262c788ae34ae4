"""Memory text as HTML. It can style words and link to the web or to a fact, and can do nothing else."""

import re
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple
from urllib.parse import quote

import pyromark
from markupsafe import Markup, escape

_WEB_LINK = re.compile(r"(?:https?://|mailto:)", re.IGNORECASE)
_STYLED = re.compile(r"`([^`]+)`|(?<![\w*/.])\*(\w[\w -]*)\*(?![\w*])")
# [[an-id]], or a bare address.
_MENTION = re.compile(r"""\[\[([\w.-]{1,200})\]\]|https?://[^\s<>]*[^\s<>.,:;"')\]]""")
# Past this many characters, text is shown as it was typed, so that the parser's time stays bounded.
_LONGEST_RENDERED = 40_000
_EXTENSIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
_TAGS = {
    "Paragraph": ("<p>", "</p>\n"),
    "HtmlBlock": ("<p>", "</p>\n"),
    # The page's outline is the page's own.
    "Heading": ('<p class="title">', "</p>\n"),
    "BlockQuote": ("<blockquote>", "</blockquote>\n"),
    "CodeBlock": ("<pre><code>", "</code></pre>\n"),
    "List": ("\n<ul>", "</ul>\n"),
    "Item": ("<li>", "</li>\n"),
    "Table": ("<table>", "</table>\n"),
    "TableHead": ("<thead><tr>", "</tr></thead>\n"),
    "TableRow": ("<tr>", "</tr>\n"),
    "TableCell": ("<td>", "</td>\n"),
    "Emphasis": ("<em>", "</em>"),
    "Strong": ("<strong>", "</strong>"),
    "Strikethrough": ("<del>", "</del>"),
    "Image": ("[image: ", "]"),
}
_BREAKS = {"SoftBreak": "\n", "HardBreak": "<br>\n", "Rule": "<hr>\n"}


def anchor(kind: str, name: str) -> str:
    """The id of the element for a fact, a session or the like, which is also its URL fragment."""
    return f"{kind}-{quote(name, safe='', errors='replace')}"


def with_code(line: str) -> Markup:
    """A line that may have been cut anywhere, and may stand in a link: only its code and emphasis are honoured."""

    def styled(found: re.Match[str]) -> str:
        return f"<code>{found[1]}</code>" if found[1] else f"<em>{found[2]}</em>"

    return Markup(_STYLED.sub(styled, str(escape(line))))


class Prose:
    """`ids` are the facts that text may link to. Every tag in the result is written here, and all text is escaped."""

    def __init__(self, ids: Collection[str]) -> None:
        self._ids = ids

    def __call__(self, text: str) -> Markup:
        # Absurd nesting, or a table of empty cells, would swell the page.
        if len(text) <= _LONGEST_RENDERED and len(html := self._rendered(text)) <= 1000 + 10 * len(text):
            return Markup(html)
        return Markup('<pre class="typed">{}</pre>').format(text)

    def _rendered(self, text: str) -> str:
        parts: list[str] = []
        opened: list[_Element] = []
        events: Iterable[Any] = pyromark.events(text.encode(errors="replace").decode(), options=_EXTENSIONS)
        for kind, value in map(_named, events):
            inside = opened[-1] if opened else _Element("")
            if kind == "Start":
                opened.append(_element(*_named(value), inside))
                parts.append(opened[-1].start)
            elif kind == "End":
                parts.append(opened.pop().end)
            elif kind == "Code":
                parts.append(self._code(value, inside.is_plain))
            elif kind == "Text" and not inside.is_plain:
                parts.append(self._linked(value))
            else:
                parts.append(_BREAKS.get(kind) or escape(value))
        return "".join(parts)

    def _code(self, text: str, is_plain: bool = False) -> str:
        code = f"<code>{escape(text)}</code>"
        return f'<a href="#{anchor("fact", text)}">{code}</a>' if text in self._ids and not is_plain else code

    def _linked(self, text: str) -> str:
        parts, done = [], 0
        for found in _MENTION.finditer(text):
            link = self._code(found[1]) if found[1] else f"{_link_to(found[0])}{escape(found[0])}</a>"
            parts += [escape(text[done : found.start()]), link]
            done = found.end()
        return "".join([*parts, escape(text[done:])])


class _Element(NamedTuple):
    """`is_plain` holds within a link or a block of code, where nothing becomes a link."""

    name: str
    start: str = ""
    end: str = ""
    is_plain: bool = False


def _named(event: Any) -> tuple[str, Any]:
    """The parser gives a bare name, or a name with its detail."""
    return (event, "") if isinstance(event, str) else next(iter(event.items()))


def _element(name: str, detail: Any, parent: _Element) -> _Element:
    start, end = _TAGS.get(name, ("", ""))
    if name == "List" and detail is not None:
        start, end = f'\n<ol start="{detail:d}">', "</ol>\n"
    elif name == "TableCell" and parent.name == "TableHead":
        start, end = "<th>", "</th>\n"
    elif name in ("Link", "Image") and not parent.is_plain:
        url = "mailto:" * (detail["link_type"] == "Email") + detail["dest_url"]
        # A relative link would lead nowhere from a page that travels alone.
        if _WEB_LINK.match(url):
            return _Element(name, _link_to(url) + start, f"{end}</a>", is_plain=True)
    return _Element(name, start, end, parent.is_plain or name == "CodeBlock")


def _link_to(url: str) -> str:
    return f'<a href="{escape(url)}" rel="noreferrer">'
