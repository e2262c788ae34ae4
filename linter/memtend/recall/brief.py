"""What an agent needs at the start of a session, within a budget. The same input gives the same bytes."""

from collections.abc import Iterable, Sequence
from itertools import chain
from types import MappingProxyType
from typing import NamedTuple

from memtend.core import layout, markdown, state, threads
from memtend.core.decay import Decay
from memtend.core.facts import INVARIANTS, Block, Fact
from memtend.core.memory import Memory
from memtend.core.text import count, one_line, shorten
from memtend.recall import brief_project, brief_upkeep, drift_marks, entries
from memtend.recall.brief_elsewhere import Elsewhere
from memtend.recall.drift_marks import Drift
from memtend.recall.entries import HEADLINE, NAME, WHOLE, Brief, Entry, Gone, Sheet, left_out, lines, size
from memtend.recall.fence import fenced
from memtend.recall.ranking import History
from memtend.secrets.screening import SafeFiles

_HANDOFFS, _INVARIANTS, _THREADS, _PREFERENCES = "Hand-off notes", "Invariants", "Open threads", "Preferences"
_STEERED, _OTHERS = "Related to the task or the changed files", "Other facts"
_NOUNS = {_HANDOFFS: "hand-off note", _INVARIANTS: "invariant", _THREADS: "open thread", _PREFERENCES: "preference"}

# A core fact is seldom named in logs, because it is taken for granted. It counts as one used this recently.
_CORE_ACTIVITY = 0.25
# Past this many, naming threads gives way to saying what the invariants are.
_FIRST_THREADS = 40
# Past this many, inherited invariants wait for this memory's threads and instructions.
_FIRST_INHERITED = 10
_READER = 40
# In words, because one harness escapes angle brackets.
_HOW_TO_RECORD = "To record: `memtend add -`, with the text in a here-document whose 'EOF' is quoted."
_HOW_TO_REPORT = "Put anything worth remembering in your report."
_MORE = "More is in `memtend show ID` and `memtend recall WORDS`."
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
    is_subagent: bool = False
    drift: Drift = MappingProxyType({})
    harvest: str = ""
    elsewhere: Elsewhere = Elsewhere()


class _Parts(NamedTuple):
    """In the order that they are printed."""

    handoffs: list[Entry]
    project: list[Entry]
    invariants: list[Entry]
    inherited: Sequence[Entry]
    threads: list[Entry]
    work_trees: Sequence[Entry]
    packages: Sequence[Entry]
    rules: list[Entry]
    last: list[Entry]
    preferences: list[Entry]
    upkeep: list[Entry]
    related: list[Entry]
    related_elsewhere: Sequence[Entry]
    others: list[Entry]
    above: Sequence[Entry]


def compose(screens: SafeFiles, decay: Decay, request: Request) -> Brief:
    made = _block_entries(screens, decay, request)
    withheld = _withheld(screens, made)
    parts = _parts(screens, decay, request, list(made.values()), withheld)
    if request.is_subagent:
        # Hand-offs, threads and upkeep are the business of the agent that started it.
        parts = parts._replace(handoffs=[], threads=[], work_trees=[], last=[], upkeep=[])
    page = list(chain.from_iterable(parts))
    scoped = sum(fact not in made for fact in screens.memory.current)
    # The trailer is longest before anything has been placed.
    room = request.budget - size(fenced("")) - size(_trailer(screens.memory, page, len(page), request, scoped))
    if room < 0:
        notice = f"The brief needs more than {request.budget} bytes."
        return Brief.of(notice if size(notice) <= request.budget else "", page, withheld)
    mine = [entry for block, entry in made.items() if entry in parts.handoffs and _is_for(request.agent, block)]
    _fill(Sheet(room), parts, mine, _steered_entries(request, made, page), request.budget // 4)
    shortened = sum(entry.is_shortened for entry in page if entry.noun)
    trailer = _trailer(screens.memory, page, shortened, request, scoped)
    return Brief.of("\n".join([fenced("\n".join(lines(page)).strip()), trailer]), page, withheld)


def _steered_entries(request: Request, made: dict[Block, Entry], page: list[Entry]) -> list[Entry]:
    live = [made[fact] for fact in request.steered if not (fact.is_archived or fact.is_closed)]
    return [entry for entry in live if entry in page]


def _block_entries(screens: SafeFiles, decay: Decay, request: Request) -> dict[Block, Entry]:
    """An entry for each current fact and bullet. Invariants keep their order; of the rest, the useful are first.

    A fact with a scope waits until its files are touched, unless it is core or bears on the work in hand.
    """
    memory, history, stalled = screens.memory, History(decay), set(decay.stalled)

    def is_core(fact: Fact) -> bool:
        return decay.standing(fact).tier == "core"

    def usefulness(fact: Fact) -> float:
        return history.activity(fact) + (_CORE_ACTIVITY if is_core(fact) else 0)

    invariants = [fact for fact in memory.current if fact.is_invariant]
    general = [fact for fact in memory.current if not fact.scope or fact.is_open or is_core(fact)]
    facts = sorted(general, key=lambda fact: (fact.id in request.drift, -usefulness(fact)))
    made = {}
    for block in dict.fromkeys([*invariants, *request.steered, *facts, *_bullets(memory)]):
        heading = _heading(block, request.steered)
        marks = _marks(screens, block, block in stalled)
        if isinstance(block, Fact):
            marks += drift_marks.marks(request.drift.get(block.id, ()))
        made[block] = entries.of_block(screens, block, heading, _NOUNS.get(heading, "fact"), request.gone, marks)
    return made


def _parts(screens: SafeFiles, decay: Decay, request: Request, blocks: list[Entry], withheld: list[str]) -> _Parts:
    def under(heading: str) -> list[Entry]:
        return [entry for entry in blocks if entry.heading == heading]

    return _Parts(
        handoffs=under(_HANDOFFS),
        project=brief_project.overview(screens),
        invariants=under(_INVARIANTS),
        inherited=request.elsewhere.invariants,
        threads=under(_THREADS),
        work_trees=request.elsewhere.work_trees,
        packages=request.elsewhere.packages,
        rules=[*brief_project.instructions(screens), *request.elsewhere.instructions],
        last=brief_project.last_session(screens, request.agent),
        preferences=[*map(_personal, request.personal), *under(_PREFERENCES)],
        upkeep=brief_upkeep.due(screens, decay, withheld, request.elsewhere.warnings, request.proposals),
        related=under(_STEERED),
        related_elsewhere=request.elsewhere.related,
        others=under(_OTHERS),
        above=request.elsewhere.above,
    )


def _fill(sheet: Sheet, parts: _Parts, mine: list[Entry], steered: list[Entry], share: int) -> None:
    """Hand out the room in order of need. A long text gets at most `share` bytes until all else has a headline."""
    sheet.grow([*parts.handoffs, *parts.invariants], NAME)
    sheet.grow(mine, HEADLINE)
    sheet.grow(parts.threads[:_FIRST_THREADS], NAME)
    sheet.grow(mine, WHOLE, share)
    sheet.grow([*parts.project, *parts.rules, *parts.last, *parts.upkeep], NAME)
    sheet.grow([*parts.invariants, *steered, *parts.handoffs, *parts.preferences], HEADLINE)
    sheet.grow(parts.threads, NAME)
    # Other memories get room only once each of this one's invariants has its headline.
    if any(entry.level < HEADLINE for entry in parts.invariants):
        parts = parts._replace(inherited=[], work_trees=[], packages=[], related_elsewhere=[], above=[])
    sheet.grow([*parts.inherited[:_FIRST_INHERITED], *parts.related_elsewhere, *parts.work_trees], HEADLINE)
    sheet.grow([*parts.work_trees, *parts.packages], NAME)
    sheet.grow([*parts.project, *parts.threads, *parts.related], HEADLINE)
    sheet.grow([*steered[:1], *parts.invariants, *steered[1:2], *parts.preferences], WHOLE, share)
    sheet.grow([*parts.last, *parts.rules], HEADLINE)
    sheet.grow(parts.rules, WHOLE, share)
    sheet.grow([*parts.inherited, *parts.others], HEADLINE)
    sheet.grow([entry for entry in parts.others if entry.id], NAME)
    sheet.grow(parts.above, HEADLINE)
    sheet.grow([*parts.handoffs, *parts.invariants, *steered, *parts.preferences, *parts.others], WHOLE)
    sheet.grow([*parts.project, *parts.last, *parts.threads, *parts.related, *parts.rules], WHOLE)
    if all(entry.level == WHOLE for entry in parts.invariants):
        sheet.grow([*parts.inherited, *parts.related_elsewhere, *parts.work_trees, *parts.above], WHOLE)


def _bullets(memory: Memory) -> list[Block]:
    """The bullets with no footer that say something, those in the sections of rules first."""
    bullets: list[Block] = []
    for file in (memory.continuity, *memory.thread_files):
        bullets += [each for each in file.bullets if not each.is_closed and (each.is_open or _is_content(each))]
    return sorted(bullets, key=lambda bullet: not any(map(bullet.is_under, _RULE_SECTIONS)))


def _is_content(bullet: Block) -> bool:
    """Project State is shown apart, and a placeholder says nothing."""
    if bullet.path != layout.CONTINUITY or bullet.is_under(state.SECTION):
        return False
    return not markdown.is_placeholder(bullet.text)


def _heading(block: Block, steered: Sequence[Fact]) -> str:
    is_live = not block.path.startswith(layout.ARCHIVE)
    if is_live and block.is_under(INVARIANTS):
        return _INVARIANTS
    if is_live and block.is_open:
        return _HANDOFFS if threads.is_handoff(block) else _THREADS
    if is_live and block.is_under("User Preferences"):
        return _PREFERENCES
    return _STEERED if block in steered else _OTHERS


def _marks(screens: SafeFiles, block: Block, is_stalled: bool) -> list[str]:
    marks = ["stalled"] if is_stalled else []
    if block.is_open and (reader := threads.addressee(block)):
        marks.append(f"for {shorten(one_line(screens[block.path].clean(reader)), _READER)}")
    return marks


def _is_for(agent: str, note: Block) -> bool:
    """An empty name, on either side, is anyone's."""
    return brief_project.is_same_agent(agent, threads.addressee(note))


def _personal(text: str) -> Entry:
    def form(level: int) -> str:
        return f"- (personal) {entries.whole(text) if level == WHOLE else entries.headline(text)}"

    return Entry(_PREFERENCES, form, _NOUNS[_PREFERENCES])


def _withheld(screens: SafeFiles, blocks: Iterable[Block]) -> list[str]:
    """The ids, or the places, of those that look like an attempt to instruct the reader."""
    names = []
    for block in blocks:
        screen = screens[block.path]
        if screen.is_suspect(*block.span):
            names.append(screens.id(block) if isinstance(block, Fact) else f"{screen.name}:{block.line}")
    return names


def _trailer(memory: Memory, page: list[Entry], shortened: int, request: Request, scoped: int) -> str:
    if request.is_subagent:
        return f"{_MORE} {_HOW_TO_REPORT}"
    past = {
        "scoped to files": scoped,
        "closed or superseded": len(memory.live) - len(memory.current),
        "archived": len(memory.archived),
    }
    missing = [count(number, noun) for noun, number in left_out(page).items()]
    missing += [f"{number} {label}" for label, number in past.items() if number]
    if memory.lacks_archive:
        missing.append("older archive files")
    sentences = []
    if missing:
        sentences.append(f"Left out: {', '.join(missing)}.")
    if shortened:
        sentences.append(f"Shortened: {shortened}.")
    sentences.append(_MORE)
    if request.budget >= _ROOMY:
        sentences += filter(None, [_HOW_TO_RECORD, request.harvest])
    return " ".join(sentences)
