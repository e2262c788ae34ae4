"""Facts from other memories among this one's: how they rank, and how a result says where one is from."""

from collections.abc import Iterable
from typing import Any

from memtend.core import footer
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.recall.drift_marks import Drift, shown
from memtend.secrets.screening import safe_string
from memtend.sources.other import SIBLING
from memtend.sources.seen import Seen
from memtend.store import files

# Of two facts that match about as well, the nearer comes first.
_INHERITED, _UNMERGED = 0.9, 0.8


def nearer_first(memory: Memory, scores: dict[Fact, float], limit: int) -> dict[Fact, float]:
    """Other work trees' facts get half of `limit` places at most, unless no other fact wants the rest."""
    if not isinstance(memory, Seen) or not memory.others:
        return scores
    weighed, unmerged = dict(scores), []
    for fact in scores:
        if other := memory.other_at(fact.path):
            weighed[fact] *= _UNMERGED if other.kind == SIBLING else _INHERITED
            unmerged += [fact] if other.kind == SIBLING else []
    surplus = sorted(unmerged, key=lambda fact: -weighed[fact])[max(1, limit // 2) :]
    # Scaled alike, so that they keep their order below all the rest.
    scale = _UNMERGED * min(weighed.values()) / weighed[surplus[0]] if surplus else 1
    return weighed | {fact: weighed[fact] * scale for fact in surplus}


def whereabouts(memory: Seen, root: str, path: str, fact_id: str) -> dict[str, Any]:
    """The keys of a result that say whose it is. For another memory's, also the real file, as a path from `root`."""
    if not memory.other_at(path):
        return {"source": None, "source_kind": None}
    other, location, line = memory.home(path, fact_id)
    return {"source": other.name, "source_kind": other.kind, "path": shown_path(location, root), "line": line}


def shown_path(location: str, root: str) -> str:
    return safe_string(files.relative(location, root))


def drift_above(memory: Seen, facts: Iterable[Fact]) -> Drift:
    """Of these facts, those from a memory above this one that its code has made false. No other kind has checks."""
    found = {}
    for fact in facts:
        if "checks" in fact.fields and (other := memory.other_at(fact.path)):
            from memtend.checks import code, drift, items  # most results have no such fact

            checks = set(filter(None, map(items.parse, footer.items(fact.fields, items.FIELD))))
            if failures := drift.failing(checks, code.DiskCode(other.root)):
                found[fact.id] = sorted(shown(failure.message) for failure in failures)
    return found
