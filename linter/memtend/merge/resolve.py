"""Redoing conflicted memory files where no merge driver ran, or where one file was not enough to go on."""

from functools import cached_property, partial
from typing import Any

from memtend.core import layout, logs
from memtend.core.errors import Refusal
from memtend.core.facts import Fact, FactFile
from memtend.core.text import Source, count
from memtend.lint import post_merge
from memtend.merge import messages, resolutions, unmerged
from memtend.merge.conflicts import Index, Stages
from memtend.merge.files import merge, saved_like
from memtend.merge.settling import Settler
from memtend.merge.unmerged import Unmerged
from memtend.store import git
from memtend.store.workspace import Workspace
from memtend.write import edits, session_log
from memtend.write.draft import Draft
from memtend.write.writer import Receipt, Writer

_KEEP_OR_REMOVE = "to keep it: git add PATH; to let it go: git rm PATH"


def resolve(writer: Writer, keep_both: bool = False, force: bool = False) -> Receipt:
    git.require_repository(writer.root)
    receipt = writer.write_merge(lambda draft, workspace: _plan(draft, workspace, keep_both, force))
    # A log that was only merged is not one that this command wrote to.
    return receipt if receipt.result["opened"] else receipt._replace(log=None)


def _plan(draft: Draft, workspace: Workspace, keep_both: bool, force: bool) -> None:
    index = Index(workspace.objects)
    resolution = _Resolution(draft, index, keep_both)
    for found in unmerged.find(workspace, index, force):
        resolution.take(found)
    resolution.finish()


class _Resolution:
    def __init__(self, draft: Draft, index: Index, keep_both: bool) -> None:
        self._draft = draft
        self._index = index
        self._settler = Settler(self._archived, self._new_id, keep_both)
        self._taken = set(map(str.lower, draft.before.by_id))
        self._moved_logs: dict[str, str] = {}
        self._conflicts: list[dict[str, Any]] = []
        draft.result |= {"resolved": [], "left_alone": [], "opened": [], "conflicts": self._conflicts, "findings": []}

    def take(self, found: Unmerged | tuple[str, Refusal]) -> None:
        if not isinstance(found, Unmerged):
            self._leave(found[0], found[1].message, found[1].help)
            return
        path, stages, sides = found
        if path == layout.CONTINUITY or path.startswith((layout.THREADS, layout.ARCHIVE)):
            base, ours, theirs = ({fact.id for fact in _facts(path, data)} for data in stages)
            self._draft.expected |= dict.fromkeys(sorted((ours & theirs) | (ours | theirs) - base), path)
        if not sides:
            self._draft.result["left_alone"].append(path)
            self._draft.messages.append(f"left {path} as it is: it is settled already")
            return
        waiting = len(self._conflicts)
        try:
            self._redo(path, sides)
        except Refusal as error:
            self._leave(path, error.message, error.help)
        if len(self._conflicts) == waiting:
            self._draft.result["resolved"].append(path)
            self._draft.messages.append(f"{'merged' if self._draft.memory.has(path) else 'removed'} {path}")

    def _redo(self, path: str, sides: Stages) -> None:
        base, ours, theirs = (side or b"" for side in sides)
        if ours and theirs and layout.is_log(path) and self._part_logs(path, base, ours, theirs):
            return
        merged = merge(path, base, ours, theirs, settle=partial(self._settler.settle, path))
        if base and None in sides[1:]:
            if merged.clashes or (not path.startswith(layout.THREADS) and (ours or theirs) not in (base, b"")):
                self._put(path, ours or theirs)  # markers could not say that the whole file is in question
                self._leave(path, "was changed on one side and removed on the other", _KEEP_OR_REMOVE)
            else:
                self._put(path, merged.data if Source.decode(merged.data).text.strip() else None)
            return
        self._put(path, None if sides[1:] == (None, None) else merged.data)
        self._conflicts += [messages.as_json(path, clash) for clash in merged.clashes]

    def _put(self, path: str, data: bytes | None) -> None:
        """Git may have converted line endings on the way to the work tree, and the file keeps those."""
        if data and self._draft.before.has(path):
            model, new = self._draft.before.source(path), Source.decode(data)
            if model.newline != new.newline:
                data = (new.bom or model.bom).encode() + saved_like(model, new.text)
        self._draft.put(path, data)

    def _part_logs(self, path: str, base: bytes, ours: bytes, theirs: bytes) -> bool:
        """Two sessions that began in one second each keep their log. False if these are one session's."""
        draft = self._draft
        if base:
            # A rebase has already moved this log, and now brings the next commit that wrote to it.
            text = Source.decode(base).text
            later = [log.path for log in draft.before.logs if log.path > path and log.date >= layout.stem(path)[:10]]
            moved = next((each for each in later if draft.before.source(each).text == text), "")
            if not moved:
                return False
            self._put(moved, theirs)
        elif whole := next((one for one, other in ((ours, theirs), (theirs, ours)) if _extends(one, other)), None):
            self._put(path, whole)
            return True
        else:
            moved = resolutions.move_log(draft, path, theirs)
        self._put(path, ours)
        self._moved_logs[path] = moved
        draft.messages.append(f"two logs had one name: theirs is now {moved}")
        return True

    def _leave(self, path: str, message: str, help: str) -> None:
        place = {"path": path, "line": 1, "kind": "file", "fact": None}
        said = {
            "message": f"this file {message.removeprefix(f'{path} ')}",
            "ours": "",
            "theirs": "",
            "help": help.replace("PATH", path),
        }
        self._conflicts.append(place | said)

    def _archived(self, fact_id: str) -> str:
        copy = next((fact for fact in self._draft.memory.archived if fact.id == fact_id), None)
        copy = copy or self._once_archived.get(fact_id)
        return edits.portable(copy) if copy else ""

    @cached_property
    def _once_archived(self) -> dict[str, Fact]:
        """The archive as git holds it, which still has what an earlier run took out."""
        paths = [path for path in self._index.paths if layout.is_page(path, layout.ARCHIVE)]
        return {fact.id: fact for path in paths for data in self._index.contents(path) for fact in _facts(path, data)}

    def _new_id(self, fact_id: str) -> str:
        number = 2
        while f"{fact_id}-{number}".lower() in self._taken:
            number += 1
        self._taken.add(f"{fact_id}-{number}".lower())
        return f"{fact_id}-{number}"

    def finish(self) -> None:
        draft, settler = self._draft, self._settler
        resolutions.drop_archived_copies(draft, settler.revived)
        draft.messages += [f"kept {each} live: one side archived it, the other changed it" for each in settler.revived]
        for old, new in self._moved_logs.items():
            resolutions.follow_log(draft, old, new)
        for path, text in settler.new_threads.items():
            draft.create(path, text)
        opens_log = not session_log.is_open(draft)
        for fact_id, _, rivals in settler.contradictions:
            draft.result["opened"].append(thread := resolutions.open_contradiction(draft, fact_id, rivals))
            draft.messages.append(f"kept both sides of {fact_id}, and opened {thread} for a person")
        if settler.contradictions and opens_log:
            session_log.finish(draft, "Kept both sides of a merge clash, for a person to decide.")
        self._conclude()

    def _conclude(self) -> None:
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


def _facts(path: str, data: bytes | None) -> list[Fact]:
    return FactFile.parse(path, Source.decode(data or b"")).facts


def _extends(log: bytes, earlier: bytes) -> bool:
    """Whether a log says all that the other does, as when one branch was squashed and then went on."""
    whole, part = (set(Source.decode(data).text.split("\n")) for data in (log, earlier))
    return part - {logs.UNFINISHED, "(none)"} <= whole and (logs.UNFINISHED in part or logs.UNFINISHED not in whole)
