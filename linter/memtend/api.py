"""The Python API. Each method does what the command of that name does, and returns what its `--json` prints."""

import os
from collections.abc import Sequence
from typing import Any, TypedDict, Unpack, cast

from memtend.checks import verification
from memtend.learn import pending
from memtend.lint import engine, run
from memtend.recall import serve, show, waiting
from memtend.report import listing, status
from memtend.setup.embed import embed
from memtend.store.root import find_root
from memtend.store.workspace import Workspace
from memtend.write import approval, checks, facts, finish_log, mend, review, threads
from memtend.write.confirm import confirm
from memtend.write.distinct import mark_distinct
from memtend.write.reach import Reach
from memtend.write.writer import Plan, Writer

Json = dict[str, Any]


class ReachOptions(TypedDict, total=False):
    """The files that a fact is about, and what it forbids. An empty list clears what the fact had."""

    scope: Sequence[str]
    forbid_command: Sequence[str]
    forbid_text: Sequence[str]
    forbid_edit: Sequence[str]


def open_memory(
    root: str | os.PathLike[str] | None = None, *, agent: str | None = None, dry_run: bool = False
) -> "ProjectMemory":
    """The memory in `root`, or the nearest one above the working directory. Writes are attributed to `agent`."""
    return ProjectMemory(Writer(find_root(None if root is None else os.fspath(root)), agent, dry_run))


class ProjectMemory:
    """Every call sees the files as they are then. Expected failures raise `MemtendError`."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self.root = writer.root

    def lint(self, *, select: Sequence[str] = (), ignore: Sequence[str] = ()) -> Json:
        with Workspace(self.root) as workspace:
            return run.lint_work_tree(workspace, engine.choose(_many(select), _many(ignore))).as_json()

    def status(self) -> Json:
        with Workspace(self.root) as workspace:
            return status.status(workspace)

    def show(self, id: str) -> Json:
        with Workspace(self.root) as workspace:
            return show.show(workspace, id)

    def brief(self, *, budget: int = serve.BUDGET, task: str = "") -> Json:
        with Workspace(self.root) as workspace:
            proposals = pending.waiting(workspace.root)
            return serve.brief(workspace, budget, task, self._writer.agent or "", proposals).as_json()

    def recall(
        self,
        query: str = "",
        *,
        kinds: Sequence[str] = (),
        limit: int = serve.RESULTS,
        path: str | os.PathLike[str] | None = None,
    ) -> Json:
        """`path` is `--for`. A relative one starts at the root."""
        with Workspace(self.root) as workspace:
            results = serve.recall(workspace, query, _many(kinds), limit, None if path is None else os.fspath(path))
            return {"results": results, "warnings": serve.unsearched(workspace)}

    def embed(self, model: str | os.PathLike[str] | None = None, *, off: bool = False) -> Json:
        return embed(self.root, None if model is None else os.fspath(model), off, self._writer.dry_run).as_json()

    def threads(self, *, closed: bool = False) -> Json:
        with Workspace(self.root) as workspace:
            return {"threads": show.list_threads(workspace, closed)}

    def add(self, text: str, *, id: str | None = None, kind: str = "decision", **reach: Unpack[ReachOptions]) -> Json:
        return self._write(lambda draft: facts.add(draft, text, id, kind, _given(reach)))

    def supersede(
        self, old: str, text: str | None = None, *, id: str | None = None, **reach: Unpack[ReachOptions]
    ) -> Json:
        return self._write(lambda draft: facts.supersede(draft, old, text, id, _given(reach)))

    def distinct(self, first: str, second: str) -> Json:
        return self._write(lambda draft: mark_distinct(draft, first, second))

    def edit(self, id: str, text: str | None = None, **reach: Unpack[ReachOptions]) -> Json:
        return self._write(lambda draft: mend.edit(draft, id, text, _given(reach)))

    def pin(self, id: str) -> Json:
        return self._write(lambda draft: mend.pin(draft, id))

    def unpin(self, id: str) -> Json:
        return self._write(lambda draft: mend.unpin(draft, id))

    def approve(self, *ids: str) -> Json:
        """With no id, it lists what waits."""
        if ids:
            return self._write(lambda draft: approval.approve(draft, ids))
        with Workspace(self.root) as workspace:
            return {"waiting": waiting.waiting(workspace.memory)}

    def reject(self, id: str, *more: str, reason: str | None = None) -> Json:
        return self._write(lambda draft: approval.reject(draft, [id, *more], reason))

    def use(self, *ids: str | Sequence[str]) -> Json:
        used: list[str] = []
        for each in ids:
            used += _many(each)
        return self._write(lambda draft: facts.declare_use(draft, used))

    def open_thread(
        self, text: str, *, id: str | None = None, blueprint: bool = False, serves: str | None = None
    ) -> Json:
        return self._write(lambda draft: threads.open_thread(draft, text, id, blueprint, serves))

    def update_thread(self, id: str, text: str, *, blocked: bool = False) -> Json:
        return self._write(lambda draft: threads.update(draft, id, text, blocked))

    def close_thread(self, id: str, outcome: str, *, dropped: bool = False) -> Json:
        return self._write(lambda draft: threads.close(draft, id, outcome, dropped))

    def note(self, text: str, *, to: str | None = None) -> Json:
        return self._write(lambda draft: threads.note(draft, text, to))

    def log(self, summary: str, *, used: Sequence[str] = (), status: str | None = None) -> Json:
        return finish_log.finish_log(self._writer, summary, _many(used), status).as_json()

    def verify(self, *ids: str, record: bool = False) -> Json:
        written = self._write(lambda draft: checks.record_missing(draft, ids)) if record else {}
        with Workspace(self.root) as workspace:
            return written | verification.verify(workspace, ids)

    def confirm(self, *ids: str) -> Json:
        return self._write(lambda draft: confirm(draft, ids))

    def review(self, *, if_due: bool = False) -> Json:
        return review.review(self._writer, if_due).as_json()

    # Last, since below it `list` would name this method.
    def list(
        self, *, kind: str | None = None, tier: str | None = None, archived: bool = False, path: str | None = None
    ) -> Json:
        with Workspace(self.root) as workspace:
            return listing.list_facts(workspace, kind, tier, archived, path)

    def _write(self, plan: Plan) -> Json:
        return self._writer.write(plan).as_json()


def _given(options: ReachOptions) -> Reach:
    if unknown := options.keys() - ReachOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    return {name.replace("_", "-"): _many(values) for name, values in cast(Reach, options).items()}


def _many(names: Sequence[str]) -> Sequence[str]:
    """A string is a sequence of strings too, but nobody means its letters."""
    return [names] if isinstance(names, str) else names
