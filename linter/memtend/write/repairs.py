"""Mending the findings that need no judgement, and redacting files in place."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from memtend.core import footer, layout, threads, wording
from memtend.core.decay import Decay
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.state import Entry, Stamp
from memtend.core.text import Splice
from memtend.write import archive, checks, edits, session_log
from memtend.write.draft import Draft
from memtend.write.writer import Receipt, Writer

# A review sees to these. Off the default branch only errors are mended, since a fix rewrites shared files.
_UPKEEP = ("over-archived", "archive-index", "stale-metadata")
# These mend what a fact says, not how it is stored, so like any edit they see fragments and may write one.
_REWORDING = ("stale-citation", "code-drift")


class _Copy(NamedTuple):
    """Two occurrences of one fact, of which the spare says nothing more."""

    kept: Fact
    spare: Fact


def fix(writer: Writer, rules: Collection[str]) -> Receipt:
    """Mend the findings of these lint rules, for those that have a fix."""
    receipt = writer.write(lambda draft: _fix(draft, set(rules).difference(_REWORDING)), in_place=True)
    if rewording := set(rules).intersection(_REWORDING):
        return _joined(receipt, writer.write(lambda draft: _fix(draft, rewording)))
    return receipt


def _joined(first: Receipt, second: Receipt) -> Receipt:
    return first._replace(
        log=second.log or first.log,
        changed=sorted({*first.changed, *second.changed}),
        redacted=first.redacted + second.redacted,
        messages=first.messages + second.messages,
        warnings=list(dict.fromkeys(first.warnings + second.warnings)),
        diff="\n".join(filter(None, (first.diff, second.diff))),
        result=first.result | second.result | {"fixed": first.result["fixed"] + second.result["fixed"]},
    )


def _fix(draft: Draft, rules: Collection[str]) -> None:
    draft.result["fixed"] = []
    if draft.memory.is_off_default:
        rules = set(rules).difference(_UPKEEP)
    for rule, mend in FIXES.items():
        if rule in rules and (mended := mend(draft)):
            draft.result["fixed"] += [{"rule": rule, "fact": name} for name in mended]
            session_log.mention(draft, f"fixed {rule}: {', '.join(mended)}")


def _is_copy(kept: Fact, other: Fact) -> bool:
    """Whether `other` says nothing more: it has the same wording, or is the thread before its later entries."""
    if kept.checkbox == other.checkbox and wording.same(kept.text, other.text):
        return True
    later = kept.text.removeprefix(f"{other.text}\n")
    return other.is_open and kept.is_thread and later != kept.text and threads.ENTRY.match(later) is not None


def _weight(fact: Fact) -> tuple[int, ...]:
    """The heaviest copy is kept: the one with more entries, then one that is marked, then one in its proper place."""
    return (
        len(threads.ENTRY.findall(fact.text)),
        fact.tier == "superseded",
        fact.tier == "core" or fact.is_invariant,
        not fact.is_archived,
        fact.path == layout.thread_path(fact.id),
    )


def _copies(facts: Iterable[Fact]) -> list[_Copy]:
    kept: dict[str, Fact] = {}
    copies = []
    for fact in sorted(facts, key=_weight, reverse=True):
        if fact.id not in kept:
            kept[fact.id] = fact
        elif _is_copy(kept[fact.id], fact):
            copies.append(_Copy(kept[fact.id], fact))
    return copies


def _drop_copies(draft: Draft, among: Callable[[Memory], Iterable[Fact]]) -> list[str]:
    """`among` picks the facts to compare. It is asked again after footers change, since that moves their offsets."""
    _carry_fields_over(draft, _copies(among(draft.memory)))
    spares = [copy.spare for copy in _copies(among(draft.memory))]
    draft.named.update(fact.id for fact in spares)
    edits.remove(draft, spares)
    return list(dict.fromkeys(fact.id for fact in spares))


def _carry_fields_over(draft: Draft, copies: Iterable[_Copy]) -> None:
    """Give each kept fact what only a spare copy's footer records, such as a link or a tier that a person set."""
    updates: dict[Fact, dict[str, str]] = {}
    for kept, spare in copies:
        fields = updates.setdefault(kept, {})
        fields.update(footer.carried_over(kept.fields | fields, spare.fields))
        if spare.tier in footer.DECIDED_TIERS and fields.get("tier", kept.tier) not in ("superseded", spare.tier):
            fields["tier"] = spare.tier
    edits.set_fields(draft, [(fact, fields) for fact, fields in updates.items() if fields])


def _live_copies(draft: Draft) -> list[str]:
    return _drop_copies(draft, lambda memory: memory.live)


def _live_and_archived(draft: Draft) -> list[str]:
    memory = draft.memory
    twice = {fact.id for fact in memory.live} & {fact.id for fact in memory.archived}
    mended = _drop_copies(draft, lambda now: [fact for fact in (*now.live, *now.archived) if fact.id in twice])
    archive.drop_from_index(draft, set(mended) - {fact.id for fact in draft.memory.archived})
    return mended


def _over_archived(draft: Draft) -> list[str]:
    ids = [fact.id for fact in Decay(draft.memory).revivable if not draft.memory.is_ambiguous(fact.id)]
    archive.bring_back(draft, ids)
    return ids


def _archive_index(draft: Draft) -> list[str]:
    mended = _drop_copies(draft, lambda memory: memory.archived)
    memory = draft.memory
    unlisted = {fact.id: fact for fact in reversed(memory.archived)}
    wrong = []
    for entry in memory.index:
        fact = unlisted.get(entry.id)
        if fact and entry.fits(fact.path):
            del unlisted[entry.id]
        elif entry.id in memory.by_id:
            wrong.append(entry)
    draft.splice(layout.INDEX, [Splice(entry.start, entry.end) for entry in wrong])
    missing = list(reversed(unlisted.values()))
    archive.add_to_index(draft, [archive.Listing(fact, archive.reason(memory, fact), fact.path) for fact in missing])
    return list(dict.fromkeys([*mended, *(entry.id for entry in wrong), *unlisted]))


def _thread_file_names(draft: Draft) -> list[str]:
    renamed = []
    for file in draft.memory.thread_files:
        if len(file.facts) == 1 and not draft.memory.has(path := layout.thread_path(file.facts[0].id)):
            draft.put(path, draft.memory.snapshot.read(file.path))
            draft.put(file.path, None)
            renamed.append(file.facts[0].id)
    return renamed


def _state_keys(draft: Draft) -> list[str]:
    """A repeat goes if it says the same, or is the earlier of two stamps."""
    file = draft.memory.continuity
    kept: dict[str, Entry] = {}
    repeats = []
    for entry in sorted(draft.memory.state, key=lambda entry: Stamp.parse(entry.value), reverse=True):
        first = kept.setdefault(entry.key, entry)
        if first is not entry and (entry.key.startswith("last_") or first.value == entry.value):
            repeats.append(entry)
    lines = [Splice(file.source.line_start(entry.start), file.source.line_end(entry.end)) for entry in repeats]
    draft.splice(file.path, lines)
    return [entry.key for entry in repeats]


def _tiers(draft: Draft) -> list[str]:
    linked = edits.complete_links(draft)
    decay = Decay(draft.memory)
    return linked + edits.refresh(draft, {fact.id for fact in draft.memory.live if decay.is_mislabelled(fact)})


# Each returns the names of what it mended. By rule, in an order in which none undoes an earlier one.
FIXES: dict[str, Callable[[Draft], list[str]]] = {
    "duplicate-id": _live_copies,
    "both": _live_and_archived,
    "thread-file": _thread_file_names,
    "duplicate-state-key": _state_keys,
    "over-archived": _over_archived,
    "archive-index": _archive_index,
    "stale-metadata": _tiers,
    "stale-citation": checks.follow_renames,
    "code-drift": checks.follow_renames,
}
