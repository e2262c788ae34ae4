"""Importing the skills in vendors' folders. Each is copied to agent-skills/ whole, or not at all."""

import os
import posixpath
from collections.abc import Iterator

from memtend.errors import MemtendError, Unreadable
from memtend.model import layout, skills
from memtend.plan.imports import ledger
from memtend.plan.imports.items import SKILL, Document, Item, Skip
from memtend.plan.imports.ledger import Ledger
from memtend.plan.imports.outcome import Outcome
from memtend.plan.imports.vetting import label
from memtend.plan.intake import essence
from memtend.redaction.injection import suspicious
from memtend.store import discovery, files
from memtend.text import Source
from memtend.workspace.writing import Writer


def as_item(text: str) -> Item:
    """A skill is known by its instructions, since adopting it may rearrange its front matter."""
    item = Item(SKILL, essence(text[skills.front_matter(text)[1] :]), 1, 1)
    return item._replace(key=ledger.fingerprint(item))


def verdict(root: str, held: Ledger, skill: Document, result: Outcome) -> str:
    """New, known or a duplicate; or "" for one that cannot be imported, with the reason in `result`."""
    found = held.verdict(result.source, as_item(skill.text))
    if found != ledger.NEW:
        return found
    if skill.is_outside:
        result.skip(f"a skill outside the repository; copy its folder to {layout.SKILLS}/")
    elif os.path.lexists(os.path.join(root, twin := f"{layout.SKILLS}/{_name(skill)}/SKILL.md")):
        if as_item(_text(os.path.join(root, twin))).key == as_item(skill.text).key:
            return ledger.DUPLICATE
        result.skip(f"{twin} exists and differs; merge the two by hand")
    else:
        result.set_aside += _suspicions(root, skill)
    return "" if result.skipped or result.set_aside else ledger.NEW


def adopt(writer: Writer, skill: Document, result: Outcome) -> tuple[list[str], str, list[str]]:
    """The changed paths, the diff of a dry run, and what is left for a person."""
    from memtend.workspace.skills import adopt

    try:
        report = adopt(writer.root, skill.name, writer.dry_run, keep=True)
    except MemtendError as error:
        result.fail(0, error.message, error.help)
        return [], "", []
    result.added[SKILL] += 1
    return list(report.changed), report.diff, list(report.todo)


def _name(skill: Document) -> str:
    return posixpath.basename(posixpath.dirname(skill.name))


def _suspicions(root: str, skill: Document) -> Iterator[Skip]:
    """An agent reads a skill's other files too."""
    folder = os.path.join(root, posixpath.dirname(skill.name))
    for path, _ in discovery.walk(folder, lambda _: True):
        source = Source(_text(os.path.join(folder, path)))
        for each in () if "\0" in source.text else suspicious(source.text):
            line = source.line(each.start)
            yield Skip(line, each.reason) if path == "SKILL.md" else Skip(0, f"{each.reason}, in {label(path)}:{line}")


def _text(location: str) -> str:
    try:
        return Source.decode(files.read_regular(location)).text
    except Unreadable:
        return ""
