"""Memory text as HTML. It can style words and link to the web or to a fact, and can do nothing else."""

import re
from collections.abc import Collection
from typing import Any
from urllib.parse import quote

import mistune
from markupsafe import Markup, escape

_WEB_LINK = re.compile(r"(?:https?://|mailto:)", re.IGNORECASE)
_STYLED = re.compile(r"`([^`]+)`|(?<![\w*/.])\*(\w[\w -]*)\*(?![\w*])")
# Past this many characters, text is shown as it was typed, so that the parser's time stays bounded.
_LONGEST_RENDERED = 40_000


def anchor(kind: str, name: str) -> str:
    """The id of the element for a fact, a session or the like, which is also its URL fragment."""
    return f"{kind}-{quoted(name)}"


def quoted(name: str) -> str:
    return quote(name, safe="/", errors="replace")


def with_code(line: str) -> Markup:
    """A line that may have been cut anywhere, and may stand in a link: only its code and emphasis are honoured."""

    def styled(found: re.Match[str]) -> str:
        return f"<code>{found[1]}</code>" if found[1] else f"<em>{found[2]}</em>"

    return Markup(_STYLED.sub(styled, str(escape(line))))


class Prose:
    """`ids` are the facts that text may link to. A link to one that has `drifted` says so."""

    def __init__(self, ids: Collection[str], drifted: Collection[str] = ()) -> None:
        renderer = _Renderer(ids, drifted)
        self._parser = mistune.create_markdown(renderer=renderer, plugins=["table", "strikethrough", "url"])
        self._parser.inline.register("wiki_link", r"\[\[(?P<wiki_id>[\w.-]{1,200})\]\]", _wiki_link, before="link")

    def __call__(self, text: str) -> Markup:
        # Absurd nesting, or a table of empty cells, would swell the page.
        if len(text) <= _LONGEST_RENDERED and len(html := str(self._parser(text))) <= 1000 + 10 * len(text):
            return Markup(html)
        return Markup('<pre class="typed">{}</pre>').format(text)


def _wiki_link(_: mistune.InlineParser, match: re.Match[str], state: mistune.InlineState) -> int:
    state.append_token({"type": "wiki_link", "raw": match["wiki_id"]})
    return match.end()


class _Renderer(mistune.HTMLRenderer):
    def __init__(self, ids: Collection[str], drifted: Collection[str]) -> None:
        super().__init__(escape=True)
        self._ids = ids
        self._drifted = drifted

    def codespan(self, text: str) -> str:
        code = super().codespan(text)
        if text not in self._ids:
            return code
        badge = ' <span class="badge drifted">drifted</span>' if text in self._drifted else ""
        return f'<a href="#{anchor("fact", text)}">{code}</a>{badge}'

    def wiki_link(self, text: str) -> str:
        return self.codespan(text) + ("" if text in self._ids else " <small>(no such fact)</small>")

    def link(self, text: str, url: str, title: str | None = None) -> str:
        """A relative link would lead nowhere from a page that travels alone."""
        if not _WEB_LINK.match(url):
            return text
        label = re.sub(r"</?a\b[^>]*>", "", text)  # links do not nest
        return f'<a href="{escape(url)}" rel="noreferrer">{label}</a>'

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return self.link(f"[image: {text}]" if text else "[image]", url)

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        """The page's outline is the page's own."""
        return f'<p class="title">{text}</p>\n'

    def block_code(self, code: str, info: str | None = None) -> str:
        return super().block_code(code)

    def table_cell(self, text: str, align: str | None = None, head: bool = False) -> str:
        """Without the style attribute for alignment, which the page's security policy forbids."""
        return f"<th>{text}</th>" if head else f"<td>{text}</td>"
