"""Importing the skills in vendors' folders. Each is copied whole and redacted, or not at all."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import nullcontext

from memtend.core import layout, skills
from memtend.core.errors import Unreadable
from memtend.core.statements import essence
from memtend.core.text import Source, Splice
from memtend.importer import ledger
from memtend.importer.items import DUPLICATE, NEW, SKILL, Document, Item, Outcome, Skip, label
from memtend.importer.ledger import Ledger
from memtend.secrets.injection import suspicious
from memtend.secrets.scanner import REDACTED, redact
from memtend.setup import adapters, adoption
from memtend.setup.changes import Changes
from memtend.setup.skills import Report, report
from memtend.store import files, transaction, walk
from memtend.write.writer import Writer


class _Redacting(Changes):
    """Reads each text file as if its secrets had been taken out. `found` has their lines and kinds."""

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self.found: dict[str, list[tuple[int, str]]] = {}

    def read(self, path: str) -> bytes | None:
        data = super().read(path)
        if not data or b"\0" in data:
            return data
        source = Source.decode(data)
        if not (secrets := redact(source.text, waivers=True)[1]):
            return data
        self.found[path] = [(source.line(each.start), each.kind) for each in secrets]
        return source.splice([Splice(each.start, each.end, REDACTED) for each in secrets])


def as_item(text: str) -> Item:
    """A skill is known by its instructions, since adopting it may rearrange its front matter."""
    text = redact(text)[0]
    _, body, _ = skills.front_matter(text)
    item = Item(SKILL, essence(text[body:]), 1, 1)
    return item._replace(key=ledger.fingerprint(item))


def verdict(root: str, held: Ledger, skill: Document, outcome: Outcome) -> str:
    """New, known or a duplicate; or "" for one that cannot be imported, with the reason in `outcome`."""
    found = held.judge(outcome.source, [as_item(skill.text)])[0].verdict
    if found != NEW:
        return found
    twin = layout.skill_path(posixpath.basename(posixpath.dirname(skill.name)))
    if skill.is_outside:
        outcome.skip(f"a skill outside the repository; copy its folder to {layout.SKILLS}/")
    elif os.path.lexists(os.path.join(root, twin)):
        if as_item(_text(os.path.join(root, twin))).key == as_item(skill.text).key:
            return DUPLICATE
        outcome.skip(f"{twin} exists and differs; merge the two by hand")
    else:
        outcome.set_aside += _suspicions(root, skill)
    return "" if outcome.skipped or outcome.set_aside else NEW


def adopt(writer: Writer, skill: Document) -> tuple[Report, list[str]]:
    """What was written, and the kinds of secret that were left out of it. Raises `MemtendError`."""
    with nullcontext() if writer.dry_run else transaction.locked(writer.root):
        copy = _Redacting(writer.root)
        adoption.adopt(copy, skill.name, keep=True)
        changes = Changes(writer.root)
        for path, data in copy.after.items():
            changes.put(path, data, path in copy.executable)
        changes.required = copy.required
        adapters.sync(changes)
        if not writer.dry_run:
            changes.commit()
            changes.say_skipped("memtend skills sync")
    kinds = []
    for path, found in copy.found.items():
        kinds += [kind for _, kind in found]
        place = Outcome(path).place(sorted({line for line, _ in found}))
        changes.todo.append(f"{place}: redacted in the copy under {layout.SKILLS}/; check that the skill still works")
    return report(changes, writer.dry_run), kinds


def _suspicions(root: str, skill: Document) -> Iterator[Skip]:
    """An agent reads a skill's other files too."""
    folder = os.path.join(root, posixpath.dirname(skill.name))
    for path, _ in walk.walk(folder, lambda _: True):
        source = Source(_text(os.path.join(folder, path)))
        if "\0" in source.text:
            continue
        for each in suspicious(source.text):
            line = source.line(each.start)
            yield Skip(line, each.reason) if path == "SKILL.md" else Skip(0, f"{each.reason}, in {label(path)}:{line}")


def _text(location: str) -> str:
    try:
        return Source.decode(files.read_regular(location)).text
    except Unreadable:
        return ""
