"""Labelled traces of agent work, and how the miners score on them.

== name                       starts a trace; -- starts another session in it
lesson: SYMPTOM => FIX...     a failure lesson that should be proposed, by a piece of its symptom and of each step
procedure: STEP ; STEP        a procedure that should be proposed, by a piece of each step
$ ! ^ ?                       a command that passed, failed, was interrupted, or has no exit status
e PATH                        an edit; indented lines are the output of the command above
"""

from pathlib import Path
from typing import NamedTuple

from memtend.harnesses.events import FAILED, PASSED, UNFINISHED, UNKNOWN, Call
from memtend.learn import capture
from memtend.learn.pending import Ledger

FOLDER = Path(__file__).with_name("traces")
OUTCOMES = {"$": PASSED, "!": FAILED, "^": UNFINISHED, "?": UNKNOWN}


class Trace(NamedTuple):
    name: str
    labels: list
    sessions: list


class Score(NamedTuple):
    right: int
    wrong: list
    missed: list


def parse(text):
    traces = []
    for line in text.splitlines():
        mark, _, rest = line.partition(" ")
        if mark == "==":
            traces.append(Trace(rest, [], [[]]))
        elif mark == "--":
            traces[-1].sessions.append([])
        elif mark == "lesson:":
            traces[-1].labels.append(("failure", rest.split(" => ")))
        elif mark == "procedure:":
            traces[-1].labels.append(("procedure", rest.split(" ; ")))
        elif mark == "e":
            traces[-1].sessions[-1].append(Call(paths=(rest,)))
        elif mark in OUTCOMES:
            traces[-1].sessions[-1].append(Call(rest, OUTCOMES[mark]))
        elif line.startswith("  "):
            calls = traces[-1].sessions[-1]
            calls[-1] = calls[-1]._replace(output=f"{calls[-1].output}{line[2:]}\n")
    return traces


def proposals(trace):
    ledger = Ledger()
    sessions = [[capture.record(call, "/project", 0) for call in calls] for calls in trace.sessions]
    ledger.mine([(str(number), records) for number, records in enumerate(sessions)])
    return list(ledger.proposals.values())


def matches(proposal, label):
    """Every piece must be there, in order, and nothing more: a lesson padded with a needless step is wrong."""
    kind, pieces = label
    rest = proposal.text
    for piece in pieces:
        if piece not in rest:
            return False
        rest = rest.partition(piece)[2]
    return proposal.kind == kind and proposal.text.count(", then ") == len(pieces) - (2 if kind == "failure" else 1)


def score(traces):
    right, wrong, missed = 0, [], []
    for trace in traces:
        labels = list(trace.labels)
        for proposal in proposals(trace):
            if label := next((label for label in labels if matches(proposal, label)), None):
                labels.remove(label)
                right += 1
            else:
                wrong.append(f"{trace.name}: {proposal.text}")
        missed += [f"{trace.name}: {' / '.join(pieces)}" for _, pieces in labels]
    return Score(right, wrong, missed)
