"""Search results as data, and as the text that an agent reads."""

from collections.abc import Sequence
from typing import Any

from memtend.core import footer, layout
from memtend.core.decay import Decay
from memtend.core.facts import Fact
from memtend.core.text import count, one_line
from memtend.recall import headlines
from memtend.recall.entries import Gone
from memtend.recall.fence import defused, fenced
from memtend.recall.passages import FACTS, LOGS, SKILLS
from memtend.recall.search import NAMED, Hit
from memtend.secrets.screening import WITHHELD, Screens

Result = dict[str, Any]


def describe(screens: Screens, decay: Decay, hits: Sequence[Hit], asked: list[str], gone: Gone) -> list[Result]:
    """Scores are shares of the best text match. A fact that was asked for by id scores 2."""
    best = max((hit.score for hit in hits if hit.score < NAMED), default=1)
    results = []
    for hit in hits:
        result: Result = {
            "id": hit.fact and screens.id(hit.fact),
            "kind": _kind(hit),
            "path": screens[hit.path].name,
            "line": hit.line,
            "text": defused(headlines.snippet(hit.text, asked, titled=hit.kind == FACTS)),
            "score": round(min(2, hit.score / best), 3),
            "withheld": hit.text == WITHHELD,
            "archived": hit.path.startswith(layout.ARCHIVE),
            "checkbox": (hit.fact and hit.fact.checkbox) or None,
            "date": None,
            "age": hit.fact and decay.standing(hit.fact).age,
            "origin": None,
            "agent": None,
            "superseded": False,
            "replaces": [screens.id(old) for old in hit.replaces],
            "gone": gone(hit.fact) if hit.fact and hit.text != WITHHELD else [],
        }
        if hit.fact:
            result |= _of_fact(screens, hit.fact, result["text"])
        elif layout.is_log(hit.path):
            log = screens.memory.log(hit.path)
            result |= {"date": log.date, "origin": layout.stem(result["path"]), "agent": screens.agent(log) or None}
        elif hit.path.startswith(layout.IMPORTED) and footer.looks_like_date(day := layout.stem(hit.path)[:10]):
            result["date"] = day
        results.append(result)
    return results


def _kind(hit: Hit) -> str:
    if hit.kind == FACTS:
        return "thread" if hit.fact and hit.fact.is_thread else "fact"
    return {LOGS: "log", SKILLS: "skill"}.get(hit.kind, "vision" if hit.path == layout.VISION else "note")


def _of_fact(screens: Screens, fact: Fact, text: str) -> Result:
    screen = screens[fact.path]
    # `origin` is a part of its field, in which a secret could only be recognised whole.
    field = fact.fields.get("origin", "")
    has_origin = footer.is_id(fact.origin) and screen.clean(field) == field and not screen.is_suspect(*fact.span)
    found: Result = {
        "date": fact.created if footer.looks_like_date(fact.created) else None,
        "origin": fact.origin if has_origin else None,
    }
    if fact.id in screens.memory.successors:
        # In the text too, for a reader that looks at nothing else.
        found |= {"superseded": True, "text": f"(superseded, no longer true) {text}"}
    return found


def as_text(results: Sequence[Result]) -> str:
    return fenced("\n".join(f"- {_label(result)}\n  {result['text']}\n  {_place(result)}" for result in results))


def _label(result: Result) -> str:
    kind = " ".join(filter(None, ["archived" * result["archived"], result["checkbox"], result["kind"]]))
    age = result["age"] and f"{count(result['age'], 'session')} ago"
    marks = [kind, result["date"], age, result["agent"] and f"by {result['agent']}"]
    marks += [f"replaces {old}" for old in result["replaces"]]
    marks += [f"cited file gone: {path}" for path in result["gone"]]
    details = one_line(", ".join(filter(None, marks)))
    return f"{result['id']} ({details})" if result["id"] else details


def _place(result: Result) -> str:
    origin = f", from session {result['origin']}" if result["id"] and result["origin"] else ""
    return f"{result['path']}:{result['line']}{origin}"
