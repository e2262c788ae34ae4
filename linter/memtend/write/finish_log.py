"""Finishing a session's log, and pointing out what it may have left undeclared."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from memtend.core import layout
from memtend.core.decay import Decay
from memtend.core.facts import Fact
from memtend.core.statements import could_share, terms
from memtend.core.text import one_line
from memtend.store import git
from memtend.write import edits, facts, quoting, session_log
from memtend.write.draft import Draft
from memtend.write.writer import Receipt, Writer

# Takes the timestamp of the log before this one, or "", and gives the files changed since.
ChangedSince = Callable[[str], Sequence[str]]

_MOST_SUGGESTED = 5
# A path that more facts than this cite, such as a build file, singles none of them out.
_MOST_CITING = 3
_OPENING = 600
_ID_LIKE = r"\w+(?:[.-]\w+)+"


def finish_log(writer: Writer, summary: str, used: Sequence[str] = (), status: str | None = None) -> Receipt:
    changed_since = partial(_changed_since, writer.root)
    return writer.write(lambda draft: plan(draft, changed_since, summary, used, status))


def plan(
    draft: Draft, changed_since: ChangedSince, summary: str, used: Sequence[str] = (), status: str | None = None
) -> None:
    """An item of `used` may hold several ids, apart by commas or spaces."""
    summary = quoting.quoted(draft.admit(summary))
    facts.use(draft, " ".join(used).replace(",", " ").split())
    if status is not None:
        edits.set_state(draft, "status", quoting.item_text(one_line(draft.admit(status))))
    session_log.finish(draft, summary)
    draft.messages.append(f"finished {layout.log_path(draft.log)}")

    suggestions = _undeclared(draft, summary, changed_since)
    draft.result["suggestions"] = [{"id": fact_id, "why": why} for fact_id, why in suggestions.items()]
    if suggestions:
        draft.messages.append("These were not declared, and may have shaped the work:")
        draft.messages += [f"  {fact_id}: {why}" for fact_id, why in suggestions.items()]
        draft.messages.append(f"Declare those that did: memtend use --amend {' '.join(suggestions)}")
    due = Decay(draft.memory).review_due
    draft.result["review_due"] = bool(due)
    if due:
        draft.messages.append(f"A review is due: {due}. Run: memtend review")


def _changed_since(root: str, timestamp: str) -> list[str]:
    wait_for_uncommitted = git.start_status(root)
    committed = git.committed_paths(root, timestamp) if timestamp else []
    return [*committed, *wait_for_uncommitted()]


def _undeclared(draft: Draft, summary: str, changed_since: ChangedSince) -> dict[str, str]:
    """Ids with the reason for each. Facts that cite a changed file come first."""
    memory = draft.memory
    declared = set(memory.log(layout.log_path(draft.log)).names)
    candidates = [fact for fact in memory.current if fact.id.lower() not in declared]
    reasons = _citing_changed_files(draft, candidates, changed_since)
    for fact_id in sorted(set(re.findall(_ID_LIKE, summary)) & memory.by_id.keys()):
        if fact_id.lower() not in declared and not facts.was_closed_as_stalled(draft, fact_id):
            reasons[fact_id] = "the summary names it"
    summary_terms = terms(summary)
    for fact in candidates:
        if _is_about(fact, summary_terms):
            reasons.setdefault(fact.id, "the summary is about the same thing")
    return dict(list(reasons.items())[:_MOST_SUGGESTED])


def _citing_changed_files(draft: Draft, candidates: Sequence[Fact], changed_since: ChangedSince) -> dict[str, str]:
    memory = draft.memory
    citing = [fact for fact in candidates if memory.mentions(fact).paths]
    if not citing:
        return {}  # and git need not be asked
    work = _work_since_last_log(draft, changed_since)
    citations: Counter[str] = Counter()
    for fact in memory.current:
        citations.update(memory.mentions(fact).paths)
    reasons: dict[str, str] = {}
    for fact in citing:
        for cited in memory.mentions(fact).paths:
            if citations[cited] <= _MOST_CITING and any(layout.is_cited_by(path, cited) for path in work):
                reasons.setdefault(fact.id, f"it cites {cited}, which changed")
    return reasons


def _work_since_last_log(draft: Draft, changed_since: ChangedSince) -> list[str]:
    earlier = [log.name for log in draft.memory.logs if log.name < draft.log]
    changed = changed_since(layout.log_time(earlier[-1]) if earlier else "")
    return [path for path in changed if not layout.in_memory(path)]


def _is_about(fact: Fact, summary_terms: set[str]) -> bool:
    """Whether the summary has half the terms of the fact's id or headline, and at least two."""
    titles = [terms(fact.id.removeprefix("thread-"))]
    if could_share(summary_terms, fact.opening(_OPENING), 2):  # a headline is slow to work out
        titles.append(terms(fact.headline()))
    return any(len(title & summary_terms) >= max(2, len(title) / 2) for title in titles)
