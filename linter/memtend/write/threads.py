"""Opening, advancing and closing threads."""

import re

from memtend.core import layout, placement, threads, wording
from memtend.core.errors import Refusal
from memtend.core.facts import Fact
from memtend.core.outline import THREAD_MARKER
from memtend.core.text import Splice, count, one_line
from memtend.write import duplicates, edits, facts, ids, quoting, session_log
from memtend.write.draft import Draft

# A closed thread should take no more lines than this.
_CLOSED_LINES = 6


def open_thread(
    draft: Draft, text: str, thread_id: str | None = None, blueprint: bool = False, serves: str | None = None
) -> None:
    memory = draft.memory
    if serves is None and blueprint and memory.vision:
        serves = memory.vision.id
    text = quoting.thread_text(draft.admit(text))
    thread_id = ids.choose(memory, text, thread_id)
    whole = f"({threads.BLUEPRINT}) {text}" if blueprint else text
    if serves is not None:
        goal = memory.find(serves).id
        gap = "\n\n" if "\n" in text else " "
        whole += f"{gap}→ serves: {goal}"
        facts.use(draft, [goal])
    _open(draft, thread_id, whole, text)
    draft.messages.append(f"opened {thread_id}")
    if blueprint:
        draft.messages.append("a blueprint thread sets a goal, so a person should have agreed to it")


def note(draft: Draft, text: str, to: str | None = None) -> None:
    text = quoting.thread_text(draft.admit(text))
    reader = "" if to is None else one_line(re.sub(r"[()]", " ", draft.admit(to)))
    label = f"{threads.HANDOFF} to {quoting.thread_text(reader)}" if reader else threads.HANDOFF
    thread_id = ids.choose(draft.memory, text)
    _open(draft, thread_id, f"({label}) {text}", text)
    draft.messages.append(f"left {thread_id} for {reader or 'the next agent'}, who closes it when it is dealt with")


def update(draft: Draft, thread_id: str, text: str, blocked: bool = False) -> None:
    _require_open(draft, thread_id)
    text = quoting.thread_text(draft.admit(text))
    facts.use(draft, [thread_id])
    extend(draft, thread_id, f"{threads.BLOCKED if blocked else threads.UPDATE} {draft.today}: {text}")
    draft.result["id"] = thread_id
    draft.messages.append(f"marked {thread_id} as blocked" if blocked else f"updated {thread_id}")
    draft.warnings += duplicates.wording_warnings(text, is_thread=True)


def close(draft: Draft, thread_id: str, outcome: str, dropped: bool = False) -> None:
    thread = _require_open(draft, thread_id)
    outcome = quoting.thread_text(draft.admit(outcome))
    facts.declare_closing(draft, thread)
    if _line_count(thread.block) + _line_count(outcome) > _CLOSED_LINES:
        _move_updates_to_log(draft, draft.memory.by_id[thread_id])
    thread = draft.memory.by_id[thread_id]
    draft.splice(thread.path, [Splice(*_marker(thread).span(1), "x")])
    extend(draft, thread_id, f"{threads.DROPPED if dropped else threads.CLOSED} {draft.today}: {outcome}")
    draft.result["id"] = thread_id
    draft.messages.append(f"{'dropped' if dropped else 'closed'} {thread_id}")
    if threads.is_blueprint(thread):
        draft.messages.append("it was a blueprint thread, so a person should have agreed to this")
    if (lines := _line_count(draft.memory.find(thread_id).block)) > _CLOSED_LINES:
        draft.warnings.append(f"{thread.path}:{thread.line}: it takes {lines} lines; condense it to outcome and lesson")


def extend(draft: Draft, thread_id: str, text: str) -> None:
    """Add a paragraph of quoted text to a thread. The reference takes a thread with sub-bullets for a plain fact."""
    thread = draft.memory.by_id[thread_id]
    source = thread.file.source
    indent = _indent(thread)
    gap = f"\n{indent.rstrip()}\n{indent}"
    end = thread.footer_span[0]
    said = source.text[thread.start : end].rstrip(" \t\n>" if ">" in indent else None)
    # A review's list of ids goes on in its own paragraph.
    lead = gap if threads.ENTRY.match(text) else f"\n{indent}"
    draft.named.add(thread_id)
    draft.splice(thread.path, [Splice(thread.start + len(said), end, f"{lead}{quoting.indented(text, indent)}{gap}")])


def migrate(draft: Draft) -> None:
    """Give each thread in continuity a file of its own. A checkbox with no footer has no id, and stays."""
    continuity = draft.memory.continuity
    moving = [fact for fact in continuity.facts if fact.is_thread and not fact.is_invariant]
    edits.remove(draft, moving)
    for thread in moving:
        draft.create(layout.thread_path(thread.id), placement.portable(thread))
    staying = sum(bullet.is_thread for bullet in continuity.bullets)
    draft.result.update(moved=[thread.id for thread in moving], without_footer=staying)
    if moving:
        session_log.mention(draft, f"moved {count(len(moving), 'thread')} to {layout.THREADS}")
    else:
        draft.messages.append(f"no threads to move out of {layout.CONTINUITY}")
    if staying:
        draft.messages.append(f"left {count(staying, 'checkbox item')} in place, for lack of a footer")


def _open(draft: Draft, thread_id: str, whole: str, own_words: str) -> None:
    duplicates.refuse_duplicate(draft.memory, whole)
    facts.create(draft, thread_id, whole, None)
    draft.result["id"] = thread_id
    duplicates.advise(draft, thread_id, own_words, is_thread=True)


def _require_open(draft: Draft, thread_id: str) -> Fact:
    thread = facts.require_current(draft, thread_id)
    if not thread.is_thread:
        raise Refusal(f'"{thread_id}" is a fact, not a thread', f"to change it: memtend supersede {thread_id} TEXT")
    if thread.is_closed:
        raise Refusal(f'"{thread_id}" is already closed', "for more work on it: memtend thread open TEXT")
    return thread


def _marker(thread: Fact) -> re.Match[str]:
    """The bullet and checkbox of a thread, which may share its line with an outer bullet."""
    return next(THREAD_MARKER().finditer(thread.file.source.text, thread.start))


def _indent(thread: Fact) -> str:
    """What a line needs in front to stay inside the thread's bullet."""
    text = thread.file.source.text[thread.start : _marker(thread).start(1) - 1]
    return re.sub(r"[^\t>]", " ", text.removesuffix("\\"))


def _line_count(text: str) -> int:
    return sum(bool(line.strip()) for line in text.split("\n"))


def _move_updates_to_log(draft: Draft, thread: Fact) -> None:
    """A closed thread is kept short. Its dated updates are history, which is what logs are for."""
    source = thread.file.source
    end = source.line_start(thread.footer_span[0])
    first = threads.ENTRY.search(source.text, source.line_end(thread.start), end)
    if first and not thread.holes and not source.text[end : thread.footer_span[0]].strip():
        history = wording.markup(f"- {source.text[first.start() : end].strip()}", len(_indent(thread)))
        draft.splice(thread.path, [Splice(first.start(), end)])
        session_log.narrate(draft, f"Updates on {thread.id}, until it was closed:\n\n{quoting.quoted(history)}")
