"""Redoing conflicted memory files where no merge driver ran, or where one file was not enough to go on."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property, partial
from typing import Any

from memtend.core import layout, logs
from memtend.core.errors import Refusal
from memtend.core.facts import Fact, FactFile
from memtend.core.memory import Memory
from memtend.core.text import Source, count
from memtend.lint import post_merge
from memtend.merge import messages, unmerged
from memtend.merge.files import merge, saved_like
from memtend.merge.settling import Settler
from memtend.merge.unmerged import Index, Refused, Stages, Unmerged
from memtend.store import git
from memtend.store.workspace import Workspace
from memtend.write import archive, edits, facts, ids, session_log
from memtend.write.draft import Draft
from memtend.write.writer import Receipt, Writer

# The most of a fact's id that goes into the id of the thread about its contradiction.
_LONGEST_STEM = 60


def resolve(writer: Writer, keep_both: bool = False, force: bool = False) -> Receipt:
    git.require_repository(writer.root)
    receipt = writer.write_merge(lambda draft, workspace: _plan(draft, workspace, keep_both, force))
    # A log that was only merged is not one that this command wrote to.
    return receipt if receipt.result["opened"] else receipt._replace(log=None)


def _plan(draft: Draft, workspace: Workspace, keep_both: bool, force: bool) -> None:
    index = Index(workspace.objects)
    resolution = _Resolution(draft, index, keep_both)
    for found in unmerged.find(workspace, index, force):
        if isinstance(found, Refused):
            resolution.leave_to_a_person(found.path, found.error)
        else:
            resolution.redo(found)
    resolution.follow_up()
    resolution.report()


class _Resolution:
    """Redoes conflicted files one by one in a draft, then does what that leaves to do in other files."""

    def __init__(self, draft: Draft, index: Index, keep_both: bool) -> None:
        self._draft = draft
        self._index = index
        self._settler = Settler(self._archived, self._new_id, keep_both)
        self._taken_ids = set(map(str.lower, draft.before.by_id))
        self._moved_logs: dict[str, str] = {}
        self._conflicts: list[dict[str, Any]] = []
        draft.result.update(resolved=[], left_alone=[], opened=[], conflicts=self._conflicts, findings=[])

    def redo(self, file: Unmerged) -> None:
        draft, path = self._draft, file.path
        for fact_id in _surviving_ids(path, file.stages):
            draft.expected[fact_id] = path
        if file.sides is None:
            draft.result["left_alone"].append(path)
            draft.messages.append(f"left {path} as it is: it is settled already")
            return
        earlier_conflicts = len(self._conflicts)
        try:
            if not self._separate_logs(path, file.sides):
                self._merge(path, file.sides)
        except Refusal as error:
            self.leave_to_a_person(path, error)
        if len(self._conflicts) == earlier_conflicts:
            draft.result["resolved"].append(path)
            draft.messages.append(f"merged {path}" if draft.memory.has(path) else f"removed {path}")

    def leave_to_a_person(self, path: str, error: Refusal) -> None:
        self._conflicts.append(
            {
                "path": path,
                "line": 1,
                "kind": "file",
                "fact": None,
                "message": f"this file {error.message.removeprefix(f'{path} ')}",
                "ours": "",
                "theirs": "",
                "help": error.help.replace("PATH", path),
            }
        )

    def follow_up(self) -> None:
        draft, settler = self._draft, self._settler
        # What their archived copies said has been merged into the live facts.
        edits.remove(draft, [fact for fact in draft.memory.archived if fact.id in settler.revived])
        archive.drop_from_index(draft, settler.revived)
        draft.messages += [f"kept {each} live: one side archived it, the other changed it" for each in settler.revived]
        for old, new in self._moved_logs.items():
            _move_origins(draft, old, new)
        for path, text in settler.new_threads.items():
            draft.create(path, text)
        opens_log = not session_log.is_open(draft)
        for contradiction in settler.contradictions:
            _open_contradiction(draft, contradiction.fact, contradiction.rivals)
        if settler.contradictions and opens_log:
            session_log.finish(draft, "Kept both sides of a merge clash, for a person to decide.")

    def report(self) -> None:
        draft = self._draft
        if self._conflicts:
            draft.messages += map(messages.describe, self._conflicts)
            draft.messages.append(f"{count(len(self._conflicts), 'conflict')} left for a person")
            return
        if not self._index.unmerged:
            draft.messages.append("no memory file is conflicted")
        outcome = post_merge.across_files(draft.memory)
        draft.result["findings"] = outcome.as_json()["findings"]
        draft.messages += post_merge.report(outcome.findings)
        if self._index.unmerged:
            draft.messages.append(f"Nothing was staged. Next: git add {layout.MEMORY}, and let git carry on")

    def _merge(self, path: str, sides: Stages) -> None:
        base, ours, theirs = (side or b"" for side in sides)
        merged = merge(path, base, ours, theirs, settle=partial(self._settler.settle, path))
        if base and None in (sides.ours, sides.theirs):
            self._settle_removal(path, base, ours or theirs, None if merged.clashes else merged.data)
            return
        is_gone = sides.ours is None and sides.theirs is None
        self._put(path, None if is_gone else merged.data)
        self._conflicts += [messages.as_json(path, clash) for clash in merged.clashes]

    def _settle_removal(self, path: str, base: bytes, kept: bytes, merged: bytes | None) -> None:
        """One side removed the file, and the other has `kept`. `merged` is None if the two clash."""
        was_edited = kept not in (base, b"")
        if merged is None or (was_edited and not path.startswith(layout.THREADS)):
            self._put(path, kept)  # markers could not say that the whole file is in question
            cure = "to keep it: git add PATH; to let it go: git rm PATH"
            self.leave_to_a_person(path, Refusal("was changed on one side and removed on the other", cure))
        else:
            self._put(path, merged if Source.decode(merged).text.strip() else None)

    def _separate_logs(self, path: str, sides: Stages) -> bool:
        """Two sessions that began in one second each keep their log. False if the file needs an ordinary merge."""
        base, ours, theirs = sides
        if not (ours and theirs and layout.is_log(path)):
            return False
        if base:
            # A rebase has already moved this log, and now brings the next commit that wrote to it.
            moved = _where_log_went(self._draft.before, path, base)
            if not moved:
                return False
            self._put(moved, theirs)
        elif whole := _fuller_log(ours, theirs):
            self._put(path, whole)
            return True
        else:
            moved = _free_log_path(self._draft, path)
            self._draft.put(moved, theirs)
        self._put(path, ours)
        self._moved_logs[path] = moved
        self._draft.messages.append(f"two logs had one name: theirs is now {moved}")
        return True

    def _put(self, path: str, data: bytes | None) -> None:
        """Git may have converted line endings on the way to the work tree, and the file keeps those."""
        if data and self._draft.before.has(path):
            model, new = self._draft.before.source(path), Source.decode(data)
            if model.newline != new.newline:
                data = (new.bom or model.bom).encode() + saved_like(model, new.text)
        self._draft.put(path, data)

    def _archived(self, fact_id: str) -> str:
        """A fact's block in the archive, or ""."""
        for fact in self._draft.memory.archived:
            if fact.id == fact_id:
                return edits.portable(fact)
        copy = self._once_archived.get(fact_id)
        return edits.portable(copy) if copy else ""

    @cached_property
    def _once_archived(self) -> dict[str, Fact]:
        """The archive as git holds it, which still has what an earlier run took out."""
        by_id: dict[str, Fact] = {}
        for path in self._index.paths:
            if layout.is_page(path, layout.ARCHIVE):
                for data in self._index.contents(path):
                    by_id.update(_facts_by_id(path, data))
        return by_id

    def _new_id(self, fact_id: str) -> str:
        number = 2
        while f"{fact_id}-{number}".lower() in self._taken_ids:
            number += 1
        self._taken_ids.add(f"{fact_id}-{number}".lower())
        return f"{fact_id}-{number}"


def _facts_by_id(path: str, data: bytes | None) -> dict[str, Fact]:
    return {fact.id: fact for fact in FactFile.parse(path, Source.decode(data or b"")).facts}


def _surviving_ids(path: str, stages: Stages) -> list[str]:
    """The facts that a merge of this file must keep: those that both sides have, and those that one side added."""
    if path != layout.CONTINUITY and not path.startswith((layout.THREADS, layout.ARCHIVE)):
        return []
    base, ours, theirs = (set(_facts_by_id(path, data)) for data in stages)
    return sorted((ours & theirs) | ((ours | theirs) - base))


def _where_log_went(memory: Memory, path: str, data: bytes) -> str:
    """The path of a later log with just this content, or ""."""
    text = Source.decode(data).text
    for log in memory.logs:
        if log.path > path and log.date >= layout.stem(path)[:10] and memory.source(log.path).text == text:
            return log.path
    return ""


def _fuller_log(ours: bytes, theirs: bytes) -> bytes | None:
    """The version that says all that the other does, as when one branch was squashed and then went on."""
    if _extends(ours, theirs):
        return ours
    return theirs if _extends(theirs, ours) else None


def _extends(log: bytes, earlier: bytes) -> bool:
    whole = set(Source.decode(log).text.split("\n"))
    part = set(Source.decode(earlier).text.split("\n"))
    if logs.UNFINISHED in whole and logs.UNFINISHED not in part:
        return False
    return part - {logs.UNFINISHED, session_log.NO_REFERENCES} <= whole


def _free_log_path(draft: Draft, path: str) -> str:
    """The path of the same log, had it begun in the next free second."""
    name = layout.stem(path)
    suffix = re.sub(r"\A.{10}(?:-\d{6})?", "", name)  # what follows the date and the time
    try:
        moment = datetime.fromisoformat(layout.log_time(name))
    except ValueError:
        moment = draft.now
    target = path
    while target == path or draft.memory.has(target):
        moment += timedelta(seconds=1)
        target = layout.log_path(f"{moment:%Y-%m-%d-%H%M%S}{suffix}")
    return target


def _move_origins(draft: Draft, old: str, new: str) -> None:
    """Facts that only the moved log names came from it, and their `origin` moves too."""
    memory = draft.memory
    own = set(memory.log(new).names) - set(memory.log(old).names)
    born = [fact for fact in (*memory.live, *memory.archived) if fact.origin == layout.stem(old)]
    moved = [fact for fact in born if fact.id.lower() in own and fact.footer.endswith("-->")]
    edits.set_fields(draft, [(fact, {"origin": layout.stem(new)}) for fact in moved])


def _open_contradiction(draft: Draft, fact_id: str, rivals: Sequence[str]) -> None:
    """Ask a person to choose between two wordings of a fact, or between its successors."""
    names = " and ".join(f"`{each}`" for each in rivals)
    cure = "A person decides which holds, then runs `memtend supersede WRONG --id RIGHT`."
    if fact_id in rivals:
        problem = f"{names} are the wordings that two branches gave one fact."
    elif len(rivals) > 1:
        problem = f"two branches superseded `{fact_id}`, with {names}."
    else:
        problem = f"one branch marked `{fact_id}` as no longer true, and another superseded it with {names}."
        cure = "A person decides whether the successor holds, and supersedes it if not."
    thread_id = ids.numbered(draft.memory, f"contradiction-{fact_id.lower()[:_LONGEST_STEM].rstrip('.-')}")
    facts.create(draft, thread_id, f"Contradiction: {problem}\n{cure}", None)
    session_log.declare(draft, session_log.REFERENCED, [fact_id, *rivals])
    draft.result["opened"].append(thread_id)
    draft.messages.append(f"kept both sides of {fact_id}, and opened {thread_id} for a person")
