"""What an agent needs at the start of a session, within a budget. The same input gives the same bytes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from memtend.decay import Decay
from memtend.model import layout, state, threads
from memtend.model.facts import INVARIANTS, Block, Fact
from memtend.recall import entries, standing
from memtend.recall.budget import HEADLINE, NAME, WHOLE, Entry, Sheet, lines, size
from memtend.recall.entries import Brief, Gone
from memtend.recall.fence import fenced
from memtend.recall.ranking import Usage
from memtend.recall.screen import Screens
from memtend.text import count, shorten

_HANDOFFS, _INVARIANTS, _THREADS, _PREFERENCES = "Hand-off notes", "Invariants", "Open threads", "Preferences"
_STEERED, _OTHERS = "Related to the task or the changed files", "Other facts"
_NOUNS = {_HANDOFFS: "hand-off note", _INVARIANTS: "invariant", _THREADS: "open thread", _PREFERENCES: "preference"}

# A core fact is seldom named in logs, because it is taken for granted. It counts as one used this recently.
_CORE_ACTIVITY = 0.25
# Past this many, naming threads gives way to saying what the invariants are.
_FIRST_THREADS = 40
_WITHHELD_NAMED = 300
# Bullets with no footer have no record of use. Those in these sections are the likeliest to matter.
_RULE_SECTIONS = ("Key Decisions", "Conventions", "Failure Lessons", "Procedures", "Stack & Tools")


class Request(NamedTuple):
    """`steered` are the facts that bear on the work in hand, the closest first. `personal` is screened."""

    budget: int
    agent: str
    steered: Sequence[Fact]
    personal: Sequence[str]
    gone: Gone


def compose(screens: Screens, decay: Decay, request: Request) -> Brief:
    blocks = _blocks(screens, decay, request.steered)
    withheld = [_name(screens, block) for block in blocks if screens[block.path].is_suspect(*block.span)]
    stalled = set(decay.stalled)
    made = {
        block: entries.of_block(
            screens, block, heading, _NOUNS.get(heading, "fact"), request.gone, _marks(screens, block, block in stalled)
        )
        for block, heading in blocks.items()
    }
    under = {title: [each for each in made.values() if each.heading == title] for title in (*_NOUNS, _STEERED, _OTHERS)}
    handoffs, invariants, open_threads = under[_HANDOFFS], under[_INVARIANTS], under[_THREADS]
    mine = [made[block] for block in blocks if blocks[block] == _HANDOFFS and _is_for(block, request.agent)]
    steered = [made[fact] for fact in request.steered if fact in made]
    preferences = [*map(_personal, request.personal), *under[_PREFERENCES]]
    project, rules = standing.project(screens), standing.instructions(screens)
    last, upkeep = standing.last_session(screens, request.agent), standing.upkeep(screens, decay) + _naming(withheld)
    page = [*handoffs, *project, *invariants, *open_threads, *rules, *last, *preferences, *upkeep]
    page += [*under[_STEERED], *under[_OTHERS]]

    archived = len(screens.memory.archived)
    room = request.budget - size(fenced("")) - size(_trailer(_left_out(page), len(page), archived))
    if room < 0:
        notice = f"The brief needs more than {request.budget} bytes."
        return Brief(notice if size(notice) <= request.budget else "", [], _left_out(page), withheld)
    sheet, share = Sheet(room), request.budget // 4
    # In order of need. One long text may take a share of the budget early, and more only if room is left over.
    sheet.grow([*handoffs, *invariants], NAME)
    sheet.grow(mine, HEADLINE)
    sheet.grow(open_threads[:_FIRST_THREADS], NAME)
    sheet.grow(mine, WHOLE, share)
    sheet.grow([*project, *rules, *last, *upkeep], NAME)
    sheet.grow([*invariants, *steered, *handoffs], HEADLINE)
    sheet.grow(open_threads, NAME)
    sheet.grow([*preferences, *project, *open_threads], HEADLINE)
    sheet.grow([*steered[:1], *invariants, *steered[1:3], *preferences], WHOLE, share)
    sheet.grow([*last, *rules], HEADLINE)
    sheet.grow(rules, WHOLE, share)
    sheet.grow(under[_OTHERS], HEADLINE)
    sheet.grow([*handoffs, *invariants, *steered, *project, *last, *under[_OTHERS], *open_threads, *page], WHOLE)
    sheet.grow([entry for entry in under[_OTHERS] if entry.id], NAME)

    short = sum(entry.is_shortened for entry in page if entry.noun)
    body = fenced("\n".join(lines(page)).strip() or "(nothing is recorded yet)" * (not page and room > 30))
    text = f"{body}\n{_trailer(_left_out(page), short, archived)}"
    return Brief(
        text, list(dict.fromkeys(each.id for each in page if each.level and each.id)), _left_out(page), withheld
    )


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
    is_placeholder = bullet.text.lower().lstrip("(_*").startswith("none") and len(bullet.text) < 30
    return (
        bullet.path == layout.CONTINUITY and not bullet.is_under(state.SECTION) and bool(bullet.text) > is_placeholder
    )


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
    reader = threads.addressee(block) if block.is_open else ""
    return [f"for {shorten(' '.join(screens[block.path].clean(reader).split()), 40)}"] * bool(reader) + [
        "stalled"
    ] * is_stalled


def _is_for(note: Block, agent: str) -> bool:
    """An empty name, on either side, is anyone's."""
    return standing.is_same_agent(agent, threads.addressee(note))


def _personal(text: str) -> Entry:
    def form(level: int) -> str:
        return f"- (personal) {entries.whole(text) if level == WHOLE else entries.headline(text)}"

    return Entry(_PREFERENCES, form, _NOUNS[_PREFERENCES])


def _name(screens: Screens, block: Block) -> str:
    return screens.id(block) if isinstance(block, Fact) else f"{screens[block.path].name}:{block.line}"


def _naming(withheld: list[str]) -> list[Entry]:
    names = shorten(", ".join(withheld), _WITHHELD_NAMED)
    line = f"- {count(len(withheld), 'text')} withheld as suspicious-instruction, for a person to look at: {names}"
    return [Entry(standing.UPKEEP, lambda _: line)] if withheld else []


def _left_out(page: list[Entry]) -> dict[str, int]:
    return dict(Counter(entry.noun or "other line" for entry in page if not entry.level))


def _trailer(left_out: dict[str, int], short: int, archived: int) -> str:
    """It is longest before anything has been placed, which is when its room is set aside."""
    missing = [count(number, noun) for noun, number in left_out.items()] + [f"{archived} archived"] * bool(archived)
    parts = [f"Left out: {', '.join(missing)}."] * bool(missing) + [f"Shortened: {short}."] * bool(short)
    return " ".join([*parts, "More is in `memtend show ID` and `memtend recall WORDS`."])
