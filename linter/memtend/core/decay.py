"""The only tier arithmetic. A tier is a count of logs, leaving out those dated in the future."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from memtend.core import footer, layout
from memtend.core.facts import Fact
from memtend.core.logs import Log, is_compound
from memtend.core.memory import Memory
from memtend.core.state import Stamp
from memtend.core.text import count

# The threads that a review opens for a person. The reference's ids put "ot-" in front.
STALLED_THREAD = "close-stalled-threads"
INVARIANTS_THREAD = "reverify-invariants"


class Standing(NamedTuple):
    """A fact's computed tier and the reason. `last_used` is "" when no log names it."""

    tier: str
    reason: str
    decays: bool
    uses: int
    last_used: str
    idle: int
    age: int


class Excess(NamedTuple):
    """A size that has passed the limit with this policy key."""

    key: str
    size: int
    limit: int


class Decay:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.policy = memory.policy
        self._logs = memory.counted_logs
        self._dates = [log.date for log in self._logs]
        self._log_names = [log.name for log in self._logs]
        self._standings: dict[Fact, Standing] = {}
        self._named: dict[str, list[int]] = {fact_id.lower(): [] for fact_id in memory.by_id}
        has_one_word_id = not all(map(is_compound, self._named))
        for position, log in enumerate(self._logs):
            for name in self._named.keys() & (log.names if has_one_word_id else log.compound_names):
                self._named[name].append(position)
        self._waiting = {log.name for log in memory.waiting_logs}
        self._unfolded = set(memory.laid.added)

    def naming(self, fact_id: str) -> list[Log]:
        """The logs that use this id, oldest first."""
        return [self._logs[position] for position in self._named.get(fact_id.lower(), ())]

    def standing(self, fact: Fact) -> Standing:
        if fact not in self._standings:
            named = self._named[fact.id.lower()]
            uses, age = len(named), self._age(fact)
            idle = len(self._logs) - 1 - named[-1] if named else age
            idle = 0 if self.is_used_on_branch(fact) else min(idle, self._logs_after(self._last_landing(fact)))
            last_used = self._dates[named[-1]] if named else ""
            fixed = self._fixed_tier(fact)
            tier, reason = fixed or self._counted_tier(uses, idle, age)
            if not fixed and idle > self.policy.archive_window and self._is_recent(fact, last_used):
                reason += f", but within archive_min_days {self.policy.archive_min_days}"
            self._standings[fact] = Standing(tier, reason, fixed is None, uses, last_used, idle, age)
        return self._standings[fact]

    def _age(self, fact: Fact) -> int:
        if not footer.looks_like_date(fact.created):
            return 0  # a bad date is already an error, and must not also age the fact
        age = len(self._logs) - bisect_right(self._dates, fact.created)
        return min(age, self._logs_after(self._landing(fact, "landed")))

    def is_used_on_branch(self, fact: Fact) -> bool:
        """Whether a log that no review has seen names it."""
        return bool(self._waiting) and any(log.name in self._waiting for log in self.naming(fact.id))

    def _landing(self, fact: Fact, key: str) -> str:
        """The log from which a fact that came by a branch is counted, or "". Until it is folded, that is the latest."""
        if fact.id in self._unfolded and self._logs:
            return self._logs[-1].name
        name = fact.fields.get(key, "")
        return name if name and footer.looks_like_date(name[:10]) else ""

    def _last_landing(self, fact: Fact) -> str:
        return max(self._landing(fact, "landed"), self._landing(fact, "last_landed"))

    def _logs_after(self, name: str) -> int:
        return len(self._logs) - bisect_right(self._log_names, name)

    def _fixed_tier(self, fact: Fact) -> tuple[str, str] | None:
        """The tier and the reason for it, if the fact does not decay."""
        if fact.id in self.memory.successors:
            successors = ", ".join(self.memory.successors[fact.id])
            return "superseded", f"superseded by {successors}" if successors else "marked as no longer true"
        if fact.tier == "core" or fact.path == layout.VISION:
            return "core", "a person made it core, so it never decays"
        if fact.is_invariant:
            return "core", "it is under Architectural Invariants, so it never decays"
        if fact.is_open:
            return fact.tier, "an open thread never decays"
        if fact.is_rule and not fact.is_archived:
            return "working" if fact.tier == "working" else "active", "a rule never decays"
        return None

    def _counted_tier(self, uses: int, idle: int, age: int) -> tuple[str, str]:
        """The tier of a fact that decays, and the reason for it."""
        policy = self.policy
        if age <= policy.working_window and uses <= 1 and idle <= policy.archive_window:
            return "working", f"new: {count(age, 'log')} old (working_window {policy.working_window})"
        quiet = f"idle for {count(idle, 'log')}" if uses else f"no log has named it in {count(idle, 'log')}"
        if idle <= policy.active_window:
            return "active", f"{quiet} (active_window {policy.active_window})"
        key = "archive_window" if idle > policy.archive_window else "active_window"
        return "archive-candidate", f"{quiet}, past {key} {getattr(policy, key)}"

    def is_overdue(self, fact: Fact) -> bool:
        standing = self.standing(fact)
        has_faded = standing.decays and standing.idle > self.policy.archive_window
        return has_faded and not self._is_recent(fact, standing.last_used)

    def _is_recent(self, fact: Fact, last_used: str) -> bool:
        """Many small logs in one afternoon must not archive what was used last week."""
        days = self.policy.archive_min_days
        date = max(last_used or fact.created, self._last_landing(fact)[:10])
        return days > 0 and date > self.memory.date_before(days)

    def is_in_use(self, fact: Fact) -> bool:
        """Whether a log within `archive_window` names it, so that it may not be in the archive."""
        standing = self.standing(fact)
        return standing.tier != "superseded" and standing.uses > 0 and standing.idle <= self.policy.archive_window

    def is_mislabelled(self, fact: Fact) -> bool:
        standing = self.standing(fact)
        return (standing.decays or standing.tier == "superseded") and standing.tier != fact.tier

    @cached_property
    def archivable(self) -> list[Fact]:
        """Live facts that a review would move, before any hold-back."""
        retired = self.memory.successors.keys() - self.memory.circular
        return [fact for fact in self.memory.live if self.is_overdue(fact) or fact.id in retired]

    @cached_property
    def revivable(self) -> list[Fact]:
        """Archived facts that a review would bring back."""
        return [fact for fact in self.memory.archived if self.memory.by_id[fact.id] is fact and self.is_in_use(fact)]

    @cached_property
    def has_room_to_make(self) -> bool:
        """Whether a review could archive anything that the last one did not hold back."""
        reviews = [log for log in self._logs if log.is_review]
        held = set(reviews[-1].held_back) if reviews else set()
        return any(fact.id not in held or fact.id in self.memory.successors for fact in self.archivable)

    @cached_property
    def stalled(self) -> list[Fact]:
        return [fact for fact in self.memory.current if fact.is_open and self.has_stalled(fact)]

    def has_stalled(self, thread: Fact) -> bool:
        return self.standing(thread).idle > self.policy.thread_stale_window

    def upkeep_thread(self, kind: str) -> Fact | None:
        """The open thread of this kind that a review left for a person."""
        return next((fact for fact in self.memory.live if fact.is_open and kind in fact.id), None)

    @cached_property
    def listed_as_stalled(self) -> set[str]:
        thread = self.upkeep_thread(STALLED_THREAD)
        return {thread.id, *re.findall(r"\w+(?:[.-]\w+)*", thread.text)} if thread else set()

    def stamp(self, key: str) -> Stamp:
        """A stamp from Project State. A part that lies in the future is dropped, or it would cover later logs."""
        stamp = Stamp.parse(self.memory.state_value(key))
        if stamp.date > self.memory.horizon:
            return Stamp()
        if self._logs and stamp.through > self._logs[-1].name and stamp.through[:10] > stamp.date:
            reviews = [log.name for log in self._logs if log.is_review and log.date == stamp.date]
            return Stamp(stamp.date, max(reviews, default=""))
        return stamp

    def logs_since(self, stamp_key: str) -> list[Log]:
        stamp = self.stamp(stamp_key)
        late = self._waiting if stamp_key == "last_review" else ()
        return [log for log in self._logs if not stamp.covers(log.name) or log.name in late]

    @cached_property
    def excesses(self) -> list[Excess]:
        live = self.memory.live
        lines = self.memory.continuity.source.text.split("\n")
        closed_lines = "".join(fact.block for fact in live if fact.is_closed).split("\n")
        sizes = {
            "continuity_max_facts": sum(self.standing(fact).decays for fact in live),
            "continuity_max_lines": len(lines) if lines[-1] else len(lines) - 1,
            "closed_narrative_max_lines": sum(1 for line in closed_lines if line.strip()),
        }
        excesses = [Excess(key, size, getattr(self.policy, key)) for key, size in sizes.items()]
        return [excess for excess in excesses if excess.size > excess.limit]

    @cached_property
    def review_due(self) -> str:
        """Why a review is due, or "". None is where none can run."""
        reason = self._reason_to_review()
        return "" if not reason or self.memory.is_off_default else reason

    def _reason_to_review(self) -> str:
        logs = len(self.logs_since("last_review")) + self._unread_since(self.stamp("last_review"))
        if logs >= self.policy.review_every:
            return f"{count(logs, 'log')} since the last review (review_every {self.policy.review_every})"
        if self.has_room_to_make and self.excesses:
            return f"memory is past {self.excesses[0].key}, and there are facts to archive"
        return ""

    def _unread_since(self, stamp: Stamp) -> int:
        """Logs that a hook left unread still count, by their names."""
        if self._logs and stamp.covers(self._logs[0].name) and self._logs[0].name not in self._waiting:
            return 0
        return sum(layout.is_log(path) and not stamp.covers(layout.stem(path)) for path in self.memory.unread)

    @cached_property
    def core(self) -> list[Fact]:
        """What a person is asked to reconfirm: the core facts and the vision."""
        facts = list(self.memory.live)
        if self.memory.vision:
            facts.append(self.memory.vision)
        return [fact for fact in facts if self.standing(fact).tier == "core"]

    @property
    def invariants_due(self) -> bool:
        passed = len(self.logs_since("last_invariant_check")) >= self.policy.verify_invariants_every
        return passed and bool(self.core) and not self.upkeep_thread(INVARIANTS_THREAD)

    @property
    def core_candidates(self) -> list[Fact]:
        """Facts that auto-core proposes. Only a person makes one core."""
        if not self.policy.enabled:
            return []
        reviews = [log.date for log in self._logs if log.is_review]
        candidates = []
        for fact in self.memory.live:
            standing = self.standing(fact)
            if fact.is_thread or standing.tier != "active" or standing.uses < self.policy.core_min_uses:
                continue
            if sum(date >= fact.created for date in reviews) >= self.policy.core_min_reviews:
                candidates.append(fact)
        return candidates
