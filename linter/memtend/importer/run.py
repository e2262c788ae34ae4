"""Running an import and reporting it: documents go to the memory, skills and preferences to their own places."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from memtend.core import layout
from memtend.core.errors import MemtendError
from memtend.core.statements import essence
from memtend.core.text import count, first_few
from memtend.importer import memories, planner, skills
from memtend.importer.items import (
    DUPLICATE,
    FACT,
    HISTORY,
    KNOWN,
    NEW,
    PERSONAL,
    RULE,
    SKILL,
    THREAD,
    Document,
    Outcome,
    Skip,
    label,
)
from memtend.importer.ledger import Ledger
from memtend.importer.sources import Gathered, gather
from memtend.store import personal, walk
from memtend.store.workspace import Workspace
from memtend.write.draft import Draft
from memtend.write.personal import add_personal
from memtend.write.writer import Receipt, Writer

# Each kind's noun in a message, and its key in JSON.
_KINDS = {
    RULE: ("rule", "rules"),
    FACT: ("fact", "facts"),
    THREAD: ("thread", "threads"),
    HISTORY: ("history item", "history"),
    SKILL: ("skill", "skills"),
    PERSONAL: ("personal preference", "preferences"),
}
# More files than this that gave only history share one line.
_MOST_LISTED = 20


def importable(root: str) -> list[str]:
    """The repository's files that hold something not yet imported. It need not have a memory yet."""
    gathered = gather(root)
    if not (gathered.documents or gathered.skills):
        return []
    with Workspace(root, cache=False) as workspace:
        held = Ledger(workspace.memory)
    names = []
    for document in gathered.documents:
        outcome = Outcome(document.name)
        if any(verdict == NEW for _, verdict in held.judge(outcome.source, planner.read(document, outcome))):
            names.append(document.name)
    for skill in gathered.skills:
        if skills.verdict(root, held, skill, Outcome(skill.name)) == NEW:
            names.append(skill.name)
    return names


def run(writer: Writer, names: Sequence[str] = (), form: str | None = None) -> Receipt:
    """Import the named files and folders, or all that the repository holds. `form` is one of those in `sources`."""
    root = writer.root
    gathered = gather(root, names, form)
    others = [memories.Other(root, folder) for folder in dict.fromkeys(gathered.memories)]
    for other in others:
        gathered.documents.update(other.documents())
    outcomes: list[Outcome] = []

    def dated(document: Document) -> str:
        return walk.last_changed(root, gathered.documents[document])

    def plan(draft: Draft) -> None:
        outcomes.extend(planner.plan(draft, Ledger(draft.memory), list(gathered.documents), dated, others))

    receipt = writer.write(plan)
    skill_outcomes = {skill: Outcome(skill.name) for skill in gathered.skills}
    if skill_outcomes:
        receipt = _adopt_skills(writer, skill_outcomes, receipt)
    for outcome in outcomes:
        receipt = _keep_personal(writer, outcome, receipt)
    return _reported(receipt, [*outcomes, *skill_outcomes.values(), *gathered.left], gathered)


def _adopt_skills(writer: Writer, outcomes: Mapping[Document, Outcome], receipt: Receipt) -> Receipt:
    """Each skill is a write of its own, so the ledger learns of them afterwards."""
    with Workspace(writer.root) as workspace:
        held = Ledger(workspace.memory)
    for skill, outcome in outcomes.items():
        verdict = skills.verdict(writer.root, held, skill, outcome)
        outcome.verdicts[verdict] += 1
        if verdict == NEW:
            receipt = _adopt_skill(writer, skill, outcome, receipt)
        if verdict and not outcome.failures:
            held.sift(outcome.source, [skills.as_item(skill.text)])

    def record(draft: Draft) -> None:
        latest = Ledger(draft.memory)
        latest.entries.update(held.entries)
        draft.put(layout.IMPORT_LEDGER, latest.render().encode())

    if not held.has_grown:
        return receipt
    done = writer.write(record)
    return _joined(receipt, done.changed, done.diff)


def _adopt_skill(writer: Writer, skill: Document, outcome: Outcome, receipt: Receipt) -> Receipt:
    try:
        done, redacted = skills.adopt(writer, skill)
    except MemtendError as error:
        outcome.fail(0, error.message, error.help)
        return receipt
    outcome.added[SKILL] += 1
    return _joined(receipt, done.changed, done.diff, redacted)._replace(warnings=[*receipt.warnings, *done.todo])


def _keep_personal(writer: Writer, outcome: Outcome, receipt: Receipt) -> Receipt:
    if not outcome.personal:
        return receipt
    try:
        held = {essence(bullet.text) for bullet in personal.read().bullets}
        for item in outcome.personal:
            if (words := essence(item.text)) in held:
                outcome.verdicts[KNOWN] += 1
                continue
            held.add(words)
            done = add_personal(item.text, writer.agent, writer.dry_run)
            receipt = _joined(receipt, done.changed, done.diff, item.redacted)
            outcome.added[PERSONAL] += 1
    except MemtendError as error:
        outcome.fail(0, error.message, error.help)
    note = f"personal preferences went to {personal.location()}, which applies to all your projects"
    if outcome.added[PERSONAL] and note not in receipt.messages:
        return receipt._replace(messages=[*receipt.messages, note])
    return receipt


def _joined(receipt: Receipt, changed: Sequence[str], diff: str, redacted: Sequence[str] = ()) -> Receipt:
    return receipt._replace(
        changed=list(dict.fromkeys([*receipt.changed, *changed])),
        redacted=[*receipt.redacted, *redacted],
        diff="\n".join(each for each in (receipt.diff, diff) if each),
    )


def _reported(receipt: Receipt, outcomes: Sequence[Outcome], gathered: Gathered) -> Receipt:
    messages = ["found nothing to import"]
    if outcomes:
        messages = [*_added_lines(outcomes), *_skipped_lines(outcomes), *_summary_lines(outcomes), *receipt.messages]
    warnings = [*_warnings(outcomes), *receipt.warnings, *_sharing_warning(outcomes, gathered)]
    return receipt._replace(messages=messages, warnings=warnings, result=_as_json(outcomes) | receipt.result)


def _added_lines(outcomes: Sequence[Outcome]) -> Iterator[str]:
    past = [each.source for each in outcomes if each.added.keys() == {HISTORY}]
    if len(past) > _MOST_LISTED:
        yield f"{first_few(past)}: history only"
        outcomes = [each for each in outcomes if each.added.keys() != {HISTORY}]
    for outcome in outcomes:
        parts = _counts(outcome.added)
        if merged := outcome.verdicts[DUPLICATE]:
            parts.append(f"{count(merged, 'duplicate')} merged")
        if parts:
            yield f"{outcome.source}: {', '.join(parts)}"


def _skipped_lines(outcomes: Sequence[Outcome]) -> Iterator[str]:
    for outcome in outcomes:
        reasons: dict[tuple[str, bool], list[int]] = {}
        for skip in sorted(outcome.skipped):
            reasons.setdefault((skip.reason, skip.is_record), []).append(skip.line)
        for (reason, is_record), lines in reasons.items():
            yield f"{'history only,' if is_record else 'skipped'} {outcome.place(lines)}: {reason}"


def _summary_lines(outcomes: Sequence[Outcome]) -> Iterator[str]:
    total = _total(outcomes)
    summary = f"imported {', '.join(_counts(total.added))}" if total.added else "nothing new to import"
    known = total.verdicts[KNOWN]
    yield f"{summary}; {count(known, 'item')} came in earlier" if known else summary
    if total.added[HISTORY]:
        yield f"Facts are marked decisions and scoped rules. History is in {layout.IMPORTED}, where recall finds it."
    if any(each.added[RULE] and not each.source.startswith(memories.OUTSIDE) for each in outcomes):
        yield f"The originals are unchanged. Read {layout.INSTRUCTIONS}, then trim them, or agents get each rule twice."


def _warnings(outcomes: Sequence[Outcome]) -> Iterator[str]:
    for outcome in outcomes:
        for skip in outcome.set_aside:
            place = outcome.place([skip.line])
            yield f"{place}: set aside, because it {skip.reason}; a person should remove or reword it"
        for failure in outcome.failures:
            yield f"{outcome.place([failure.line])}: not imported: {failure.reason}"


def _sharing_warning(outcomes: Sequence[Outcome], gathered: Gathered) -> Iterator[str]:
    unshared = {
        label(each.name) for each in gathered.documents if each.is_outside or gathered.ignored.covers(each.name)
    }
    exposed = [each.source for each in outcomes if each.source in unshared and each.added.keys() - {PERSONAL}]
    if exposed:
        wholes = (name.partition("/")[0] if name.startswith(memories.OUTSIDE) else name for name in exposed)
        names = first_few(list(dict.fromkeys(wholes)))
        yield f"git does not share {names}, but will share what was imported: read the diff before you commit"


def _as_json(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    sources, skipped, set_aside, failed = [], [], [], []
    for each in outcomes:
        sources.append({"source": each.source, **_tally(each), "ids": each.ids, "pages": each.pages})
        skipped += _skips_as_json(each.source, each.skipped)
        set_aside += _skips_as_json(each.source, each.set_aside)
        failed += _skips_as_json(each.source, each.failures)
    summary = _tally(_total(outcomes))
    return {"summary": summary, "sources": sources, "skipped": skipped, "set_aside": set_aside, "failed": failed}


def _skips_as_json(source: str, skips: Sequence[Skip]) -> list[dict[str, Any]]:
    return [{"source": source, "line": skip.line or None, "reason": skip.reason} for skip in sorted(skips)]


def _tally(outcome: Outcome) -> dict[str, int]:
    kinds = {key: outcome.added[kind] for kind, (_, key) in _KINDS.items()}
    return {**kinds, "duplicates": outcome.verdicts[DUPLICATE], "known": outcome.verdicts[KNOWN]}


def _total(outcomes: Sequence[Outcome]) -> Outcome:
    total = Outcome("")
    for outcome in outcomes:
        total.added += outcome.added
        total.verdicts += outcome.verdicts
    return total


def _counts(added: Counter[str]) -> list[str]:
    return [count(added[kind], noun) for kind, (noun, _) in _KINDS.items() if added[kind]]
