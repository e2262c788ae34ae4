"""Procedures: commands that passed, in the same order, in several sessions."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from time import gmtime, strftime
from typing import NamedTuple

from memtend.core import shell
from memtend.harnesses.events import FAILED, UNFINISHED
from memtend.learn import capture, roles
from memtend.learn.capture import Record
from memtend.learn.proposal import PROCEDURE, Proposal, code
from memtend.learn.symptoms import key

SESSIONS = 3
_LONGEST = 12
_MOST_STEPS = 200
_FAILED = "!"
_VARYING = r"\d+|\"[^\"]* [^\"]*\"|'[^']* [^']*'"  # a version or a message differs each time
_EVERYDAY = (["git", "push"], ["git", "fetch"], ["gh", "pr"], ["glab", "mr"])
_SHELL_STATE = ("source", ".", "export", "unset")

Steps = tuple[str, ...]


class Trail(NamedTuple):
    """What outlasts a session's raw events: when it ended, and a fingerprint for each step, with ! if it failed."""

    seen: int
    steps: str


def trail(records: Sequence[Record]) -> tuple[Trail, dict[str, str]]:
    """A session's meaningful commands, and the wording of each fingerprint."""
    steps: list[str] = []
    wording = {}
    for record in records:
        line = shell.parts(record.command)
        has_ended = record.outcome != UNFINISHED and not shell.left_running(line)
        work = capture.working(line) if has_ended else []
        for part in work:
            if roles.program(part)[:2] != ["git", "commit"] and not roles.only_asks(part):
                text = shell.standalone([part])
                step = key("", re.sub(_VARYING, "0", text))
                wording[step] = text
                steps.append(step + (_FAILED if record.outcome == FAILED and part is work[-1] else ""))
    return Trail(records[-1].time if records else 0, " ".join(steps[-_MOST_STEPS:])), wording


def common_steps(trails: Mapping[str, Trail], sessions: int = SESSIONS) -> set[str]:
    """The steps that at least this many sessions ran."""
    counts: Counter[str] = Counter()
    for each in trails.values():
        counts.update(set(each.steps.replace(_FAILED, "").split()))
    return {step for step, count in counts.items() if count >= sessions}


def procedures(trails: Mapping[str, Trail], wording: Mapping[str, str]) -> Iterator[Proposal]:
    """The longest sequences only. A command that few sessions ran does not break a sequence."""
    passed, failed = _tally(trails, common_steps(trails) & wording.keys())
    frequent = [steps for steps, sessions in passed.items() if len(set(sessions)) >= SESSIONS]
    chosen: list[Steps] = []
    for steps in sorted(frequent, key=lambda steps: (-len(steps), -len(passed[steps]))):
        if not any(overlaps(steps, other) for other in chosen) and _is_particular([wording[step] for step in steps]):
            chosen.append(steps)
            failures = sum(failed[steps[:length]] for length in range(2, len(steps) + 1))
            yield _proposal(steps, wording, passed[steps], failures, trails)


def overlaps(steps: Sequence[str], other: Sequence[str]) -> bool:
    """Whether `other` already says most of what `steps` would."""
    return 2 * len(set(steps).intersection(other)) > len(steps)


def _tally(trails: Mapping[str, Trail], common: set[str]) -> tuple[dict[Steps, list[str]], Counter[Steps]]:
    """For each sequence of common steps, the session of each pass, and how often its last step failed."""
    passed: dict[Steps, list[str]] = {}
    failed: Counter[Steps] = Counter()
    for session, each in trails.items():
        for steps, has_passed in _runs([step for step in each.steps.split() if step.rstrip(_FAILED) in common]):
            if has_passed:
                passed.setdefault(steps, []).append(session)
            else:
                failed[steps] += 1
    return passed, failed


def _runs(steps: list[str]) -> Iterator[tuple[Steps, bool]]:
    """Each stretch of distinct steps that passed up to its last, and whether that passed too."""
    steps = [step for step, _ in groupby(steps)]  # a step that is repeated at once counts once
    for start, first in enumerate(steps):
        if not first.endswith(_FAILED):
            yield from _runs_from(first, steps[start + 1 : start + 2 * _LONGEST])


def _runs_from(first: str, later: list[str]) -> Iterator[tuple[Steps, bool]]:
    """After a step fails, a run goes on only if that step is tried again next."""
    run: Steps = (first,)
    retrying = ""
    for step in later:
        name = step.rstrip(_FAILED)
        if name in run or len(run) == _LONGEST or retrying not in ("", name):
            return
        has_passed = name == step
        yield (*run, name), has_passed
        if has_passed:
            run, retrying = (*run, name), ""
        else:
            retrying = name


def _is_particular(commands: list[str]) -> bool:
    """Every project activates an environment, runs its tests, pushes and opens a request."""
    programs: list[list[str]] = []
    for command in commands:
        programs += map(roles.program, shell.parts(command))
    return sum(bool(words) and words[:2] not in _EVERYDAY and words[0] not in _SHELL_STATE for words in programs) >= 2


def _proposal(
    steps: Steps, wording: Mapping[str, str], passes: list[str], failures: int, trails: Mapping[str, Trail]
) -> Proposal:
    commands, sessions = [wording[step] for step in steps], list(dict.fromkeys(passes))
    runs = len(passes) + failures
    rate = f"{len(passes)} of {runs} runs passed ({100 * len(passes) // runs}%), in {len(sessions)} sessions"
    text = f"Run in this order: {', then '.join(map(code, commands))}. When it was recorded, {rate}."
    times = sorted(trails[session].seen for session in sessions)
    days = dict.fromkeys(strftime("%Y-%m-%d", gmtime(each)) for each in times[-5:])
    last_line = shell.parts(commands[-1])
    title = " ".join(["steps", *last_line[-1].words[:3]]) if last_line else "steps"
    evidence = [rate, f"last seen: {', '.join(days)}"]
    return Proposal(key("p", " ".join(steps)), PROCEDURE, text, title, evidence, sessions, times[-1], list(steps))
