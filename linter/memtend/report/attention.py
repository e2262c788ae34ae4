"""What needs a person, the most urgent first."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memtend.core.decay import INVARIANTS_THREAD
from memtend.core.text import count
from memtend.report.catalogue import Catalogue, Row
from memtend.report.survey import Survey
from memtend.setup.seed import VISION_THREAD

URGENT, DECISION, UPKEEP = "urgent", "decision", "upkeep"

# Warnings that cannot wait, each with its heading.
_URGENT_RULES = {
    "secret-material": "Secrets or personal data are in the memory",
    "suspicious-instruction": "Text reads like an attempt to steer an agent",
}
# Warnings that a review clears, or that have an entry of their own.
_COVERED_RULES = ("overdue", "stale-metadata", "review-overdue", "thread-stale", "invariants-due")
_CONTRADICTION = re.compile(r"[*_(\s]*contradiction[*_]*[:)]", re.IGNORECASE)
_DRIFT = re.compile(r"[*_(\s]*drift[*_]*[:)]", re.IGNORECASE)


class Concern(NamedTuple):
    """`action` may hold code in backticks. `view` is the part of the page that says more."""

    level: str
    title: str
    action: str
    facts: tuple[str, ...] = ()
    findings: tuple[Row, ...] = ()
    view: str = ""


def concerns(survey: Survey, catalogue: Catalogue) -> list[Concern]:
    found = [*_review(survey), *_urgent_findings(survey), *_other_warnings(survey)]
    threads = [fact for fact in catalogue.facts.values() if fact["status"] in ("open", "blocked")]
    found += [*_decisions(survey, threads), *_confirmations(survey, threads)]
    return sorted(found, key=lambda concern: (URGENT, DECISION, UPKEEP).index(concern.level))


def verdict(found: list[Concern]) -> tuple[str, str]:
    """The level of the worst concern, or "good", and the sentence that opens the page."""
    levels = [concern.level for concern in found]
    if number := levels.count(URGENT):
        return URGENT, f"{count(number, 'problem')} to mend now"
    if number := levels.count(DECISION):
        return DECISION, f"No errors; {count(number, 'decision')} for a person"
    return (UPKEEP, "No errors; some upkeep is due") if found else ("good", "Healthy; nothing needs a person")


def _urgent_findings(survey: Survey) -> Iterator[Concern]:
    findings = [each for each in survey.findings if each["level"] != "note"]
    if errors := tuple(each for each in findings if each["level"] == "error"):
        action = "Agents may misread the memory until then. Run `memtend lint`."
        yield Concern(URGENT, f"{count(len(errors), 'lint error')} to mend", action, findings=errors)
    for rule, title in _URGENT_RULES.items():
        if found := tuple(each for each in findings if each["rule"] == rule):
            action = f"This page withholds it. Run `memtend lint --explain {rule}`."
            yield Concern(URGENT, title, action, findings=found)


def _other_warnings(survey: Survey) -> Iterator[Concern]:
    listed = (*_URGENT_RULES, *_COVERED_RULES)
    warnings = [each for each in survey.findings if each["level"] == "warning"]
    if rest := tuple(each for each in warnings if each["rule"] not in listed):
        total = f"`memtend lint` gives {len(warnings)}; the entries above cover the others."
        title = f"{count(len(rest), 'lint warning')} to look at"
        yield Concern(UPKEEP, title, total if len(rest) < len(warnings) else "", findings=rest)


def _decisions(survey: Survey, threads: list[Row]) -> Iterator[Concern]:
    groups = (
        (
            [fact["id"] for fact in threads if _CONTRADICTION.match(fact["text"])],
            ("Settle", "contradiction"),
            "No agent picks the winner. Record yours with `memtend supersede`, then close the thread.",
        ),
        (
            [fact["id"] for fact in threads if _DRIFT.match(fact["text"])],
            ("Settle", "drift report"),
            "The work has strayed from the vision. Change one or the other, then close the thread.",
        ),
        (
            [fact["id"] for fact in threads if fact["status"] == "blocked"],
            ("Unblock", "thread"),
            "Once it can go on: `memtend thread update ID TEXT`",
        ),
        (
            survey.stalled,
            ("Close or reaffirm", "stalled thread"),
            "Either `memtend thread close ID OUTCOME` or `memtend use ID`",
        ),
        (
            list(survey.review["held_back"]),
            ("Keep or archive", "faded fact"),
            "Recent commits touched the files that it cites. Either `memtend use ID` or `memtend archive ID`",
        ),
    )
    for ids, (verb, noun), action in groups:
        if ids:
            yield Concern(DECISION, f"{verb} {count(len(ids), noun)}", action, tuple(ids))


def _confirmations(survey: Survey, threads: list[Row]) -> Iterator[Concern]:
    checks = [fact["id"] for fact in threads if INVARIANTS_THREAD in fact["id"]]
    if drafts := tuple(fact["id"] for fact in threads if VISION_THREAD in fact["id"]):
        yield Concern(DECISION, "Write the vision", "Agents trace their work to it, and never invent it.", drafts)
    if checks or any(each["rule"] == "invariants-due" for each in survey.findings):
        action = "They never decay, so only a person can say that they still hold."
        yield Concern(DECISION, "Reconfirm the core facts and the vision", action, tuple(checks))


def _review(survey: Survey) -> Iterator[Concern]:
    if reason := survey.status["review"]["reason"]:
        yield Concern(
            UPKEEP, "A review is due", f"{reason[0].upper()}{reason[1:]}. Run `memtend review`.", view="review"
        )
