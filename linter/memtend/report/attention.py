"""What needs a person, the most urgent first: each case with its evidence and the commands that settle it."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from memtend.core import layout, threads
from memtend.core.decay import INVARIANTS_THREAD
from memtend.core.text import count, shorten
from memtend.recall import waiting
from memtend.report.catalogue import Catalogue, Row, labelled
from memtend.report.survey import Survey
from memtend.setup.seed import VISION_THREAD

URGENT, DECISION, UPKEEP = LEVELS = ("urgent", "decision", "upkeep")

# Warnings that cannot wait, each with its heading.
_URGENT_RULES = {
    "secret-material": "Secrets or personal data are in the memory",
    "suspicious-instruction": "Text reads like an attempt to steer an agent",
}
# Warnings that a review clears, or that have an entry of their own.
_COVERED_RULES = ("overdue", "stale-metadata", "review-overdue", "thread-stale", "invariants-due")


class Choice(NamedTuple):
    """`when` says what the person has decided, if they run the command."""

    when: str
    command: str


class Case(NamedTuple):
    """One thing to decide or mend. `evidence` may hold code in backticks; `change` is the lines of a proposal."""

    facts: Sequence[str] = ()
    evidence: Sequence[str] = ()
    choices: Sequence[Choice] = ()
    title: str = ""
    change: Sequence[str] = ()


class Concern(NamedTuple):
    """Cases of one kind. `key` names it in the page's address."""

    level: str
    key: str
    title: str
    cases: list[Case]
    advice: str = ""

    def as_json(self) -> Row:
        cases = [
            {
                "facts": case.facts,
                "evidence": [line for line in (case.title, *case.evidence, *case.change) if line],
                "commands": [choice.command for choice in case.choices],
            }
            for case in self.cases
        ]
        facts = list(dict.fromkeys(fact_id for case in self.cases for fact_id in case.facts))
        return {"level": self.level, "title": self.title, "facts": facts, "cases": cases}


def concerns(survey: Survey, catalogue: Catalogue) -> list[Concern]:
    open_threads = [catalogue.facts[fact_id] for fact_id in survey.groups["open_threads"]]
    found = [
        *_urgent_findings(survey),
        *_decisions(survey, catalogue, open_threads),
        *_confirmations(survey, open_threads),
        *_upkeep(survey),
    ]
    return [concern for concern in found if concern.cases]


def verdict(found: list[Concern]) -> tuple[str, str]:
    """The level of the worst concern, or "good", and the sentence that opens the page. It counts cases."""
    levels = [concern.level for concern in found for _ in concern.cases]
    if number := levels.count(URGENT):
        return URGENT, f"{count(number, 'problem')} to mend now"
    if number := levels.count(DECISION):
        return DECISION, f"No errors; {count(number, 'decision')} for a person"
    return (UPKEEP, "No errors; some upkeep is due") if found else ("good", "Healthy; nothing needs a person")


def _run(when: str, *words: str, text: str = "") -> Choice:
    """An id comes from the memory, so it is quoted for the shell. `text` stands for words that the person writes."""
    return Choice(when, shlex.join(["memtend", *words]) + (f" '{text}'" if text else ""))


def _finding(found: Row) -> Case:
    evidence = [f"`{found['path']}:{found['line']}`: {found['help']}"]
    explain = _run("More about it", "lint", "--explain", found["rule"])
    return Case(evidence=evidence, choices=[explain], title=f"{found['message']} [{found['rule']}]")


def _urgent_findings(survey: Survey) -> Iterator[Concern]:
    findings = [each for each in survey.findings if each["level"] != "note"]
    errors = [_finding(each) for each in findings if each["level"] == "error" and each["rule"] not in _URGENT_RULES]
    advice = "Agents may misread the memory until then."
    yield Concern(URGENT, "errors", f"{count(len(errors), 'lint error')} to mend", errors, advice)
    for rule, title in _URGENT_RULES.items():
        cases = [_finding(each) for each in findings if each["rule"] == rule]
        yield Concern(URGENT, rule, title, cases, "This page withholds it.")


def _decisions(survey: Survey, catalogue: Catalogue, open_threads: list[Row]) -> Iterator[Concern]:
    def concern(key: str, verb: str, noun: str, cases: Iterable[Case], advice: str) -> Concern:
        cases = list(cases)
        return Concern(DECISION, key, f"{verb} {count(len(cases), noun)}", cases, advice)

    drifted = (drift_case(*each) for each in survey.drifted.items())
    yield concern("drifted", "Check", "drifted fact", drifted, "The code no longer fits what agents are told.")
    raised = [_raised_contradiction(each, catalogue) for each in labelled(open_threads, "contradiction")]
    conflicts = [*map(_contradiction, survey.contradictions), *raised]
    yield concern("contradictions", "Settle", "contradiction", conflicts, "No agent picks the winner.")
    proposals = map(_proposal, survey.memory["waiting"])
    yield concern("proposals", "Approve or reject", "proposal", proposals, "None has any effect until then.")
    strayed = (_thread(each, _close(each, "Once it is settled")) for each in labelled(open_threads, "drift"))
    advice = "The work has strayed from the vision. Change one or the other."
    yield concern("strayed", "Settle", "drift report", strayed, advice)
    blocked = (_blocked(each) for each in open_threads if each["status"] == "blocked")
    yield concern("blocked", "Unblock", "thread", blocked, "")
    stalled = (_stalled(catalogue.facts[each]) for each in survey.groups["stalled"])
    yield concern("stalled", "Close or reaffirm", "stalled thread", stalled, "")
    faded = (_faded(*each) for each in survey.review["held_back"].items())
    yield concern("faded", "Keep or archive", "faded fact", faded, "No session uses it, but its files are in use.")


def drift_case(fact_id: str, drift: Row) -> Case:
    choices = [_run("Follow the rename", "lint", "--fix")] if drift["is_renamed"] else []
    choices += [_run("Out of date", "supersede", fact_id, text="TEXT"), _run("Still true", "confirm", fact_id)]
    return Case([fact_id], drift["problems"], choices)


def _contradiction(found: Row) -> Case:
    first, second = found["facts"]
    quotes = " against ".join(f"“{quote}”" for quote in found["quotes"])
    choices = [
        _run("The first is right", "supersede", second, "--id", first),
        _run("The second is right", "supersede", first, "--id", second),
        _run("Both are", "distinct", first, second),
    ]
    return Case([first, second], [f"They {found['reason']}{': ' if quotes else '.'}{quotes}"], choices)


def _raised_contradiction(thread: Row, catalogue: Catalogue) -> Case:
    named = catalogue.named_by(thread)
    choices = [_run("The fact is wrong", "supersede", each, text="TEXT") for each in named]
    return _thread(thread, *choices, _close(thread, "Once it is settled"))._replace(facts=[thread["id"], *named])


def _proposal(row: Row) -> Case:
    heading, *change = waiting.lines(row)
    choices = [] if row["obstacle"] else [_run("Agree", "approve", row["id"])]
    facts = [each["id"] for each in row["in_force"]]
    return Case(facts, (), [*choices, _run("Refuse", "reject", row["id"])], heading, [line[2:] for line in change])


def _thread(thread: Row, *choices: Choice, evidence: str = "") -> Case:
    lines = [evidence, shorten(threads.latest(thread["text"]), 200)]
    return Case([thread["id"]], [line for line in lines if line], choices)


def _close(thread: Row, when: str) -> Choice:
    return _run(when, "thread", "close", thread["id"], text="OUTCOME")


def _blocked(thread: Row) -> Case:
    return _thread(thread, _run("Once it can go on", "thread", "update", thread["id"], text="TEXT"))


def _stalled(thread: Row) -> Case:
    quiet = f"since {thread['last_used']}" if thread["last_used"] else f"since it was opened on {thread['created']}"
    choices = (_close(thread, "It is over"), _run("It goes on", "use", thread["id"]))
    return _thread(thread, *choices, evidence=f"No session has named it {quiet}.")


def _faded(fact_id: str, paths: list[str]) -> Case:
    touched = f"Recent commits touched {', '.join(f'`{path}`' for path in paths)}."
    return Case([fact_id], [touched], [_run("Still true", "use", fact_id), _run("Not needed", "archive", fact_id)])


def _confirmations(survey: Survey, open_threads: list[Row]) -> Iterator[Concern]:
    drafts = [_thread(each, _close(each, "Once it is written")) for each in open_threads if VISION_THREAD in each["id"]]
    advice = f"It goes in `{layout.VISION}`. Agents trace their work to it, and never invent it."
    yield Concern(DECISION, "vision", "Write the vision", drafts, advice)
    read = _run("Read them", "list", "--tier", "core")
    checks = [
        _thread(each, read, _close(each, "They hold")) for each in open_threads if INVARIANTS_THREAD in each["id"]
    ]
    due = [each["message"] for each in survey.findings if each["rule"] == "invariants-due"]
    checks = checks or [Case(title=message, choices=[read, _run("Open a thread", "review")]) for message in due]
    advice = "They never decay, so only a person can say that they still hold."
    yield Concern(DECISION, "core", "Reconfirm the core facts and the vision", checks, advice)


def _upkeep(survey: Survey) -> Iterator[Concern]:
    if reason := survey.due["reason"]:
        case = Case(title=f"{reason[0].upper()}{reason[1:]}.", choices=[_run("Run it", "review")])
        yield Concern(UPKEEP, "review", "A review is due", [case])
    listed = (*_URGENT_RULES, *_COVERED_RULES)
    rest = [_finding(each) for each in survey.findings if each["level"] == "warning" and each["rule"] not in listed]
    advice = "Warnings that have an entry above, or that a review clears, are left out."
    yield Concern(UPKEEP, "warnings", f"{count(len(rest), 'lint warning')} to look at", rest, advice)
