"""The import: documents go through the write path, skills to agent-skills/, preferences to the user's own file."""

import os
from collections.abc import Collection, Mapping, Sequence

from memtend.core.errors import MemtendError
from memtend.importer import ledger, outcome, planner, vetting
from memtend.importer import skills as vendor_skills
from memtend.importer.find import Gathered, gather
from memtend.importer.items import PERSONAL, SKILL, Document
from memtend.importer.ledger import Ledger
from memtend.importer.outcome import Outcome
from memtend.store import git, personal, walk
from memtend.store.workspace import Workspace
from memtend.write import personal as upkeep
from memtend.write.draft import Draft
from memtend.write.duplicates import essence
from memtend.write.writer import Receipt, Writer


def importable(root: str) -> list[str]:
    """The repository's files that hold something not yet imported. It need not have a memory yet."""
    gathered = gather(root)
    if not (gathered.documents or gathered.skills):
        return []
    with Workspace(root, cache=False) as workspace:
        held = Ledger(workspace.memory)
    names = [document.name for document in gathered.documents if planner.has_news(held, document)]
    verdicts = {each.name: vendor_skills.verdict(root, held, each, Outcome(each.name)) for each in gathered.skills}
    return [*names, *(name for name, verdict in verdicts.items() if verdict == ledger.NEW)]


def run(writer: Writer, names: Sequence[str] = (), form: str | None = None) -> Receipt:
    """Import the named files and folders, or all that the repository holds. `form` is one of those in `sources`."""
    root = writer.root
    gathered = gather(root, names, form)
    outcomes: list[Outcome] = []

    def dated(document: Document) -> str:
        return walk.last_changed(root, gathered.documents[document])

    def gone(paths: Collection[str]) -> list[str]:
        missing = sorted(path for path in paths if not os.path.lexists(os.path.join(root, path)))
        return git.once_tracked(root, "HEAD", missing) if missing else []

    def plan(draft: Draft) -> None:
        outcomes.extend(planner.plan(draft, Ledger(draft.memory), list(gathered.documents), dated, gone))

    receipt = writer.write(plan)
    skills = {skill: Outcome(skill.name) for skill in gathered.skills}
    if skills:
        receipt = _adopt_skills(writer, skills, receipt)
    for result in outcomes:
        receipt = _keep_personal(writer, result, receipt)
    return _reported(receipt, [*outcomes, *skills.values(), *gathered.left], gathered)


def _reported(receipt: Receipt, outcomes: Sequence[Outcome], gathered: Gathered) -> Receipt:
    unshared = {
        vetting.label(each.name) for each in gathered.documents if each.is_outside or gathered.ignored.covers(each.name)
    }
    exposed = [each.source for each in outcomes if each.source in unshared and each.added.keys() - {PERSONAL}]
    warnings = [*outcome.warnings(outcomes), *receipt.warnings]
    if exposed:
        names = ", ".join(exposed[:3]) + (f" and {len(exposed) - 3} more" if len(exposed) > 3 else "")
        warnings.append(
            f"git does not share {names}, but will share what was imported: read the diff before you commit"
        )
    messages = [*outcome.messages(outcomes), *receipt.messages] if outcomes else ["found nothing to import"]
    return receipt._replace(messages=messages, warnings=warnings, result=outcome.as_json(outcomes) | receipt.result)


def _joined(receipt: Receipt, changed: Sequence[str], diff: str, redacted: Sequence[str] = ()) -> Receipt:
    return receipt._replace(
        changed=list(dict.fromkeys([*receipt.changed, *changed])),
        redacted=[*receipt.redacted, *redacted],
        diff="\n".join(filter(None, [receipt.diff, diff])),
    )


def _adopt_skills(writer: Writer, skills: Mapping[Document, Outcome], receipt: Receipt) -> Receipt:
    """Adopting takes the lock itself, so the ledger learns of each skill afterwards."""
    with Workspace(writer.root) as workspace:
        held = Ledger(workspace.memory)
    for skill, result in skills.items():
        verdict = vendor_skills.verdict(writer.root, held, skill, result)
        result.verdicts[verdict] += 1
        if verdict == ledger.NEW:
            receipt = _adopt_skill(writer, skill, result, receipt)
        if verdict and not result.failures:
            held.sift(result.source, [vendor_skills.as_item(skill.text)])

    def record(draft: Draft) -> None:
        latest = Ledger(draft.memory)
        latest.entries |= held.entries
        draft.put(ledger.PATH, latest.render().encode())

    if not held.has_grown:
        return receipt
    done = writer.write(record)
    return _joined(receipt, done.changed, done.diff)


def _adopt_skill(writer: Writer, skill: Document, result: Outcome, receipt: Receipt) -> Receipt:
    try:
        done, redacted = vendor_skills.adopt(writer, skill)
    except MemtendError as error:
        result.fail(0, error.message, error.help)
        return receipt
    result.added[SKILL] += 1
    return _joined(receipt, done.changed, done.diff, redacted)._replace(warnings=[*receipt.warnings, *done.todo])


def _keep_personal(writer: Writer, result: Outcome, receipt: Receipt) -> Receipt:
    try:
        held = {essence(bullet.text) for bullet in personal.read().bullets} if result.personal else set()
        for item in result.personal:
            if (words := essence(item.text)) in held:
                result.verdicts[ledger.KNOWN] += 1
                continue
            held.add(words)
            done = upkeep.add_personal(item.text, writer.agent, writer.dry_run)
            receipt = _joined(receipt, done.changed, done.diff, item.redacted)
            result.added[PERSONAL] += 1
    except MemtendError as error:
        result.fail(0, error.message, error.help)
    note = f"personal preferences went to {personal.location()}, which applies to all your projects"
    return (
        receipt._replace(messages=[*receipt.messages, note])
        if result.added[PERSONAL] and note not in receipt.messages
        else receipt
    )
