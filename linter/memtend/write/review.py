"""The review: fold fragments, recount, move what has faded or come back into use, and put the rest to a person."""

import textwrap
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import NamedTuple

from memtend.checks import drift
from memtend.checks.code import DiskCode
from memtend.core import layout, logs
from memtend.core.decay import INVARIANTS_THREAD, STALLED_THREAD, Decay
from memtend.core.state import Stamp
from memtend.core.text import count
from memtend.store import branches, history
from memtend.write import approval, archive, edits, facts, fold, ids, repairs, session_log, threads
from memtend.write.draft import Draft
from memtend.write.writer import Receipt, Writer

# Takes a timestamp and cited paths, and gives those that commits have touched since.
WorkedOn = Callable[[str, Collection[str]], history.Activity]

# A review counts and moves everything, so it must not work from a misread memory.
BLOCKING_RULES = ("conflict-marker", "footer", "policy", "duplicate-id", "both", "fragment")
OFF_DEFAULT = "a review rewrites files that every branch shares, so it runs only on the default branch"
_NAME_THE_DEFAULT = f"if this is that branch, say so with: git config {branches.SETTING} NAME"
MENDED_FIRST = ("duplicate-id", "both", "archive-index")


class Reprieve(NamedTuple):
    """`held_back` gives the touched paths of each fact. `in_doubt` are those that a shallow clone could not judge."""

    held_back: dict[str, list[str]]
    in_doubt: list[str]


def review(writer: Writer, if_due: bool = False) -> Receipt:
    worked_on = partial(history.worked_on, writer.root)
    return writer.write(lambda draft: plan(draft, worked_on, if_due), clean_of=BLOCKING_RULES)


def plan(draft: Draft, worked_on: WorkedOn, if_due: bool = False) -> None:
    decay = Decay(draft.memory)
    draft.result["drifted"] = []
    draft.result.update(
        reviewed=False, archived=[], reactivated=[], refreshed=[], held_back={}, opened=[], for_a_person=[]
    )
    draft.result.update(folded=0, stalled=[], skipped="")
    if draft.memory.is_off_default:
        draft.result["skipped"] = OFF_DEFAULT
        draft.messages += [f"nothing was written: {OFF_DEFAULT}", _NAME_THE_DEFAULT]
        return
    if if_due and not decay.review_due:
        draft.messages.append("no review is due")
        return
    # The review's own log makes every fact one log more idle, so it has to be there before anything is counted.
    has_new_logs = bool(decay.logs_since("last_review"))
    opens_log = has_new_logs and not session_log.is_open(draft)
    if opens_log:
        session_log.begin(draft)
    fold.fold(draft)
    approval.sweep(draft)
    _recount(draft)
    _archive_faded(draft, worked_on)
    if has_new_logs or draft.changes:
        _record(draft)
    else:
        draft.messages.append("nothing to do: no log follows the last review, and nothing moves")
    if opens_log:
        session_log.finish(draft, logs.ONLY_A_REVIEW)
    if questions := _questions(draft):
        draft.result["for_a_person"] = questions
        draft.messages += ["For a person:", *(f"  {question}" for question in questions)]


def _recount(draft: Draft) -> None:
    """Mend what would be miscounted, bring back what is in use, and refresh every footer."""
    for rule in MENDED_FIRST:
        repairs.FIXES[rule](draft)
    linked = edits.complete_links(draft)
    draft.result["reactivated"] = repairs.FIXES["over-archived"](draft)
    # Before the refresh, since opening or extending these threads is a use of them.
    _ask_about_invariants(draft)
    _ask_about_stalled(draft)
    redated = edits.mend_future_dates(draft)
    recounted = edits.refresh(draft)
    draft.result["refreshed"] = list(dict.fromkeys([*linked, *redated, *recounted]))


def _archive_faded(draft: Draft, worked_on: WorkedOn) -> None:
    decay = Decay(draft.memory)
    held_back, in_doubt = still_worked_on(decay, worked_on)
    if in_doubt:
        draft.warnings.append(
            f"this clone is shallow, so commits that it lacks could not hold back {', '.join(in_doubt)}; "
            "memtend reactivate ID brings one back, and git fetch --unshallow gets the history"
        )
    leaving = [fact for fact in decay.archivable if fact.id not in held_back]
    archive.put_away(draft, leaving, "by a review")
    draft.result.update(archived=[fact.id for fact in leaving], held_back=held_back)


def still_worked_on(decay: Decay, worked_on: WorkedOn) -> Reprieve:
    """The faded facts whose files are being worked on. They stay, since agents forget to declare uses."""
    memory = decay.memory
    current = set(memory.current)
    cited = {fact.id: paths for fact in decay.archivable if fact in current and (paths := memory.mentions(fact).paths)}
    if not cited:
        return Reprieve({}, [])
    window = memory.counted_logs[-1 - decay.policy.archive_window :]
    activity = worked_on(layout.log_time(window[0].name), set().union(*cited.values()))
    touched = {fact_id: [path for path in paths if path in activity.paths] for fact_id, paths in cited.items()}
    untouched = [fact_id for fact_id, paths in touched.items() if not paths]
    held_back = {fact_id: paths for fact_id, paths in touched.items() if paths}
    return Reprieve(held_back, untouched if activity.is_partial else [])


def _record(draft: Draft) -> None:
    """Stamp the review, and tell the user and the open log what it did."""
    draft.result["reviewed"] = True
    edits.set_state(draft, "last_review", _stamp(draft))
    tally, moves = _tally(draft), _moves(draft)
    draft.messages += [f"reviewed: {tally}", *moves]
    if session_log.is_open(draft):
        bullets = "\n".join(f"- {line}" for line in (f"Tally: {tally}", *moves))
        session_log.narrate(draft, f"## {logs.REVIEW} ({_stamp(draft)})\n\n{bullets}")


def _stamp(draft: Draft) -> str:
    counted = draft.memory.counted_logs
    return Stamp(draft.today, counted[-1].name if counted else "").render()


def _ask_about_invariants(draft: Draft) -> None:
    decay = Decay(draft.memory)
    if decay.invariants_due:
        request = "Re-verify the invariants: a person confirms that each still holds, or supersedes it."
        _open_thread(draft, INVARIANTS_THREAD, f"{request}\n\n{_listing([fact.id for fact in decay.core])}")
        edits.set_state(draft, "last_invariant_check", _stamp(draft))


def _ask_about_stalled(draft: Draft) -> None:
    decay = Decay(draft.memory)
    unlisted = [thread.id for thread in decay.stalled if thread.id not in decay.listed_as_stalled]
    if not unlisted:
        return
    if thread := decay.upkeep_thread(STALLED_THREAD):
        threads.extend(draft, thread.id, _listing(unlisted))
        if session_log.is_open(draft):
            session_log.declare(draft, session_log.REFERENCED, [thread.id])
    else:
        request = "Close stalled threads: a person closes each of these, or reaffirms it with `memtend use ID`."
        _open_thread(draft, STALLED_THREAD, f"{request}\n\n{_listing(unlisted)}")


def _open_thread(draft: Draft, kind: str, text: str) -> None:
    thread_id = ids.numbered(draft.memory, f"{kind}-{draft.today.replace('-', '')}")
    facts.create(draft, thread_id, text, None, logged=session_log.is_open(draft))
    draft.result["opened"].append(thread_id)


def _listing(fact_ids: Sequence[str]) -> str:
    line = ", ".join(f"`{fact_id}`" for fact_id in fact_ids)
    return textwrap.fill(line, 110, break_long_words=False, break_on_hyphens=False)


def _tally(draft: Draft) -> str:
    result = draft.result
    moved = f"{len(result['archived'])} archived, {len(result['reactivated'])} brought back"
    if result["folded"]:
        moved = f"{count(result['folded'], 'fragment')} folded, {moved}"
    return f"{moved}, {count(len(result['refreshed']), 'footer')} refreshed; {len(draft.memory.live)} live"


def _moves(draft: Draft) -> list[str]:
    labels = {"archived": "Archived", "reactivated": "Brought back", "held_back": logs.HELD_BACK, "opened": "Opened"}
    return [f"{label}: {', '.join(draft.result[key])}" for key, label in labels.items() if draft.result[key]]


def _about_drift(draft: Draft) -> list[str]:
    """Only a person or an agent can tell whether the fact or the code is wrong, so none is retired here."""
    drifted = drift.failures(draft.memory.current, DiskCode(draft.root)) if draft.root else {}
    draft.result["drifted"] = list(drifted)
    return [
        f"{fact_id} no longer fits the code: {failures[0].message}. "
        f"If it still holds: memtend confirm {fact_id}. If not: memtend supersede {fact_id} 'TEXT'"
        for fact_id, failures in drifted.items()
    ]


def _questions(draft: Draft) -> list[str]:
    decay = Decay(draft.memory)
    questions = [
        f"{fact_id} has faded, but recent commits touched {', '.join(paths)}. "
        f"If it still holds: memtend use {fact_id}. If not: memtend archive {fact_id}"
        for fact_id, paths in draft.result["held_back"].items()
    ]
    questions += _about_drift(draft)
    if ahead := draft.memory.future_logs:
        questions.append(f"rename {ahead[-1].path}: it is dated in the future, so it is not counted")
    if thread := decay.upkeep_thread(INVARIANTS_THREAD):
        questions.append(f"reconfirm the core facts and the vision: memtend show {thread.id}")
    draft.result["stalled"] = [thread.id for thread in decay.stalled]
    if decay.stalled and (thread := decay.upkeep_thread(STALLED_THREAD)):
        questions.append(f"close or reaffirm {count(len(decay.stalled), 'stalled thread')}: memtend show {thread.id}")
    questions += [f"{fact.id} is used often enough to be made core" for fact in decay.core_candidates]
    questions += [
        f"condense, or raise {key} in {layout.POLICY}: memory stands at {size} against {limit}"
        for key, size, limit in decay.excesses
    ]
    return questions
