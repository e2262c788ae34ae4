"""One fragment: headings that say what happens, each above the fact or state line that it happens to.

    ## Add to Key Decisions        a new fact or thread
    ## Was in Key Decisions        what the branch saw...
    ## Now in the archive          ...and what it made of it

A heading may also name a page that an import writes, such as memory/instructions.md. Below it is then any text.
memtend writes what follows a heading as a quotation, so that git never takes a folded thread for a renamed fragment.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtend.core import footer, layout, markdown, placement, state
from memtend.core.facts import Fact, FactFile
from memtend.core.text import Source, pattern

THREADS = "Open Threads"
_ARCHIVE = "the archive"
_HEADING = pattern(r"^## ++(.*)", re.MULTILINE)
_ACTION = pattern(r"(add|was|now)(?: +(?:to|in) +(.+))?", re.IGNORECASE)
_IN_ARCHIVE = pattern(rf"{_ARCHIVE}(?:, from (.+))?", re.IGNORECASE)
_QUOTE_MARK = pattern(r"^> ?", re.MULTILINE)
_HISTORY_PAGE = pattern(rf"{layout.IMPORTED}[a-z0-9][a-z0-9-]{{0,200}}\.md")
_HEADINGS = '"## Add to SECTION", or "## Was" and then "## Now"'


class Malformed(Exception):
    def __init__(self, line: int, message: str, help: str) -> None:
        super().__init__(message)
        self.line, self.message, self.help = line, message, help


class Version(NamedTuple):
    """A fact at one moment, parsed by itself. `section` is where it stands, or stood before it was archived."""

    fact: Fact
    section: str = ""
    is_archived: bool = False

    @classmethod
    def of(cls, fact: Fact) -> "Version":
        section = THREADS if fact.is_thread else placement.own_section(fact)
        return cls(parse_block(placement.portable(fact)), section, fact.is_archived)

    @property
    def block(self) -> str:
        return self.fact.file.source.text


class FactChange(NamedTuple):
    """`was` is None for a new fact. `line` is where `now` stands in the fragment."""

    was: Version | None
    now: Version
    line: int = 0


class StateChange(NamedTuple):
    """The values are as they are stored, with their escapes."""

    key: str
    was: str
    now: str
    line: int = 0


class PageChange(NamedTuple):
    """Whole lines of a page. With no `was`, `now` goes at its end."""

    path: str
    was: str
    now: str
    line: int = 0


Change = FactChange | StateChange | PageChange


class _Part(NamedTuple):
    """A heading, and the unquoted text below it, which starts on the heading's own line."""

    action: str
    where: str
    line: int
    text: str


def is_import_page(path: str) -> bool:
    """Whether a fragment may change this file as text."""
    return path in (layout.INSTRUCTIONS, layout.IMPORT_LEDGER) or _HISTORY_PAGE().fullmatch(path) is not None


def parse_block(block: str) -> Fact:
    return FactFile.parse(layout.CONTINUITY, Source(block)).facts[0]


def render(agent: str, changes: Sequence[Change]) -> str:
    parts = [f"# Memory change by {agent}\n"]
    for change in changes:
        sides = {"Was in": change.was, "Now in": change.now} if change.was else {"Add to": change.now}
        for action, side in sides.items():
            if isinstance(side, Version):
                parts.append(_quoted(_title(action, side), side.block))
            elif isinstance(change, StateChange):
                parts.append(_quoted(f"{action} {state.SECTION}", f"- **{change.key}:** {side}\n"))
            elif isinstance(change, PageChange):
                parts.append(_quoted(f"{action} {change.path}", side))
    return "\n".join(parts)


def parse(source: Source) -> list[Change]:
    """Raises `Malformed`, so that a fragment is applied whole or not at all."""
    changes: list[Change] = []
    parts = _parts(source)
    for part in parts:
        if part.action == "add":
            changes += _changes(None, part)
        elif part.action == "was" and (now := next(parts, None)) and now.action == "now":
            changes += _changes(part, now._replace(where=now.where or part.where))
        else:
            raise Malformed(part.line, 'has a "Was" or a "Now" without the other', f"write {_HEADINGS}")
    if not changes:
        raise Malformed(1, "changes nothing", f"write {_HEADINGS}, each above a fact; or delete the file")
    return changes


def _title(action: str, version: Version) -> str:
    if version.is_archived:
        return f"{action} {_ARCHIVE}, from {version.section}" if version.section else f"{action} {_ARCHIVE}"
    return f"{action} {version.section}" if version.section else action.partition(" ")[0]


def _quoted(title: str, block: str) -> str:
    lines = "".join(f"> {line}\n" if line else ">\n" for line in block.removesuffix("\n").split("\n"))
    return f"## {title}\n\n{lines}"


def _parts(source: Source) -> Iterator[_Part]:
    text = source.text
    headings = list(_HEADING().finditer(markdown.blanked(text, markdown.fences(text))))
    if stray := next(footer.find(text[: headings[0].start()] if headings else text), None):
        raise Malformed(source.line(stray.start), "has a fact under no heading", f"put {_HEADINGS} above it")
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        line = source.line(heading.start())
        if not (action := _ACTION().fullmatch(heading[1].rstrip(" \t"))):
            raise Malformed(line, "has a heading that names no change", f"write {_HEADINGS}")
        body = text[heading.end() : following.start() if following else len(text)]
        if body.lstrip().startswith(">"):
            body = _QUOTE_MARK().sub("", body)
        yield _Part(action[1].lower(), action[2] or "", line, body)


def _changes(was: _Part | None, now: _Part) -> Sequence[Change]:
    if now.where.startswith(layout.MEMORY_FOLDER):
        return [_page_change(was, now)]
    if now.where.lower() == state.SECTION.lower() and not any(footer.find(now.text)):
        old = {key: value for key, value, _ in _state_lines(was)} if was else {}
        return [StateChange(key, old.get(key, ""), value, line) for key, value, line in _state_lines(now)]
    versions = _versions(now)
    if was is None:
        return [FactChange(None, version, line) for version, line in versions]
    earlier = {version.fact.id: version for version, _ in _versions(was)}
    if earlier.keys() != {version.fact.id for version, _ in versions}:
        raise Malformed(now.line, 'has other ids under "Now" than under "Was"', "give the same fact under both")
    return [FactChange(earlier[version.fact.id], version, line) for version, line in versions]


def _page_change(was: _Part | None, now: _Part) -> PageChange:
    if not is_import_page(now.where):
        raise Malformed(now.line, "names a file that no fragment can change", "name a section, such as Key Decisions")
    old, new = (part.text.strip("\n") + "\n" if part else "" for part in (was, now))
    return PageChange(now.where, old, new, now.line)


def _state_lines(part: _Part) -> list[tuple[str, str, int]]:
    file = FactFile.parse(layout.CONTINUITY, Source(f"## {state.SECTION}{part.text}"))
    if not (entries := state.entries(file)):
        raise Malformed(part.line, "has no state line under this heading", "write one as - **status:** TEXT")
    return [(entry.key, state.as_stored(file, entry), part.line + entry.line - 1) for entry in entries]


def _versions(part: _Part) -> list[tuple[Version, int]]:
    """Each fact under a heading, with its line in the fragment."""
    block = part.text.strip("\n") + "\n"
    above = part.line + len(part.text) - len(part.text.lstrip("\n")) - 1
    file = FactFile.parse(layout.CONTINUITY, Source(block))
    for fault in file.faults:
        raise Malformed(above + fault.line, f"has a fact whose {fault.message}", f"write it as {footer.SHAPE}")
    if not file.facts or not all(fact.has_bullet for fact in file.facts):
        raise Malformed(part.line, "has no fact under this heading", f"write a bullet, and below it {footer.SHAPE}")
    for bullet in file.bullets:
        raise Malformed(above + bullet.line, "has a bullet with no footer", f"end it with {footer.SHAPE}")
    archived = _IN_ARCHIVE().fullmatch(part.where)
    section = (archived[1] or "") if archived else part.where
    if len(file.facts) == 1:
        return [(Version(file.facts[0], section, bool(archived)), above + file.facts[0].line)]
    return [(Version(Version.of(fact).fact, section, bool(archived)), above + fact.line) for fact in file.facts]
