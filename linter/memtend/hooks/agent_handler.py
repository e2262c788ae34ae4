"""What memtend does at each event of an agent's session.

Every event has a speed limit, so what only some of them need is imported where it is used.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from memtend.core.errors import MemtendError, Refusal
from memtend.harnesses.events import (
    BEFORE_TOOL,
    COMPACT,
    END,
    FAILURE,
    PROMPT,
    START,
    STOP,
    SUBAGENT,
    TOOL,
    Event,
)
from memtend.harnesses.harness import Harness
from memtend.hooks import agent_session, surroundings
from memtend.hooks.agent_session import AgentSession
from memtend.learn import spool
from memtend.store import local_state

# The smallest cap that a harness puts on injected text leaves this much room.
CONTEXT_BYTES = 8000
_NOT_ACTIVATED = "\nThis clone may lack the secret guard and the merge driver: `memtend init` has not been run in it."

Complain = Callable[[MemtendError], None]


class Handler:
    """Handles one event. Each method that `_HANDLERS` names returns what to tell the agent."""

    def __init__(self, root: str, harness: Harness, event: Event, complain: Complain) -> None:
        self.root, self.harness, self.event, self.complain = root, harness, event, complain
        self.now = time.time()
        self.name = spool.session_name(event.session or f"{harness.name} {self.now // 86400}")
        self.has_state = True
        self.was_served = False  # the call that has ended got its facts before it ran
        self.session = AgentSession({})  # as this event found it
        self.shown: list[str] = []  # the ids in the answer
        self.record = None
        if event.call:
            from memtend.learn import capture

            self.record = capture.record(event.call, root, self.now)

    def respond(self, registered: str) -> str:
        try:
            if not self._claim(registered):
                return ""
        except (Refusal, OSError) as error:
            # Memory can still be read. What must happen only once is skipped, since nothing can be remembered.
            self._complain_of_state(error)
            self.has_state = False
            if self.event.kind not in (START, SUBAGENT, TOOL, FAILURE):
                return ""
        return _HANDLERS[self.event.kind](self)

    def start(self) -> str:
        if self.event.subagent:  # it has been compacted
            return self.subagent()
        self._mine_lessons()
        was_cleared = self.event.cause == "clear"
        if was_cleared or self.event.cause == "compact":
            with self._updating() as session:
                session.forget("")
        if was_cleared:
            with self._updating() as session:
                session.briefed, session.recalled = [], []
                session.compacted = self.event.cause in self.harness.drops_start_on
            if session.compacted:
                return ""
        return self._briefing(CONTEXT_BYTES, any_session=not was_cleared)

    def prompt(self) -> str:
        from memtend.recall import cues, serve
        from memtend.store.workspace import HookWorkspace

        if not self.event.prompt:
            return self._tell("", [])
        with HookWorkspace(self.root) as workspace:
            found = serve.relevant(workspace, self.event.prompt, self.session.known_to(self.event.subagent))
        # A subagent's prompt is its parent's, and no person's.
        advice = "" if self.event.subagent else cues.advice(self.event.prompt)
        return self._tell(_joined(found.text, advice), found.shown)

    def subagent(self) -> str:
        from memtend.recall import serve
        from memtend.store.workspace import HookWorkspace

        with HookWorkspace(self.root) as workspace:
            brief = serve.subagent_brief(workspace)
        self.shown += brief.shown
        if self.event.subagent:  # not every harness says which subagent is starting
            with self._updating() as session:
                session.note_known(self.event.subagent, brief.in_full)
        return self._runnable(brief.text) + surroundings.path_notice(self.harness)

    def before_tool(self) -> str:
        if BEFORE_TOOL not in self.harness.hears:
            return ""
        self.session = agent_session.last_saved(self.root, self.name)
        return self._runnable(self._touch())

    def tool(self) -> str:
        if self.record and self.record.errors:
            from memtend.learn import capture, proposal
            from memtend.sources import saved

            signatures = capture.signatures(self.record)
            elsewhere = saved.summary(self.root).learned
            if any(each in elsewhere for each in signatures) or any(proposal.mentioning(self.root, signatures)):
                from memtend.hooks.reminders import recorded_fix

                return self._tell(*recorded_fix(self.root, signatures))
        return self._tell(self._touch() if self.has_state and self.event.kind in self.harness.hears else "", [])

    def compact(self) -> str:
        from memtend.hooks.reminders import checkpoint

        with self._updating() as session:
            session.forget(self.event.subagent)
        if self.event.subagent:
            return ""
        if text := checkpoint(self.root, self.session, self._others(), spool.read(self.root, self.name)):
            agent_session.save_checkpoint(self.root, self.name, text, self.now)
        with self._updating() as session:
            # Most harnesses send no start afterwards, so the next event that can brings the brief back.
            session.compacted = True
        return ""

    def stop(self) -> str:
        from memtend.hooks.reminders import reminder

        self._mine_lessons()
        if not self.event.may_continue:
            return ""
        due = reminder(self.root, self.session, self._others(), self.harness.agent)
        if not due.text:
            return ""
        with self._updating() as session:
            if (session.reminded, session.known_false) != (self.session.reminded, self.session.known_false):
                return ""  # another hook has reminded it meanwhile
            session.reminded |= due.asks_for_log
            session.known_false += due.made_false
        return self._runnable(due.text)

    def end(self) -> str:
        self._mine_lessons()
        return ""

    @contextmanager
    def _updating(self) -> Iterator[AgentSession]:
        if self.has_state:
            with agent_session.opened(self.root, self.name) as session:
                yield session
        else:
            yield self.session

    def _claim(self, registered: str) -> bool:
        """Note the event and capture its call, under one hold of the lock. False if another hook has had it."""
        event = self.event
        captures = local_state.captures(self.root)
        call = self.record[1:] if self.record else None  # without its time
        reads = event.request.reads if event.request else ()
        content = ascii((self.harness.agent, event.kind, event.cause, event.prompt, event.subagent, call, reads))
        with self._updating() as self.session:
            if self.session.is_echo(content, registered, event.mark, self.now):
                return False
            self.was_served = self.session.was_served(self._request_key(), has_run=True)
            if self.record:
                self.session.note_call(self.record.command, self.record.paths, self.now)
            self.session.note_event(event.kind, self.now, self.harness.may_skip_start)
            if self.record and captures:
                from memtend.learn.capture import stored

                spool.append(self.root, self.name, stored(self.record))
        return True

    def _touch(self) -> str:
        """The facts for the event's tool that its agent has not been given."""
        request, subagent, is_before = self.event.request, self.event.subagent, self.event.kind == BEFORE_TOOL
        if not request or self.was_served:
            return ""
        from memtend.hooks import agent_tools

        found = agent_tools.facts(self.root, request, self.session.known_to(subagent), is_before)
        if not (found and found.shown) or (is_before and not self._prepare()):
            return ""
        with self._updating() as session:
            if is_before:
                if session.was_served(self._request_key(), has_run=False):
                    return ""
                session.note_served(self._request_key())
            if not (known := session.known_to(subagent)).isdisjoint(found.shown):  # a tool that ran alongside had some
                found = agent_tools.facts(self.root, request, known, is_before) or found
            session.note_recalled(subagent, found.shown)
        self.shown += found.shown
        return found.text

    def _request_key(self) -> str:
        """The same before a tool and after it, though a command may have changed the working folder."""
        request = self.event.request
        return ascii((self.event.subagent, request.command, request.paths)) if request else ""

    def _prepare(self) -> bool:
        try:
            local_state.captures(self.root)
        except (Refusal, OSError) as error:
            self._complain_of_state(error)
            self.has_state = False
        return self.has_state

    def _tell(self, text: str, shown: list[str]) -> str:
        """This text and any that is owed. Where the agent would not hear it, it is owed to a later event instead."""
        if not (text or self.session.owed or self.session.compacted):
            return ""
        kind, text = self.event.kind, self._runnable(text)
        self.shown += shown
        with self._updating() as session:
            session.note_recalled(self.event.subagent, shown)
            if self.event.subagent:  # what is owed is its parent's
                return text
            if kind not in self.harness.hears:
                if text:
                    session.owed[kind] = text
                # Some versions do pass on what is said of a failure, and a fix is worth hearing twice.
                return text if kind == FAILURE else ""
            texts = session.take_owed(text)
            needs_brief = session.compacted
            session.compacted = False
        if needs_brief:
            used = sum(len(each.encode()) + 2 for each in texts)
            texts.insert(0, self._briefing(CONTEXT_BYTES - used))
        return "\n\n".join(texts)

    def _briefing(self, budget: int, any_session: bool = False) -> str:
        from memtend.checks.drift import drifted
        from memtend.learn import pending
        from memtend.recall import serve
        from memtend.store.workspace import HookWorkspace

        closing = self._closing(any_session)
        budget -= len(closing.encode())
        with HookWorkspace(self.root) as workspace:
            agent, proposals = self.harness.agent, pending.waiting(workspace.root)
            brief = serve.brief(workspace, budget, agent=agent, proposals=proposals)
            text = self._runnable(brief.text)
            if len(text.encode()) > budget:  # spelling out its commands made it too long
                growth = len(text.encode()) - len(brief.text.encode())
                brief = serve.brief(workspace, budget - growth, agent=agent, proposals=proposals)
                text = self._runnable(brief.text)
            # What is false before the session has changed anything is not of its making.
            inherited = [] if self.session.edited or self.session.commands else list(drifted(workspace))
        with self._updating() as session:
            session.known_false += [each for each in inherited if each not in session.known_false]
            session.briefed = list(dict.fromkeys([*session.briefed, *brief.in_full]))
            session.note_known("", brief.in_full)
            session.headlined = brief.shown
            session.compacted = False
        self.shown += brief.shown
        return text + closing

    def _closing(self, any_session: bool) -> str:
        """What follows the brief: any checkpoint, and notices."""
        text = surroundings.path_notice(self.harness)
        if not self.has_state:
            return text
        checkpoint, is_own = agent_session.take_checkpoint(self.root, self.name, self.now, any_session)
        if checkpoint:
            whose = "this session's" if is_own else "an earlier session's"
            text = f"\n\nCheckpoint from before {whose} compaction:\n{checkpoint}{text}"
        if local_state.awaits_init(self.root):
            text += self._runnable(_NOT_ACTIVATED)
        return text

    def _runnable(self, text: str) -> str:
        return surroundings.runnable(text, self.harness, self.root, self.event) if text else ""

    def _others(self) -> list[AgentSession]:
        return agent_session.others(self.root, self.name, self.session.started)

    def _mine_lessons(self) -> None:
        from memtend.learn import pending

        try:
            if self.has_state:
                pending.update(self.root, self.now)
        except (Refusal, OSError) as error:
            self._complain_of_state(error)  # the brief and the reminder do not depend on it

    def _complain_of_state(self, error: Refusal | OSError) -> None:
        self.complain(error if isinstance(error, Refusal) else Refusal(f"cannot write in .memtend/: {error.strerror}"))


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


_HANDLERS: dict[str, Callable[[Handler], str]] = {
    START: Handler.start,
    PROMPT: Handler.prompt,
    SUBAGENT: Handler.subagent,
    TOOL: Handler.tool,
    FAILURE: Handler.tool,
    COMPACT: Handler.compact,
    STOP: Handler.stop,
    END: Handler.end,
}
