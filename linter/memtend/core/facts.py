"""Facts, plain bullets and sections of one file. Each keeps its span, so that an edit is a splice."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple

from memtend.core import escapes, footer, layout, markdown, wording
from memtend.core.markdown import Span
from memtend.core.outline import THREAD_MARKER, BulletRow, FactRow, Fault, HeadingRow, Outline, outline
from memtend.core.text import Source

INVARIANTS = "Architectural Invariants"
# Sections that count as such even as the level-one heading that opens a file.
_NEVER_A_TITLE = (INVARIANTS, "Project State")


class Section(NamedTuple):
    """A heading with what stands under it, sub-sections included. `body` is where the heading ends."""

    title: str
    level: int
    line: int
    start: int
    body: int
    end: int
    parents: tuple[str, ...]

    def is_titled(self, title: str) -> bool:
        return _titled(self.title, title)


class Block:
    """Whole lines of a file, `start` to `end`, that begin with a bullet."""

    file: "FactFile"
    start: int
    end: int
    line: int
    checkbox: str  # "open", "closed", or "" when it is no thread

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def is_thread(self) -> bool:
        return bool(self.checkbox)

    @property
    def is_open(self) -> bool:
        return self.checkbox == "open"

    @property
    def is_closed(self) -> bool:
        return self.checkbox == "closed"

    @cached_property
    def headings(self) -> tuple[str, ...]:
        """The titles above it, outermost first, without the file's own."""
        section = self.file.section_at(self.start)
        return (*section.parents, section.title) if section else ()

    @property
    def section(self) -> str:
        headings = self.headings
        return headings[0] if headings else ""

    def is_under(self, title: str) -> bool:
        return _any_titled(self.headings, title)

    @property
    def text(self) -> str:
        """The wording: no marker, checkbox, footer or indent."""
        raise NotImplementedError

    def opening(self, length: int) -> str:
        """Its first characters as they stand in the file, which is far quicker to get than `text`."""
        return self.file.source.text[self.start : min(self.end, self.start + length)]

    def headline(self, limit: int = 90) -> str:
        return wording.headline(self.text, limit)

    def _markup(self, holes: list[Span], margin: int | None = None) -> str:
        block = self._without(holes)
        if self.is_thread:
            block = THREAD_MARKER().sub(lambda marker: marker[0].replace("\\", ""), block, count=1)
        return wording.markup(block, margin)

    def _without(self, spans: list[Span]) -> str:
        parts, done = [], self.start
        for start, end in sorted(spans):
            parts.append(self.file.source.text[done:start])
            done = max(done, end)
        return "".join([*parts, self.file.source.text[done : self.end]])


class Bullet(Block):
    """A top-level list item with no footer: prose that never decays."""

    def __init__(self, file: "FactFile", row: BulletRow) -> None:
        self.file = file
        self.start, self.end = row.start, row.end
        self.line = row.line
        self.checkbox = row.checkbox

    @cached_property
    def text(self) -> str:
        facts = self.file.facts
        first = bisect_right(facts, self.start, key=lambda fact: fact.footer_start)
        last = bisect_right(facts, self.end, key=lambda fact: fact.footer_start)
        return escapes.removed(self._markup([fact.span for fact in facts[first:last]]))


class Fact(Block):
    """One occurrence of an id. `holes` are the spans of facts nested in it, which are not part of it."""

    def __init__(self, file: "FactFile", row: FactRow) -> None:
        self.file = file
        self.fields = row.fields
        self.id = row.fields["id"]
        self.start, self.end = row.start, row.end
        self.line = row.line
        self.checkbox = row.checkbox
        self.has_bullet = row.has_bullet
        self.holes: list[Span] = [(start, end) for start, end in row.holes]
        self.footer_start, self.footer_end = row.footer_start, row.footer_end
        self.footer_line, self.footer_column = row.footer_line, row.footer_column

    @property
    def footer_span(self) -> Span:
        return self.footer_start, self.footer_end

    @property
    def tier(self) -> str:
        """The stored label; `decay` computes the true one."""
        return self.fields.get("tier", "")

    @property
    def created(self) -> str:
        return self.fields.get("created", "")

    @property
    def origin(self) -> str:
        """The name of the log that created it, or ""."""
        return layout.stem(self.fields.get("origin", "").strip("`").partition(" ")[0])

    @property
    def supersedes(self) -> list[str]:
        return footer.items(self.fields, "supersedes")

    @property
    def superseded_by(self) -> list[str]:
        return footer.items(self.fields, "superseded-by")

    @property
    def scope(self) -> list[str]:
        """Globs of the files that it is about, beyond those that it cites."""
        return footer.items(self.fields, "scope")

    @property
    def is_rule(self) -> bool:
        return any(footer.items(self.fields, key) for key in footer.FORBIDDING if key in self.fields)

    @property
    def is_archived(self) -> bool:
        return self.file.path.startswith(layout.ARCHIVE)

    @cached_property
    def is_invariant(self) -> bool:
        return not self.is_archived and self.is_under(INVARIANTS)

    @property
    def is_core(self) -> bool:
        """Whether it was pinned, or stands among the invariants."""
        return self.tier == "core" or self.is_invariant

    @property
    def footer(self) -> str:
        return self.file.source.text[self.footer_start : self.footer_end]

    @property
    def block(self) -> str:
        """Its own lines as they stand, footer included, ending in a newline."""
        return self._without(self.holes).removesuffix("\n") + "\n"

    @cached_property
    def text(self) -> str:
        if self.path == layout.VISION:
            return self.markup
        text = escapes.removed(self.markup)
        return wording.with_entries_apart(text, self.created) if self.is_thread else text

    @property
    def markup(self) -> str:
        """The `text` as it is stored, with its escapes."""
        source = self.file.source
        start, end = self.footer_span
        if self.path == layout.VISION:
            return (source.text[:start] + source.text[end:]).strip()
        before = source.text[source.line_start(start) : start]
        margin = None
        is_alone_on_its_line = not before.strip(" \t>") and source.text[end : end + 1] in ("\n", "")
        if is_alone_on_its_line:
            start, end = source.line_start(start), end + 1
            margin = None if before.strip(" ") else len(before)
        return self._markup([*self.holes, (start, end)], margin)


class FactFile:
    """Continuity, a thread file, an archive file or the vision. The text is fetched only if it is needed."""

    def __init__(self, path: str, parsed: Outline, load: Callable[[], Source]) -> None:
        self.path = path
        self._outline = parsed
        self._load = load
        self.facts = [Fact(self, FactRow(*row)) for row in parsed.facts]
        self.faults = [Fault(*row) for row in parsed.faults]

    @classmethod
    def parse(cls, path: str, source: Source) -> "FactFile":
        return cls(path, outline(source), lambda: source)

    @cached_property
    def source(self) -> Source:
        return self._load()

    @cached_property
    def bullets(self) -> list[Bullet]:
        return [Bullet(self, BulletRow(*row)) for row in self._outline.bullets]

    @cached_property
    def sections(self) -> list[Section]:
        """Every heading but a level-one title that opens the file."""
        headings = [HeadingRow(*row) for row in self._outline.headings]
        if headings and _is_file_title(headings[0]):
            headings = headings[1:]
        sections: list[Section] = []
        above: list[int] = []
        for start, body, level, title, line in headings:
            while above and sections[above[-1]].level >= level:
                closed = above.pop()
                sections[closed] = sections[closed]._replace(end=start)
            parents = tuple(sections[position].title for position in above)
            above.append(len(sections))
            sections.append(Section(title, level, line, start, body, self._outline.length, parents))
        return sections

    def section(self, title: str) -> Section | None:
        return next((section for section in self.sections if section.is_titled(title)), None)

    def section_at(self, offset: int) -> Section | None:
        position = bisect_right(self.sections, offset, key=lambda section: section.start)
        return self.sections[position - 1] if position else None


def _is_file_title(first: HeadingRow) -> bool:
    return first.level == 1 and not any(_titled(first.title, section) for section in _NEVER_A_TITLE)


@lru_cache(maxsize=4096)  # every fact asks about the same few headings
def _any_titled(headings: tuple[str, ...], title: str) -> bool:
    return any(_titled(heading, title) for heading in headings)


@lru_cache(maxsize=4096)
def _titled(heading: str, title: str) -> bool:
    """Whether the heading opens with the words of the title."""
    return _title_words(heading).startswith(_title_words(title))


def _title_words(title: str) -> str:
    return markdown.plain_title(title).replace(" and ", " ") + " "
