"""What an agent needs at the start of a session, within a budget. The same input gives the same bytes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memtend.core import layout, state, threads
from memtend.core.decay import Decay
from memtend.core.facts import INVARIANTS, Block, Fact
from memtend.core.memory import Memory
from memtend.core.text import count, one_line, shorten
from memtend.recall import brief_sections, entries
from memtend.recall.budget import HEADLINE, NAME, WHOLE, Entry, Sheet, left_out, lines, size
from memtend.recall.entries import Brief, Gone
from memtend.recall.fence import fenced
from memtend.recall.ranking import Usage
from memtend.secrets.screening import Screens

_HANDOFFS, _INVARIANTS, _THREADS, _PREFERENCES = "Hand-off notes", "Invariants", "Open threads", "Preferences"
_STEERED, _OTHERS = "Related to the task or the changed files", "Other facts"
_NOUNS = {_HANDOFFS: "hand-off note", _INVARIANTS: "invariant", _THREADS: "open thread", _PREFERENCES: "preference"}

# A core fact is seldom named in logs, because it is taken for granted. It counts as one used this recently.
_CORE_ACTIVITY = 0.25
# Past this many, naming threads gives way to saying what the invariants are.
_FIRST_THREADS = 40
_WITHHELD_NAMED = 300
_READER = 40
# In words, because one harness escapes angle brackets.
_HOW_TO_RECORD = "To record: `memtend add -`, with the text in a here-document whose 'EOF' is quoted."
# A smaller budget goes to the memory itself.
_ROOMY = 2000
# Bullets with no footer have no record of use. Those in these sections are the likeliest to matter.
_RULE_SECTIONS = ("Key Decisions", "Conventions", "Failure Lessons", "Procedures", "Stack & Tools")


class Request(NamedTuple):
    """`steered` are the facts that bear on the work in hand, the closest first. `personal` is screened."""

    budget: int
    agent: str
    steered: Sequence[Fact]
    personal: Sequence[str]
    gone: Gone
    proposals: int = 0


class _Parts(NamedTuple):
    """In the order that they are printed."""

    handoffs: list[Entry]
    project: list[Entry]
    invariants: list[Entry]
    threads: list[Entry]
    rules: list[Entry]
    last: list[Entry]
    preferences: list[Entry]
    upkeep: list[Entry]
    related: list[Entry]
    others: list[Entry]


def compose(screens: Screens, decay: Decay, request: Request) -> Brief:
    memory, stalled = screens.memory, set(decay.stalled)
    made = {
        block: entries.of_block(
            screens, block, heading, _NOUNS.get(heading, "fact"), request.gone, _marks(screens, block, block in stalled)
        )
        for block, heading in _blocks(screens, decay, request.steered).items()
    }
    withheld = [_name(screens, block) for block in made if screens[block.path].is_suspect(*block.span)]

    def under(heading: str) -> list[Entry]:
        return [entry for entry in made.values() if entry.heading == heading]

    parts = _Parts(
        under(_HANDOFFS),
        brief_sections.project(screens),
        under(_INVARIANTS),
        under(_THREADS),
        brief_sections.instructions(screens),
        brief_sections.last_session(screens, request.agent),
        [*map(_personal, request.personal), *under(_PREFERENCES)],
        [*_naming(withheld), *brief_sections.upkeep(screens, decay, request.proposals)],
        under(_STEERED),
        under(_OTHERS),
    )
    page = [entry for part in parts for entry in part]
    # The trailer is longest before anything has been placed.
    room = request.budget - size(fenced("")) - size(_trailer(memory, page, len(page), request.budget))
    if room < 0:
        notice = f"The brief needs more than {request.budget} bytes."
        return Brief.of(notice if size(notice) <= request.budget else "", page, withheld)
    mine = [entry for block, entry in made.items() if entry.heading == _HANDOFFS and _is_for(block, request.agent)]
    steered = [made[fact] for fact in request.steered if not (fact.is_archived or fact.is_closed)]
    _fill(Sheet(room), parts, mine, steered, request.budget // 4)
    trailer = _trailer(memory, page, sum(entry.is_shortened for entry in page if entry.noun), request.budget)
    return Brief.of("\n".join([fenced("\n".join(lines(page)).strip()), trailer]), page, withheld)


def _fill(sheet: Sheet, parts: _Parts, mine: list[Entry], steered: list[Entry], share: int) -> None:
    """Hand out the room in order of need. A long text gets at most `share` bytes until all else has a headline."""
    sheet.grow([*parts.handoffs, *parts.invariants], NAME)
    sheet.grow(mine, HEADLINE)
    sheet.grow(parts.threads[:_FIRST_THREADS], NAME)
    sheet.grow(mine, WHOLE, share)
    sheet.grow([*parts.project, *parts.rules, *parts.last, *parts.upkeep], NAME)
    sheet.grow([*parts.invariants, *steered, *parts.handoffs, *parts.preferences], HEADLINE)
    sheet.grow(parts.threads, NAME)
    sheet.grow([*parts.project, *parts.threads, *parts.related], HEADLINE)
    sheet.grow([*steered[:1], *parts.invariants, *steered[1:2], *parts.preferences], WHOLE, share)
    sheet.grow([*parts.last, *parts.rules], HEADLINE)
    sheet.grow(parts.rules, WHOLE, share)
    sheet.grow(parts.others, HEADLINE)
    sheet.grow([entry for entry in parts.others if entry.id], NAME)
    sheet.grow([*parts.handoffs, *parts.invariants, *steered, *parts.preferences, *parts.others], WHOLE)
    sheet.grow([*parts.project, *parts.last, *parts.threads, *parts.related, *parts.rules], WHOLE)


def _blocks(screens: Screens, decay: Decay, steered: Sequence[Fact]) -> dict[Block, str]:
    """Each current fact and bullet with its heading. Invariants keep their order; of the rest, the useful are first."""
    memory, usage = screens.memory, Usage(decay)

    def usefulness(fact: Fact) -> float:
        return usage.activity(fact) + _CORE_ACTIVITY * (decay.standing(fact).tier == "core")

    invariants = [fact for fact in memory.current if fact.is_invariant]
    bullets = [
        bullet
        for file in (memory.continuity, *memory.thread_files)
        for bullet in file.bullets
        if not bullet.is_closed and (bullet.is_open or _is_content(bullet))
    ]
    bullets.sort(key=lambda bullet: not any(map(bullet.is_under, _RULE_SECTIONS)))
    facts = sorted(memory.current, key=lambda fact: -usefulness(fact))
    return {block: _heading(block, steered) for block in (*invariants, *steered, *facts, *bullets)}


def _is_content(bullet: Block) -> bool:
    """Project State is shown apart, and a seed's placeholder says nothing."""
    is_placeholder = re.fullmatch(r"[(_*]*(?:none|nothing)?(?: recorded)?(?: yet)?[.)_*]*", bullet.text.lower())
    return bullet.path == layout.CONTINUITY and not bullet.is_under(state.SECTION) and not is_placeholder


def _heading(block: Block, steered: Sequence[Fact]) -> str:
    is_live = not block.path.startswith(layout.ARCHIVE)
    if is_live and block.is_under(INVARIANTS):
        return _INVARIANTS
    if is_live and block.is_open:
        return _HANDOFFS if threads.is_handoff(block) else _THREADS
    if is_live and block.is_under("User Preferences"):
        return _PREFERENCES
    return _STEERED if block in steered else _OTHERS


def _marks(screens: Screens, block: Block, is_stalled: bool) -> list[str]:
    marks = ["stalled"] if is_stalled else []
    if block.is_open and (reader := threads.addressee(block)):
        marks.append(f"for {shorten(one_line(screens[block.path].clean(reader)), _READER)}")
    return marks


def _is_for(note: Block, agent: str) -> bool:
    """An empty name, on either side, is anyone's."""
    return brief_sections.is_same_agent(agent, threads.addressee(note))


def _personal(text: str) -> Entry:
    def form(level: int) -> str:
        return f"- (personal) {entries.whole(text) if level == WHOLE else entries.headline(text)}"

    return Entry(_PREFERENCES, form, _NOUNS[_PREFERENCES])


def _name(screens: Screens, block: Block) -> str:
    return screens.id(block) if isinstance(block, Fact) else f"{screens[block.path].name}:{block.line}"


def _naming(withheld: list[str]) -> list[Entry]:
    names = shorten(", ".join(withheld), _WITHHELD_NAMED)
    line = f"- {count(len(withheld), 'text')} withheld as suspicious-instruction, for a person to look at: {names}"
    return [Entry(brief_sections.UPKEEP, lambda _: line)] if withheld else []


def _trailer(memory: Memory, page: list[Entry], shortened: int, budget: int) -> str:
    past = {"closed or superseded": len(memory.live) - len(memory.current), "archived": len(memory.archived)}
    missing = [count(number, noun) for noun, number in left_out(page).items()]
    missing += [f"{number} {label}" for label, number in past.items() if number]
    sentences = (
        missing and f"Left out: {', '.join(missing)}.",
        shortened and f"Shortened: {shortened}.",
        "More is in `memtend show ID` and `memtend recall WORDS`.",
        budget >= _ROOMY and _HOW_TO_RECORD,
    )
    return " ".join(str(sentence) for sentence in sentences if sentence)
