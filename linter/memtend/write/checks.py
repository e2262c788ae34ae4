"""Giving facts their checks, and keeping those in step with the code."""

import re
from collections.abc import Collection, Sequence

from memtend.checks import drift, items, recording, whereabouts
from memtend.checks.code import Code, DiskCode
from memtend.checks.drift import HOLDS, Failure
from memtend.checks.evidence import is_storable
from memtend.checks.items import DEFINES, PINS, SETS, Check
from memtend.core import footer
from memtend.core.facts import Fact
from memtend.core.text import Splice, count
from memtend.store import renames
from memtend.write import edits, gate
from memtend.write.draft import Draft


def record(draft: Draft, fact_ids: Collection[str]) -> dict[str, list[Check]]:
    """Take the checks of these facts from their text. After a rewording, those typed by hand stay if they hold.

    Threads get none, since they tell of work that is about to change the code.
    """
    facts = [draft.memory.by_id[fact_id] for fact_id in fact_ids]
    facts = [fact for fact in facts if _takes_checks(fact)]
    if not (facts and draft.root):
        return {}
    code = DiskCode(draft.root)
    found = {}
    for fact, checks in zip(facts, recording.checks_for([fact.text for fact in facts], code), strict=True):
        found[fact] = _by_hand(draft, fact, code) + checks
    _store(draft, found)
    return {fact.id: checks for fact, checks in found.items() if checks}


def record_new(draft: Draft, fact_id: str) -> None:
    """`record` for the one fact that a command wrote, and tell the user."""
    checks = record(draft, [fact_id]).get(fact_id, [])
    draft.result["checks"] = [check.item for check in checks]
    if checks:
        draft.messages.append(f"checks: {', '.join(draft.result['checks'])}")


def record_missing(draft: Draft, fact_ids: Sequence[str] = ()) -> None:
    """The planner of `verify --record`."""
    facts = [draft.memory.find(fact_id) for fact_id in fact_ids] or draft.memory.current
    bare = [fact.id for fact in facts if not fact.fields.get(items.FIELD) and not draft.memory.is_ambiguous(fact.id)]
    recorded = record(draft, dict.fromkeys(bare))
    draft.result["recorded"] = {fact_id: [check.item for check in checks] for fact_id, checks in recorded.items()}
    draft.messages += [f"{fact_id}: {', '.join(listed)}" for fact_id, listed in draft.result["recorded"].items()]
    draft.messages.append(f"recorded checks for {count(len(recorded), 'fact')}")


def retake(draft: Draft, facts: Sequence[Fact]) -> dict[str, list[Check]]:
    """Fit the checks to today's code: a new value is taken, a move is followed, and what is gone is dropped."""
    code = DiskCode(draft.root)
    failed = drift.failing([check for fact in facts for check in items.checks_of(fact)], code)
    leads = whereabouts.leads(failed, code)
    fitted = {failure.check: _fitted(failure, leads.get(failure), code) for failure in failed}
    found = {}
    for fact, fresh in zip(facts, recording.checks_for([fact.text for fact in facts], code), strict=True):
        kept = [check for old in items.checks_of(fact) for check in fitted.get(old, [old])]
        found[fact] = _with_fresh(kept, fresh) if _takes_checks(fact) else kept
        _warn_of_failures(draft, fact, failed)
    _store(draft, found)
    return {fact.id: checks for fact, checks in found.items()}


def follow_renames(draft: Draft) -> list[str]:
    """Put the new name of each renamed file in the text and the checks of current facts. Returns their ids."""
    if not draft.root:
        return []
    memory = draft.memory
    paths = {fact.id: _paths(draft, fact) for fact in memory.current if not memory.is_ambiguous(fact.id)}
    moves = _moves(draft.root, set().union(*paths.values()))
    mended = _unguarded(draft, [fact_id for fact_id, cited in paths.items() if cited & moves.keys()])
    draft.named.update(mended)
    _rename_in_text(draft, {memory.by_id[fact_id]: paths[fact_id] for fact_id in mended}, moves)
    facts = [draft.memory.by_id[fact_id] for fact_id in mended]
    edits.set_fields(draft, [(fact, {items.FIELD: _moved(fact, moves)}) for fact in facts if items.checks_of(fact)])
    return mended


def _with_fresh(kept: list[Check], fresh: list[Check]) -> list[Check]:
    """A fresh check is added only for a name or path that no kept one watches."""
    watched = {check.name or check.path for check in kept}
    return kept + [check for check in fresh if (check.name or check.path) not in watched]


def _warn_of_failures(draft: Draft, fact: Fact, failed: list[Failure]) -> None:
    for failure in failed:
        if failure.check in items.checks_of(fact):
            cure = f"if its text says otherwise: memtend edit {fact.id} 'TEXT'"
            draft.warnings.append(f"{fact.id} is confirmed although {failure.message}; {cure}")


def _moves(root: str, paths: set[str]) -> dict[str, str]:
    """The new name of each of these paths that was renamed."""
    code = DiskCode(root)
    moves = renames.follow(root, {path for path in paths if not code.exists(path)}, code.exists)
    # A name that markdown or a footer would read as something else is left to a person.
    return {old: new for old, new in moves.items() if re.fullmatch(r"[\w./@+ \[\]()-]+", new)}


def _unguarded(draft: Draft, fact_ids: list[str]) -> list[str]:
    """Those that may change without approval. The others get a warning."""
    guarded = [fact_id for fact_id in fact_ids if gate.guards(draft, fact_id)]
    if guarded:
        draft.warnings.append(f"left for a person, or for memtend edit: a renamed file in {', '.join(guarded)}")
    return [fact_id for fact_id in fact_ids if fact_id not in guarded]


def _rename_in_text(draft: Draft, cited: dict[Fact, set[str]], moves: dict[str, str]) -> None:
    by_file: dict[str, list[Splice]] = {}
    for fact, paths in cited.items():
        own_moves = {path: moves[path] for path in paths & moves.keys()}
        by_file.setdefault(fact.path, []).extend(_rewordings(fact, own_moves))
    for path, splices in by_file.items():
        draft.splice(path, splices)


def _takes_checks(fact: Fact) -> bool:
    return not fact.is_thread and footer.is_closed(fact.footer) and fact.fields.get(items.FIELD) != items.NONE


def _by_hand(draft: Draft, fact: Fact, code: Code) -> list[Check]:
    """The checks that hold, and that the fact's earlier text does not account for."""
    earlier = draft.before.by_id.get(fact.id)
    if not (earlier and (checks := items.checks_of(fact))):
        return []
    derived = {(check.kind, check.name or check.path) for check in recording.checks_for([earlier.text], code)[0]}
    own = [check for check in checks if (check.kind, check.name or check.path) not in derived]
    return [check for check in own if drift.verdict(check, code) == HOLDS]


def _store(draft: Draft, checks: dict[Fact, list[Check]]) -> None:
    updates = [(fact, own) for fact, own in checks.items() if own != items.checks_of(fact) or items.malformed(fact)]
    edits.set_fields(draft, [(fact, {items.FIELD: items.field(own)}) for fact, own in updates])


def _fitted(failure: Failure, lead: whereabouts.Lead | None, code: Code) -> list[Check]:
    check = failure.check._replace(path=lead.path) if lead and lead.path else failure.check
    choices = [check]
    if check.kind == PINS:
        choices.append(check._replace(value=".".join(failure.value.split(".")[: check.value.count(".") + 1])))
    if check.kind == SETS:
        choices += [check._replace(value=value) for value in code.symbols(check.path).values(check.name)[:1]]
        choices.append(check._replace(kind=DEFINES, value=""))
    return [each for each in choices if is_storable(each) and drift.verdict(each, code) == HOLDS][:1]


def _paths(draft: Draft, fact: Fact) -> set[str]:
    return {*draft.memory.mentions(fact).paths, *(check.path for check in items.checks_of(fact))}


def _rewordings(fact: Fact, moves: dict[str, str]) -> list[Splice]:
    """A file that is cited by the end of its path gets as many parts of the new one."""
    names = {}
    for old, new in moves.items():
        parts = old.split("/")
        for length in range(1, len(parts)) if "." in parts[-1] else ():
            names["/".join(parts[-length:])] = "/".join(new.split("/")[-length:])
    names |= moves
    # A folder's bare name is also a word, so it counts only with its slash.
    spellings = [re.escape(old) + ("" if re.search(r"[./]|file$", old) else "(?=/)") for old in names]
    either = "|".join(sorted(spellings, key=len, reverse=True))
    citation = re.compile(rf"(?:(?<![\w./@-])|(?<=(?<![\w./])\./))(?:{either})(?![\w-]|\.\w)")
    others = [*fact.holes, fact.footer_span]
    found = citation.finditer(fact.file.source.text, fact.start, fact.end)
    own = [each for each in found if not any(start <= each.start() < end for start, end in others)]
    return [Splice(*each.span(), names[each[0]]) for each in own]


def _moved(fact: Fact, moves: dict[str, str]) -> str:
    listed = []
    for item in footer.items(fact.fields, items.FIELD):
        check = items.parse(item)
        listed.append(check._replace(path=moves[check.path]).item if check and check.path in moves else item)
    return footer.listed(listed)
