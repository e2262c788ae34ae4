"""Making a document's items fit to store: suspicious ones are set aside, and the rest are redacted."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator

from memtend.core import markdown
from memtend.core.errors import MemtendError
from memtend.core.text import Source, one_line, printable, shorten
from memtend.importer.items import HISTORY, PERSONAL, Document, Item, Reading, Skip
from memtend.secrets.injection import suspicious
from memtend.secrets.scanner import REDACTED, redact, scan
from memtend.write.draft import admit

_LONGEST_HEADING = 500
# The target of an inline link, or the file that a link's definition names. Either may have a title.
_RELATIVE_LINK = r'(?m)(\]\(|^\[[^\[\]^\n]++\]: (?=[^\s]*[./]\w))(mdc:)?([\w.][^\s():]*+)(?=(?: "[^"\n]*+")?(?:\)|$))'


class Suspect(Skip):
    """Text that tries to command its reader. The reason never quotes it."""


class _Vetter:
    """Searches the whole text as it was saved, since a block on its own may not show what it is."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.source = source = Source(document.text)
        self.suspicions = suspicious(source.text)
        spans = (range(source.line(each.start), source.line(each.end - 1) + 1) for each in self.suspicions)
        self.suspect_lines = sorted({line for span in spans for line in span})
        self.secrets = [each for each in scan(source.text, waivers=False) if not each.personal]
        # Headings, leads and scopes as they may be stored; None for a suspicious one.
        self.titles: dict[str, str | None] = {"": ""}

    def is_suspect(self, item: Item) -> bool:
        position = bisect_left(self.suspect_lines, item.line)
        return position < len(self.suspect_lines) and self.suspect_lines[position] <= item.last_line

    def admitted(self, item: Item) -> Item | Skip:
        context = [*item.headings, item.lead, item.scope]
        redacted: list[str] = []
        for title in context:
            if title not in self.titles:
                self.titles[title], kinds = (None, []) if suspicious(title) else admit(title)
                redacted += kinds
        if any(self.titles[title] is None for title in context):
            return Skip(item.line, "it stands under a heading or description that was set aside")
        # Cutting and joining can make an order of what was only quoted.
        if found := suspicious(item.text):
            return Suspect(item.line, found[0].reason)
        text, kinds = self._redacted(item)
        if not self.document.is_outside and item.kind != PERSONAL:
            text = _relinked(text, posixpath.dirname(self.document.name), "../.." if item.kind == HISTORY else "..")
        *headings, lead, scope = (self.titles[title] or "" for title in context)
        headings = [shorten(one_line(heading), _LONGEST_HEADING) for heading in headings if heading]
        return item._replace(text=text, headings=tuple(headings), lead=lead, scope=scope, redacted=(*redacted, *kinds))

    def _redacted(self, item: Item) -> tuple[str, list[str]]:
        """Also without those credentials that only their surroundings in the file gave away."""
        text, kinds = admit(item.text)
        first = bisect_left(self.secrets, item.line, key=lambda each: self.source.line(each.end - 1))
        last = bisect_left(self.secrets, item.last_line + 1, key=lambda each: self.source.line(each.start))
        for secret in self.secrets[first:last] if last - first > len(kinds) else ():
            before = text
            for piece in filter(None, map(str.strip, self.source.text[secret.start : secret.end].split("\n"))):
                text = text.replace(piece, REDACTED)
            kinds += [secret.kind] if text != before else []
        return text, kinds


def vetted(document: Document, reading: Reading) -> Iterator[Item | Skip]:
    vetter = _Vetter(document)
    yield from (Suspect(vetter.source.line(each.start), each.reason) for each in vetter.suspicions)
    for each in reading:
        if isinstance(each, Skip):
            yield each._replace(reason="its status is not accepted" if suspicious(each.reason) else shown(each.reason))
        elif not vetter.is_suspect(each):
            try:
                yield vetter.admitted(each)
            except MemtendError as error:
                yield Skip(each.line, f"{error.message}; {error.help}")


def shown(text: str) -> str:
    """One line that may be printed or stored."""
    return redact(one_line(printable(text.encode(errors="replace").decode())))[0]


def label(name: str) -> str:
    """A source's name as it is written into memory, where it must stay within a footer, a heading or a line."""
    return re.sub(r"[^\w./@+:~()-]", lambda odd: "".join(f"%{byte:02X}" for byte in odd[0].encode()), shown(name))


def _relinked(text: str, folder: str, root: str) -> str:
    """Relative links, made to work from the folder that the text moves to. Cursor's start at the root."""
    if "](" not in text and "]: " not in text:
        return text
    structure = markdown.parse(text)
    code = sorted(structure.fences + structure.inline_code)

    def moved(link: re.Match[str]) -> str:
        if markdown.inside(link.start(), code):
            return link[0]
        return link[1] + posixpath.normpath(posixpath.join(root, "" if link[2] else label(folder), link[3]))

    return re.sub(_RELATIVE_LINK, moved, text)
