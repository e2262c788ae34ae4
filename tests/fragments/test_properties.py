"""Random branches that land in any order, with folds in between, and folds that are killed."""

import itertools
import random
from datetime import UTC, datetime, timedelta

import pytest

from memtend.core import footer, threads
from memtend.core.memory import Memory
from memtend.core.snapshot import Overlay
from memtend.fragments.merging import decided_fields
from memtend.store import transaction
from memtend.store.history import Activity
from memtend.store.laying import with_fragments
from memtend.write import branching, edits, facts, mend, review, session_log, verify
from memtend.write import threads as thread_verbs
from memtend.write.draft import Draft
from tests.fragments.team import FILES, PAST_THE_WINDOW, Team
from tests.support import CONTINUITY, continuity, fact, logs

START = datetime(2026, 3, 3, tzinfo=UTC)
BRANCHES = 3
SHARED = [f"shared-{number}" for number in range(2 * BRANCHES)]


def opened(files, off_default=False):
    return with_fragments(Memory(Overlay(files), off_default=lambda: off_default))


def one_step(draft, draw, own):
    """Any branch may add, use, scope, pin, update and close. Only one rewords or supersedes a given fact."""
    words = f"Item Q{draw.randrange(10**9)}Q."
    current = draft.memory.current
    anything = draw.choice([each.id for each in current if not each.is_thread])
    mine = [each.id for each in current if not each.is_thread and (each.id in own or each.id not in SHARED)]
    open_threads = [each.id for each in current if each.is_open]
    steps = [
        lambda: facts.add(draft, words, kind=draw.choice(list(facts.SECTIONS))),
        lambda: thread_verbs.open_thread(draft, words),
        lambda: facts.use(draft, [anything]),
        lambda: edits.set_fields(draft, [(draft.memory.by_id[anything], {"scope": f"src/{draw.randrange(3)}"})]),
        lambda: edits.set_fields(draft, [(draft.memory.by_id[anything], {"tier": "core"})]),
        lambda: edits.set_state(draft, "status", words),
    ]
    if mine:
        steps += [
            lambda: facts.supersede(draft, draw.choice(mine), words),
            lambda: mend.reword(draft, draw.choice(mine), words),
        ]
    if open_threads:
        steps += [lambda: thread_verbs.update(draft, draw.choice(open_threads), words, draw.random() < 0.3)] * 3
        steps += [lambda: thread_verbs.close(draft, draw.choice(open_threads), words, draw.random() < 0.3)]
    draw.choice(steps)()


def branch(base, draw, own):
    """The files that it adds."""
    files, now = dict(base), START + timedelta(hours=draw.randrange(48))
    for _ in range(6):
        now += timedelta(hours=draw.choice([0, 0, 20]))
        draft = Draft(opened(files, off_default=True), "Codex", now)
        one_step(draft, draw, own)
        session_log.finish(draft, "Worked.")
        verify.verify(draft)
        added = branching.as_fragment(draft)
        assert not added.keys() & files.keys()
        files |= added
    return {path: data for path, data in files.items() if path not in base}


def folded(files):
    draft = Draft(opened(files), "Codex", START + timedelta(days=30))
    review.plan(draft, lambda *_: Activity(set()))
    verify.verify(draft, ["fragment", "footer", "duplicate-id", "both"])
    return {path: data for path, data in (files | draft.before.laid.changes | draft.changes).items() if data}


def essence(memory):
    held = {"status": memory.state_value("status")}
    for key, each in memory.by_id.items():
        fields = {name: sorted(footer.texts(value)) for name, value in decided_fields(each).items()}
        fields.pop("origin", None)  # a review fills it in
        if fields.get("clashes-with") == [key]:
            del fields["clashes-with"]  # a pin met a supersession, unless the superseding branch had pinned it too
        held[key] = (each.text, each.is_thread and threads.state(each), fields)
    return held


@pytest.mark.parametrize("seed", range(12))
def test_any_order_of_landing_gives_the_same_memory(seed):
    draw = random.Random(seed)
    base = FILES | {CONTINUITY: continuity("".join(map(fact, SHARED)))}
    base = {path: text.encode() for path, text in base.items()}
    branches = [branch(base, draw, SHARED[number::BRANCHES]) for number in range(BRANCHES)]
    expected = essence(opened(base | {path: data for files in branches for path, data in files.items()}))
    assert not any("clashes-with" in each[2] for key, each in expected.items() if key != "status")
    for order in itertools.permutations(branches):
        main = base
        for files in (*order, draw.choice(order)):  # the last was squashed, and lands again
            main = main | files
            main = folded(main) if draw.random() < 0.6 else main
        main = folded(main)
        assert not opened(main).laid.fragments
        assert essence(opened(main)) == expected
        assert folded(main) == main


class Killed(BaseException):
    pass


@pytest.mark.parametrize("loses_journal", [False, True])
def test_a_fold_killed_at_any_step_loses_nothing(tmp_path, monkeypatch, loses_journal):
    team = Team.create(tmp_path / "repo", FILES | logs(PAST_THE_WINDOW))
    team.on(
        "a",
        ["add", "Use local time.", "--id", "time-zone"],
        ["edit", "time-zone", "Use UTC."],
        ["supersede", "retry-limit", "Never retry."],
        ["thread", "update", "ship-euros", "Rates are in."],
        ["thread", "open", "Open a kiosk."],
    )
    team.land("a")

    def said():
        return {key: (each["text"], each["superseded_by"]) for key, each in team.facts().items()}

    expected, apply = said(), transaction.Journal.apply
    for survived in itertools.count():

        def apply_until_killed(journal, entry, survived=survived):
            if entry.number == survived:
                raise Killed
            apply(journal, entry)

        with monkeypatch.context() as patch:
            patch.setattr(transaction.Journal, "apply", apply_until_killed)
            try:
                review.review(review.Writer(str(team.path)))
                break
            except Killed:
                pass
        assert said() == expected
        if loses_journal:
            team.git("clean", "-qfdx", ".memtend")
        team.ok("review")
        assert said() == expected and team.fragments() == [] and team.findings() == []
        team.git("reset", "-q", "--hard")
        team.git("clean", "-qfdx")
    assert survived > 10
