"""Making a document's items safe to store: secrets are redacted, suspicious text is set aside, and links are moved."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from memtend.core import markdown
from memtend.core.errors import MemtendError, Refusal
from memtend.core.text import Source, one_line, shorten
from memtend.importer import readers
from memtend.importer.items import HISTORY, PERSONAL, Document, Item, Outcome, Reading, Skip, label, safe_line
from memtend.secrets.injection import suspicious
from memtend.secrets.scanner import REDACTED, scan
from memtend.write.draft import admit

_LONGEST_HEADING = 500
# The target of an inline link, or the file that a link's definition names. Either may have a title.
_RELATIVE_LINK = r'(?m)(\]\(|^\[[^\[\]^\n]++\]: (?=[^\s]*[./]\w))(mdc:)?([\w.][^\s():]*+)(?=(?: "[^"\n]*+")?(?:\)|$))'


class _Suspect(Skip):
    """Text that tries to command its reader. The reason never quotes it."""


def safe_items(document: Document, outcome: Outcome) -> list[Item]:
    """The document's items, redacted. Suspicious ones are set aside in `outcome`."""
    items = []
    try:
        reading = readers.read(document)
        for each in _Vetter(document).vetted(reading):
            if isinstance(each, Item):
                items.append(each)
            elif isinstance(each, _Suspect):
                outcome.set_aside.append(each)
            else:
                outcome.skipped.append(each)
    except Refusal as error:
        outcome.fail(1, error.message, error.help)
    if suspicious(document.name):
        outcome.set_aside.append(Skip(0, "has a name that reads like an instruction"))
        return []
    return items


class _Vetter:
    """Searches the whole text for secrets and prompt injection, since a block on its own may not show what it is."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._source = source = Source(document.text)
        self._suspicions = suspicious(source.text)
        lines: set[int] = set()
        for each in self._suspicions:
            lines.update(range(source.line(each.start), source.line(each.end - 1) + 1))
        self._suspect_lines = sorted(lines)
        self._secrets = [each for each in scan(source.text, waivers=False) if not each.personal]
        # Headings, leads and scopes as they may be stored; None for a suspicious one.
        self._titles: dict[str, str | None] = {"": ""}

    def vetted(self, reading: Reading) -> Iterator[Item | Skip]:
        for suspicion in self._suspicions:
            yield _Suspect(self._source.line(suspicion.start), suspicion.reason)
        for each in reading:
            if isinstance(each, Skip):
                reason = "its status is not accepted" if suspicious(each.reason) else safe_line(each.reason)
                yield each._replace(reason=reason)
            else:
                yield from self._whole_or_parts(each)

    def _whole_or_parts(self, item: Item) -> Iterator[Item | Skip]:
        if self._is_suspect(item):
            for part in item.parts:
                yield from self._whole_or_parts(part)
            return
        try:
            admitted = self._admitted(item)
            parts = [self._admitted(part) for part in item.parts]
        except MemtendError as error:
            yield Skip(item.line, f"{error.message}; {error.help}")
            return
        kept = tuple(part for part in parts if isinstance(part, Item))
        if isinstance(admitted, Item):
            yield admitted._replace(parts=kept)
        else:
            yield admitted
            yield from kept

    def _is_suspect(self, item: Item) -> bool:
        position = bisect_left(self._suspect_lines, item.line)
        return position < len(self._suspect_lines) and self._suspect_lines[position] <= item.last_line

    def _admitted(self, item: Item) -> Item | Skip:
        context = [*item.headings, item.lead, item.scope]
        kinds_in_titles = self._vet_titles(context)
        if any(self._titles[title] is None for title in context):
            return Skip(item.line, "it stands under a heading or description that was set aside")
        # Cutting and joining can make an order of what was only quoted.
        if found := suspicious(item.text):
            return _Suspect(item.line, found[0].reason)
        text, kinds = self._redacted(item)
        *headings, lead, scope = [self._titles[title] or "" for title in context]
        return item._replace(
            text=_relinked(text, self._document, item.kind),
            headings=tuple(shorten(one_line(heading), _LONGEST_HEADING) for heading in headings if heading),
            lead=lead,
            scope=scope,
            redacted=(*kinds_in_titles, *kinds),
        )

    def _vet_titles(self, titles: Sequence[str]) -> list[str]:
        """Returns the kinds of secret in those that had not been seen yet."""
        found: list[str] = []
        for title in titles:
            if title in self._titles:
                continue
            if suspicious(title):
                self._titles[title] = None
            else:
                self._titles[title], kinds = admit(title)
                found += kinds
        return found

    def _redacted(self, item: Item) -> tuple[str, list[str]]:
        """Also without those credentials that only their surroundings in the file gave away."""
        text, kinds = admit(item.text)
        first = bisect_left(self._secrets, item.line, key=lambda each: self._source.line(each.end - 1))
        last = bisect_left(self._secrets, item.last_line + 1, key=lambda each: self._source.line(each.start))
        if last - first <= len(kinds):
            return text, kinds
        for secret in self._secrets[first:last]:
            before = text
            for line in self._source.text[secret.start : secret.end].split("\n"):
                if line.strip():
                    text = text.replace(line.strip(), REDACTED)
            if text != before:
                kinds.append(secret.kind)
        return text, kinds


def _relinked(text: str, document: Document, kind: str) -> str:
    """Relative links, made to work from the folder that the text moves to. `mdc:` links start at the root."""
    if document.is_outside or kind == PERSONAL or ("](" not in text and "]: " not in text):
        return text
    to_root = "../.." if kind == HISTORY else ".."
    structure = markdown.parse(text)
    code = sorted(structure.fences + structure.inline_code)

    def moved(link: re.Match[str]) -> str:
        if markdown.inside(link.start(), code):
            return link[0]
        opening, from_root, target = link.groups()
        folder = "" if from_root else label(posixpath.dirname(document.name))
        return f"{opening}{posixpath.normpath(posixpath.join(to_root, folder, target))}"

    return re.sub(_RELATIVE_LINK, moved, text)
