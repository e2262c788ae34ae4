"""Merging one fact's footer, field by field."""

from collections.abc import Callable, Mapping

from memtend.core import footer
from memtend.core.facts import Fact
from memtend.merge.clash import FIELD, SUPERSESSION, Disagreement
from memtend.merge.lines import diverge, pick

# What a review recomputes, or fills in, from the logs.
DERIVED = ("uses", "last_used", "tier", "origin", "supersedes")
_TIER_RANK = {tier: rank for rank, tier in enumerate(("archived", "archive-candidate", "working", "active", "core"))}


def _links(ours: str, theirs: str) -> str:
    return ", ".join(sorted({*footer.linked_ids(ours), *footer.linked_ids(theirs)}))


# How a field that both sides changed is settled. Each rule gives the same whichever side is ours.
_RULES: dict[str, Callable[[str, str], str]] = {
    "uses": lambda *values: max(values, key=lambda value: (value.isdigit(), len(value), value)),
    "last_used": lambda *values: max(values),
    "created": lambda *values: min(filter(None, values), default=""),
    "origin": lambda *values: min(filter(None, values), default=""),
    "tier": lambda *values: max(values, key=lambda tier: (tier == "superseded", _TIER_RANK.get(tier, -1), tier)),
    "supersedes": _links,
}


def merge(base: Fact | None, ours: Fact, theirs: Fact) -> str:
    """Raises `Disagreement`."""
    texts = base.footer if base else None, ours.footer, theirs.footer
    if not diverge(*texts):
        return pick(*texts) or ""
    if not all(text.startswith("<!--") and text.endswith("-->") for text in texts[1:] if text):
        raise Disagreement(FIELD, "has a malformed footer, which both sides changed")
    remarks = [_remarks(each) if each else () for each in (base, ours, theirs)]
    if diverge(*remarks):
        raise Disagreement(FIELD, "has a different remark in its footer on each side")
    _require_one_fate(base, ours, theirs)

    model = ours if remarks[1] == pick(*remarks) else theirs
    was = base.fields if base else {}
    merged = {key: _field(key, was, ours.fields, theirs.fields) for key in ours.fields | theirs.fields}
    return footer.updated(model.footer, {key: value for key, value in merged.items() if value != model.fields.get(key)})


def _remarks(fact: Fact) -> tuple[str, ...]:
    """What stands in a footer without being a field."""
    return tuple(footer.updated(fact.footer, dict.fromkeys(fact.fields))[4:-3].replace("|", " ").split())


def _field(key: str, base: Mapping[str, str], ours: Mapping[str, str], theirs: Mapping[str, str]) -> str | None:
    was, mine, yours = base.get(key), ours.get(key), theirs.get(key)
    if not diverge(was, mine, yours):
        return pick(was, mine, yours)
    if key == "superseded-by":  # the fates agree, so this is the same ids in another spelling
        return max(mine or "", yours or "")
    if key not in _RULES:
        raise Disagreement(FIELD, f"has a different {key} on each side")
    return _RULES[key](mine or "", yours or "")


def fate(fact: Fact | None) -> tuple[str, ...]:
    """What someone decided about a fact, as against what is counted: ("core",), ("superseded", ids...) or ()."""
    if fact and (fact.tier == "superseded" or fact.superseded_by):
        return ("superseded", *sorted(fact.superseded_by))
    return ("core",) if fact and fact.tier == "core" else ()


def _require_one_fate(base: Fact | None, ours: Fact, theirs: Fact) -> None:
    was, mine, yours = fate(base), fate(ours), fate(theirs)
    if not (diverge(was, mine, yours) and mine and yours):
        return
    if mine[0] != yours[0]:
        raise Disagreement(FIELD, "was made core on one side and superseded on the other")
    raise Disagreement(SUPERSESSION, "was superseded differently on each side")
