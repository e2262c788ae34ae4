"""What memtend does at each event of a session. The tool event is by far the commonest, and imports the least."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from memtend.core.errors import MemtendError, Refusal
from memtend.harnesses.events import COMPACT, END, FAILURE, PROMPT, START, STOP, TOOL, Event
from memtend.harnesses.harness import Harness
from memtend.hooks import agent_session
from memtend.hooks.agent_session import Visit
from memtend.learn import pending, spool
from memtend.store import local_trust

# The smallest cap that a harness puts on injected text leaves this much room.
CONTEXT_BYTES = 8000
_NOT_ACTIVATED = "\nThis clone may lack the secret guard and the merge driver: `memtend init` has not been run in it."

Complain = Callable[[MemtendError], None]


def respond(root: str, harness: Harness, settings: str, event: Event, now: float, complain: Complain) -> str:
    """What to tell the agent, if anything. `settings` names the harness in whose settings the hook stands."""
    beat = _Beat(root, harness, event, now, complain)
    try:
        if not beat.claim(settings, local_trust.captures(root)):
            return ""
    except (Refusal, OSError) as error:
        # Memory can still be read. What must happen only once cannot happen, since nothing can be remembered.
        complain(_local_fault(error))
        beat.has_state = False
        if event.kind not in (START, TOOL, FAILURE):
            return ""
    return _BEATS[event.kind](beat)


def _local_fault(error: Refusal | OSError) -> Refusal:
    return error if isinstance(error, Refusal) else Refusal(f"cannot write in .memtend/: {error.strerror}")


class _Beat:
    """One event. Each method that `_BEATS` names returns what to tell the agent."""

    def __init__(self, root: str, harness: Harness, event: Event, now: float, complain: Complain) -> None:
        self.root, self.harness, self.event, self.now, self.complain = root, harness, event, now, complain
        self.name = spool.session_name(event.session or f"{harness.name} {now // 86400}")
        self.has_state = True
        self.known = Visit({})  # the session's state as this event found it
        self.kept = None
        if event.call:
            from memtend.learn import capture

            self.kept = capture.record(event.call, root, now)

    @contextmanager
    def visit(self) -> Iterator[Visit]:
        if self.has_state:
            with agent_session.opened(self.root, self.name) as visit:
                yield visit
        else:
            yield self.known

    def claim(self, settings: str, captures: bool) -> bool:
        """False if another hook has had this event. If not, it is captured in the same turn of the lock."""
        event = self.event
        content = ascii((self.harness.agent, event.kind, event.cause, event.prompt, self.kept and self.kept[1:]))
        with self.visit() as self.known:
            if self.known.is_echo(content, settings, event.mark, self.now):
                return False
            self.track(self.known)
            if self.kept and captures:
                from memtend.learn.capture import stored

                spool.append(self.root, self.name, stored(self.kept))
        return True

    def track(self, visit: Visit) -> None:
        kind = self.event.kind
        if kind in (START, PROMPT):
            visit.started = visit.started or self.now
        if not visit.greeted and kind != START and self.harness.may_skip_start:
            visit.compacted = True
        if self.kept:
            from memtend.hooks import authorship

            authorship.note(visit, self.kept, self.now)
        if kind in (PROMPT, TOOL, FAILURE) and not visit.in_turn:
            visit.turn_began, visit.in_turn = self.now, True
        elif kind in (STOP, END) and visit.in_turn:
            visit.turn_ended, visit.in_turn = self.now, False
        visit.greeted, visit.last_event = True, self.now

    def runnable(self, text: str) -> str:
        if not text:
            return ""
        from memtend.hooks import invocation

        return invocation.runnable(text, self.harness, self.root, self.event)

    def start(self) -> str:
        self.mine()
        if self.event.cause == "clear":
            with self.visit() as visit:
                visit.briefed, visit.recalled = [], []
                visit.compacted = self.event.cause in self.harness.drops_start_on
            if visit.compacted:
                return ""
        return self.briefing(CONTEXT_BYTES, any_session=self.event.cause != "clear")

    def briefing(self, budget: int, any_session: bool = False) -> str:
        from memtend.hooks import invocation
        from memtend.recall import serve
        from memtend.store.workspace import Workspace

        restored = ""
        if self.has_state:
            saved, is_own = agent_session.take_checkpoint(self.root, self.name, self.now, any_session)
            whose = "this session's" if is_own else "an earlier session's"
            restored = saved and f"\n\nCheckpoint from before {whose} compaction:\n{saved}"
        closing = restored + invocation.notice(self.harness)
        if self.has_state and local_trust.awaits_init(self.root):
            closing += self.runnable(_NOT_ACTIVATED)
        budget -= len(closing.encode())
        with Workspace(self.root) as workspace:
            brief = serve.brief(workspace, budget, agent=self.harness.agent, proposals=pending.waiting(workspace.root))
            text = self.runnable(brief.text)
            if len(text.encode()) > budget:
                growth = len(text.encode()) - len(brief.text.encode())
                brief = serve.brief(
                    workspace, budget - growth, agent=self.harness.agent, proposals=pending.waiting(workspace.root)
                )
                text = self.runnable(brief.text)
        with self.visit() as visit:
            visit.briefed = list(dict.fromkeys([*visit.briefed, *brief.in_full]))
            visit.headlined, visit.compacted = brief.shown, False
        return text + closing

    def prompt(self) -> str:
        from memtend.recall import serve
        from memtend.store.workspace import Workspace

        if not self.event.prompt:
            return self.tell("", [])
        with Workspace(self.root) as workspace:
            found = serve.relevant(workspace, self.event.prompt, {*self.known.briefed, *self.known.recalled})
        return self.tell(found.text, found.shown)

    def tool(self) -> str:
        if self.kept and self.kept.errors:
            from memtend.learn import capture, recorded

            signatures = capture.signatures(self.kept)
            if any(recorded.mentioning(self.root, signatures)):
                from memtend.hooks.known_failure import recorded_fix

                return self.tell(*recorded_fix(self.root, signatures))
        return self.tell("", [])

    def tell(self, text: str, shown: list[str]) -> str:
        """This text and any that is owed; or, where the agent would not hear it, a debt for a later event."""
        if not (text or self.known.owed or self.known.compacted):
            return ""
        kind, text = self.event.kind, self.runnable(text)
        with self.visit() as visit:
            visit.recalled = list(dict.fromkeys([*visit.recalled, *shown]))
            if kind not in self.harness.hears:
                visit.owed |= {kind: text} if text else {}
                # Some versions do pass on what is said of a failure, and a fix is worth hearing twice.
                return text if kind == FAILURE else ""
            texts, visit.owed = list(dict.fromkeys(filter(None, [*visit.owed.values(), text]))), {}
            compacted, visit.compacted = visit.compacted, False
        if compacted:
            texts.insert(0, self.briefing(CONTEXT_BYTES - sum(len(each.encode()) + 2 for each in texts)))
        return "\n\n".join(texts)

    def compact(self) -> str:
        from memtend.hooks.reminders import checkpoint

        if text := checkpoint(self.root, self.known, self.others(), spool.read(self.root, self.name)):
            agent_session.save_checkpoint(self.root, self.name, text, self.now)
        with self.visit() as visit:
            # Most harnesses send no start afterwards, so the next event that can brings the brief back.
            visit.compacted = True
        return ""

    def stop(self) -> str:
        from memtend.hooks.reminders import reminder

        self.mine()
        if not self.event.may_continue or self.known.reminded:
            return ""
        if not (text := reminder(self.root, self.known, self.others(), self.harness.agent)):
            return ""
        with self.visit() as visit:
            already, visit.reminded = visit.reminded, True
        return "" if already else self.runnable(text)

    def others(self) -> list[Visit]:
        return agent_session.others(self.root, self.name, self.known.started)

    def mine(self) -> str:
        from memtend.learn import ledger

        try:
            if self.has_state:
                ledger.update(self.root, self.now)
        except (Refusal, OSError) as error:
            self.complain(_local_fault(error))  # the brief and the reminder do not depend on it
        return ""


_BEATS: dict[str, Callable[[_Beat], str]] = {
    START: _Beat.start,
    PROMPT: _Beat.prompt,
    TOOL: _Beat.tool,
    FAILURE: _Beat.tool,
    COMPACT: _Beat.compact,
    STOP: _Beat.stop,
    END: _Beat.mine,
}
