"""What an agent needs at the start of a session, within a budget. The same input gives the same bytes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from types import MappingProxyType
from typing import NamedTuple

from memtend.core import layout, logs, markdown, state, threads, wording
from memtend.core.decay import Decay
from memtend.core.facts import INVARIANTS, Block, Fact, FactFile
from memtend.core.logs import Log
from memtend.core.memory import Memory
from memtend.core.text import count, one_line, shorten
from memtend.recall import drift_marks, entries, headlines
from memtend.recall.brief_elsewhere import INSTRUCTIONS, Elsewhere
from memtend.recall.drift_marks import Drift
from memtend.recall.entries import HEADLINE, NAME, WHOLE, Brief, Entry, Gone, Sheet, left_out, lines, size
from memtend.recall.fence import fenced
from memtend.recall.ranking import History
from memtend.recall.waiting import waiting
from memtend.secrets.screening import WITHHELD, SafeFiles, leaks

_HANDOFFS, _INVARIANTS, _THREADS, _PREFERENCES = "Hand-off notes", "Invariants", "Open threads", "Preferences"
_STEERED, _OTHERS = "Related to the task or the changed files", "Other facts"
_UPKEEP = "Upkeep due"
_NOUNS = {_HANDOFFS: "hand-off note", _INVARIANTS: "invariant", _THREADS: "open thread", _PREFERENCES: "preference"}

# A core fact is seldom named in logs, because it is taken for granted. It counts as one used this recently.
_CORE_ACTIVITY = 0.25
# Past this many, naming threads gives way to saying what the invariants are.
_FIRST_THREADS = 40
# Past this many, inherited invariants wait for this memory's threads and instructions.
_FIRST_INHERITED = 10
_WITHHELD_NAMED = 300
_READER = 40
# In words, because one harness escapes angle brackets.
_HOW_TO_RECORD = "To record: `memtend add -`, with the text in a here-document whose 'EOF' is quoted."
_HOW_TO_REPORT = "Put anything worth remembering in your report."
_MORE = "More is in `memtend show ID` and `memtend recall WORDS`."
# A smaller budget goes to the memory itself.
_ROOMY = 2000
# Bullets with no footer have no record of use. Those in these sections are the likeliest to matter.
_RULE_SECTIONS = ("Key Decisions", "Conventions", "Failure Lessons", "Procedures", "Stack & Tools")
# The most characters at each level.
_STATUS = {NAME: 100, HEADLINE: 240, WHOLE: 600}
_SUMMARY = {NAME: 160, HEADLINE: 480, WHOLE: 1200}
_SECTIONS = 200
_LOOK_BACK = 10
_FAULTS_NAMED = 3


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
    steered = [made[fact] for fact in request.steered if not (fact.is_archived or fact.is_closed)]
    steered = [entry for entry in steered if entry in page]
    _fill(Sheet(room), parts, mine, steered, request.budget // 4)
    trailer = _trailer(screens.memory, page, sum(entry.is_shortened for entry in page if entry.noun), request, scoped)
    return Brief.of("\n".join([fenced("\n".join(lines(page)).strip()), trailer]), page, withheld)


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
        project=_project(screens),
        invariants=under(_INVARIANTS),
        inherited=request.elsewhere.invariants,
        threads=under(_THREADS),
        work_trees=request.elsewhere.work_trees,
        packages=request.elsewhere.packages,
        rules=[*_instructions(screens), *request.elsewhere.instructions],
        last=_last_session(screens, request.agent),
        preferences=[*map(_personal, request.personal), *under(_PREFERENCES)],
        upkeep=_upkeep(screens, decay, withheld, request),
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
    return _is_same_agent(agent, threads.addressee(note))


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


def _project(screens: SafeFiles) -> list[Entry]:
    found = []
    for key in ("project", "status"):
        if value := _state(screens, key):
            found.append(_project_line(key.capitalize(), value))
    if line := headlines.vision(screens):
        vision = screens.memory.vision
        found.append(_project_line(f"Vision ({screens.id(vision)})" if vision else "Vision", line, shortest=HEADLINE))
    return found


def _state(screens: SafeFiles, key: str) -> str:
    screen, entry = screens[layout.CONTINUITY], screens.memory.state_entry(key)
    if not entry:
        return ""
    return WITHHELD if screen.is_suspect(entry.start, entry.end) else headlines.plain(screen.clean(entry.value))


def _project_line(label: str, text: str, shortest: int = NAME) -> Entry:
    return Entry("Project", lambda level: f"- {label}: {shorten(text, _STATUS[max(level, shortest)])}")


def _instructions(screens: SafeFiles) -> list[Entry]:
    """A pointer, then the pointer with the file's sections, then the file."""
    memory, screen, path = screens.memory, screens[layout.INSTRUCTIONS], layout.INSTRUCTIONS
    text = memory.source(path).text
    if screen.is_garbled or not headlines.opening(text, _SECTIONS):
        return []

    def form(level: int) -> str:
        if screen.is_suspect(0, len(text)):
            return f"- {path}: {WITHHELD}"
        if level == WHOLE:
            body = re.sub(r"\A# .*", "", wording.without_comments(screen.clean(text))).strip()
            return f"- {path}, in full:\n  {entries.whole(body)}"
        titles = [headlines.plain(screen.clean(each.title)) for each in memory.file(path).sections if not each.parents]
        sections = f" Sections: {shorten('; '.join(titles), _SECTIONS)}" if titles and level == HEADLINE else ""
        return f"- The project's rules are in {path}, and are not repeated here.{sections}"

    return [Entry(INSTRUCTIONS, form)]


def _last_session(screens: SafeFiles, agent: str) -> list[Entry]:
    newest_first = screens.memory.logs[-_LOOK_BACK:][::-1]
    if not newest_first:
        return []
    log, summary = _last_work(screens, newest_first)
    writer = screens.agent(log) or "an unnamed agent"
    other = ", another agent" if agent and not _is_same_agent(agent, writer) else ""
    label = f"{screens[log.path].name}, by {writer}{other}"
    found = [Entry("Last session", lambda level: f"- {label}: {headlines.opening(summary, _SUMMARY[level])}")]
    newest = newest_first[0]
    if newest.is_unfinished and newest is not log:
        found.append(_fixed("Last session", f"- A later log has no summary yet: {screens[newest.path].name}"))
    return found


def _last_work(screens: SafeFiles, newest_first: Sequence[Log]) -> tuple[Log, str]:
    """The last log that tells of work, and its summary. One that is unfinished, or only a review, is passed over."""
    for log in newest_first:
        if not log.is_unfinished and (summary := _summary(screens, log)):
            return log, summary
    return newest_first[0], "(no account of work)"


def _summary(screens: SafeFiles, log: Log) -> str:
    screen, source = screens[log.path], screens.memory.source(log.path)
    if screen.is_garbled or not screens.memory.digest(log.path):
        return "(the log cannot be read)"
    if screen.is_suspect(0, len(source.text)):
        return WITHHELD
    text = screen.clean(logs.summary(source))
    text = markdown.blanked(text, logs.sections(logs.visible(text), logs.REVIEW))
    return text if headlines.opening(text, _SUMMARY[NAME]) not in ("", logs.ONLY_A_REVIEW) else ""


def _is_same_agent(first: str, second: str) -> bool:
    """Whether the words of one name are among those of the other, as with "claude" and "Claude Code"."""
    one, other = (set(re.findall(r"[^\W_]+", name.lower())) for name in (first, second))
    return one <= other or other <= one


def _upkeep(screens: SafeFiles, decay: Decay, withheld: list[str], request: Request) -> list[Entry]:
    due = list(request.elsewhere.warnings)
    if withheld:
        names = shorten(", ".join(withheld), _WITHHELD_NAMED)
        due.append(
            f"{count(len(withheld), 'text')} withheld as suspicious-instruction, for a person to look at: {names}"
        )
    due += [*_damage(screens), *_approvals_due(screens.memory), *_reviews_due(decay)]
    if request.proposals:
        lessons = count(request.proposals, "proposal")
        due.append(f"Waiting for a verdict: {lessons} from captured work; `memtend learn` lists them.")
    return [_fixed(_UPKEEP, f"- {line}") for line in due]


def _fixed(heading: str, line: str) -> Entry:
    return Entry(heading, lambda _: line)


def _damage(screens: SafeFiles) -> Iterator[str]:
    memory = screens.memory
    files: list[FactFile] = [memory.continuity, *memory.thread_files]
    paths = [*(file.path for file in files), *filter(memory.has, (layout.INSTRUCTIONS, layout.VISION))]
    unreadable = [memory.fault(path) for path in paths if memory.has(path)]
    for fault in list(filter(None, unreadable))[:_FAULTS_NAMED]:
        yield f"{screens[fault.path].name} {fault.message}, so this brief may be incomplete; cure: {fault.help}."
    if faults := sum(len(file.faults) for file in files):
        yield f"Fact footers have {count(faults, 'error')}, which `memtend lint` lists."
    if any(_has_conflict(file) for file in files):
        yield "Memory holds an unresolved merge conflict, so facts here may disagree; `memtend resolve` handles it."
    if any(leaks(memory, path) for path in paths):
        yield "Memory holds a secret or personal data, redacted here; `memtend redact` removes it."


def _approvals_due(memory: Memory) -> Iterator[str]:
    """Only the ids are told: what a proposal says must not steer an agent before a person has agreed."""
    if changes := [row["change"] for row in waiting(memory)]:
        listed = shorten("; ".join(changes), _WITHHELD_NAMED)
        yield f"Waiting for a person's approval, and not in force: {listed}. `memtend approve` lists them."


def _reviews_due(decay: Decay) -> Iterator[str]:
    if decay.review_due:
        yield f"A review is due: {one_line(decay.review_due)}; `memtend review` runs it."
    if decay.invariants_due and not decay.memory.is_off_default:
        yield "The invariants are due to be reconfirmed by a person; the next review opens a thread for that."
    if decay.stalled:
        stalled, window = count(len(decay.stalled), "thread"), decay.policy.thread_stale_window
        yield f"{stalled} stalled (no use in {window} sessions); a person closes or reaffirms each."


def _has_conflict(file: FactFile) -> bool:
    text = file.source.text
    return "<<<<<<< " in text and "\n<<<<<<< " in "\n" + logs.visible(text)
