"""The hits of a search, as JSON and as the text that an agent reads."""

from collections.abc import Sequence
from typing import Any

from memtend.core import footer, layout, places
from memtend.core.decay import Decay
from memtend.core.facts import Fact
from memtend.core.text import count, one_line
from memtend.recall import drift_marks, elsewhere, headlines
from memtend.recall.drift_marks import Drift
from memtend.recall.entries import Gone
from memtend.recall.fence import defused, fenced
from memtend.recall.passages import FACTS, LOGS, SKILLS
from memtend.recall.search import Hit, best_score
from memtend.secrets.screening import WITHHELD, SafeFiles
from memtend.sources.other import mark
from memtend.sources.seen import Seen

Result = dict[str, Any]


def describe(
    root: str, screens: SafeFiles, decay: Decay, hits: Sequence[Hit], asked: list[str], gone: Gone, drift: Drift
) -> list[Result]:
    """Hits as JSON. Scores are shares of the best text match, and a fact that was asked for by id scores 2."""
    best = best_score(hits) or 1
    memory, results = screens.memory, []
    assert isinstance(memory, Seen)
    drift = {**drift, **elsewhere.drift_above(memory, [hit.fact for hit in hits if hit.fact])}
    for hit in hits:
        changes = drift.get(hit.fact.id, ()) if hit.fact else ()
        path, line = places.on_disk(screens.memory, hit.path, hit.line)
        result: Result = {
            "id": None,
            "kind": _result_kind(hit),
            "path": screens[path].name,
            "line": line,
            "text": defused(headlines.snippet(hit.text, asked, titled=hit.kind == FACTS)),
            "score": round(min(2, hit.score / best), 3),
            "withheld": hit.text == WITHHELD,
            "archived": hit.path.startswith(layout.ARCHIVE),
            "checkbox": None,
            "date": None,
            "age": None,
            "origin": None,
            "agent": None,
            "superseded": False,
            "replaces": [screens.id(old) for old in hit.replaces],
            "gone": gone(hit.fact) if hit.fact and hit.text != WITHHELD else [],
            "drifted": bool(changes),
            "drift": list(changes) if hit.text != WITHHELD else [],
        }
        if hit.fact:
            result.update(_fact_details(screens, decay, hit.fact, result["text"]))
        else:
            result.update(_prose_details(screens, hit.path))
        result.update(elsewhere.whereabouts(memory, root, hit.path, hit.fact.id if hit.fact else ""))
        # Its age and origin are in logs that this memory does not have.
        results.append(result | {"age": None, "origin": None} if result["source"] else result)
    return results


def as_text(results: Sequence[Result]) -> str:
    """Results as the text that an agent reads."""
    return fenced("\n".join(f"- {_label(result)}\n  {result['text']}\n  {_place(result)}" for result in results))


def _result_kind(hit: Hit) -> str:
    if hit.kind == FACTS:
        return "thread" if hit.fact and hit.fact.is_thread else "fact"
    return {LOGS: "log", SKILLS: "skill"}.get(hit.kind, "vision" if hit.path == layout.VISION else "note")


def _fact_details(screens: SafeFiles, decay: Decay, fact: Fact, text: str) -> Result:
    screen = screens[fact.path]
    # `origin` is a part of its field, in which a secret could only be recognised whole.
    field = fact.fields.get("origin", "")
    has_origin = footer.is_id(fact.origin) and screen.clean(field) == field and not screen.is_suspect(*fact.span)
    found: Result = {
        "id": screens.id(fact),
        "checkbox": fact.checkbox or None,
        "age": decay.standing(fact).age,
        "date": fact.created if footer.looks_like_date(fact.created) else None,
        "origin": fact.origin if has_origin else None,
    }
    if fact.id in screens.memory.successors:
        # In the text too, for a reader that looks at nothing else.
        found.update(superseded=True, text=f"(superseded, no longer true) {text}")
    return found


def _prose_details(screens: SafeFiles, path: str) -> Result:
    if layout.is_log(path):
        log = screens.memory.log(path)
        return {"date": log.date, "origin": layout.stem(screens[path].name), "agent": screens.agent(log) or None}
    day = layout.stem(path)[:10]
    return {"date": day} if path.startswith(layout.IMPORTED) and footer.looks_like_date(day) else {}


def _label(result: Result) -> str:
    kind = ["archived" if result["archived"] else "", result["checkbox"], result["kind"]]
    marks = [" ".join(filter(None, kind)), result["date"]]
    if result["source"]:
        marks.append(mark(result["source_kind"], result["source"]))
    if result["age"]:
        marks.append(f"{count(result['age'], 'session')} ago")
    if result["agent"]:
        marks.append(f"by {result['agent']}")
    marks += [f"replaces {old}" for old in result["replaces"]]
    marks += [f"cited file gone: {path}" for path in result["gone"]]
    marks += [result.get("why"), *drift_marks.marks(result["drift"])]
    details = one_line(", ".join(filter(None, marks)))
    return f"{result['id']} ({details})" if result["id"] else details


def _place(result: Result) -> str:
    origin = f", from session {result['origin']}" if result["id"] and result["origin"] else ""
    return f"{result['path']}:{result['line']}{origin}"
