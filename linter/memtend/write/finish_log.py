"""Finishing a session's log, and pointing out what it may have left undeclared."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from memtend.core import layout
from memtend.core.decay import Decay
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.terms import could_share, terms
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


def plan(
    draft: Draft, changed_since: ChangedSince, summary: str, used: Sequence[str] = (), status: str | None = None
) -> None:
    summary = quoting.quoted(draft.admit(summary))
    facts.use(draft, [each for ids in used for each in ids.replace(",", " ").split()])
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
    draft.result["review_due"] = bool(due := Decay(draft.memory).review_due)
    if due:
        draft.messages.append(f"A review is due: {due}. Run: memtend review")


def _undeclared(draft: Draft, summary: str, changed_since: ChangedSince) -> dict[str, str]:
    """Ids with the reason for each, the surest first."""
    memory = draft.memory
    declared = set(memory.log(layout.log_path(draft.log)).names)
    candidates = [fact for fact in memory.current if fact.id.lower() not in declared]
    words = set(re.findall(r"\w+(?:[.-]\w+)+", summary))
    named = [word for word in sorted(words & memory.by_id.keys()) if word.lower() not in declared]
    found = {word: "the summary names it" for word in named if not facts.was_closed_as_stalled(draft, word)}

    if any(memory.mentions(fact).paths for fact in candidates):
        earlier = [log.name for log in memory.logs if log.name < draft.log]
        found |= _citing(memory, candidates, changed_since(layout.log_time(earlier[-1]) if earlier else "")) | found
    about = terms(summary)
    for fact in candidates:
        titles = [terms(fact.id.removeprefix("thread-"))]
        if could_share(about, fact.opening(_OPENING), 2):  # a headline is dear, and comes from the opening
            titles.append(terms(fact.headline()))
        if any(len(title & about) >= max(2, len(title) / 2) for title in titles):
            found.setdefault(fact.id, "the summary is about the same thing")
    return dict(list(found.items())[:_MOST_SUGGESTED])


def _citing(memory: Memory, candidates: Sequence[Fact], changed: Sequence[str]) -> dict[str, str]:
    work = [path for path in changed if not layout.in_memory(path)]
    citing = Counter(path for fact in memory.current for path in memory.mentions(fact).paths)
    found: dict[str, str] = {}
    for fact in candidates:
        for cited in memory.mentions(fact).paths:
            if citing[cited] <= _MOST_CITING and any(layout.is_cited_by(path, cited) for path in work):
                found.setdefault(fact.id, f"it cites {cited}, which changed")
    return found


def finish_log(writer: Writer, summary: str, used: Sequence[str] = (), status: str | None = None) -> Receipt:
    def changed_since(timestamp: str) -> list[str]:
        uncommitted = git.start_status(writer.root)
        return [*(git.committed_paths(writer.root, timestamp) if timestamp else []), *uncommitted()]

    return writer.write(lambda draft: plan(draft, changed_since, summary, used, status))
