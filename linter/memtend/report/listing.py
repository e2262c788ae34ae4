"""`memtend list`: the facts of a memory, to browse."""

from itertools import groupby
from typing import Any

from memtend.core import footer, wording
from memtend.core.decay import Decay
from memtend.core.errors import UsageError
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.recall import about_path, elsewhere, show
from memtend.secrets.screening import SafeFiles, redacted_json
from memtend.sources.other import mark
from memtend.sources.seen import Seen, seen
from memtend.store.workspace import Workspace
from memtend.write import archive, reach
from memtend.write.facts import SECTIONS

Json = dict[str, Any]

# A fact under a heading of the project's own is "other". Any kind of fact can be a rule too.
KINDS = (*SECTIONS, "other", "thread", "rule")
_KEYS = ("id", "text", "path", "line", "section", "archived", "created", "last_used", "uses", "superseded_by")
_REACH_KEYS = {key: key.replace("-", "_") for key in reach.KEYS}


def list_facts(
    workspace: Workspace,
    kind: str | None = None,
    tier: str | None = None,
    archived: bool = False,
    path: str | None = None,
) -> Json:
    """Current facts by kind, or with `path` those about that file, the most specific first.

    Other memories' facts are listed only where they have a say here: as rules, and about a file.
    """
    for value, choices in ((kind, KINDS), (tier, footer.TIERS)):
        if value is not None and value not in choices:
            raise UsageError(f'"{value}" is not something to list by', f"choose from {', '.join(choices)}")

    def rows_of(asked: Workspace, screens: SafeFiles, facts: list[Fact]) -> list[Json]:
        memory = seen(asked)
        decay, shelf = Decay(memory), set(_shelf(memory, tier, archived))
        return [_row(asked.root, memory, decay, fact) | {"fits": fact in shelf and fits(decay, fact)} for fact in facts]

    def fits(decay: Decay, fact: Fact) -> bool:
        return _is_of_kind(decay.memory, fact, kind) and tier in (None, _tier(decay, fact))

    memory = seen(workspace)
    if path is None:
        decay = Decay(memory)
        facts = [fact for fact in _shelf(memory if kind == "rule" else memory.own, tier, archived) if fits(decay, fact)]
        rows = sorted(
            (_row(workspace.root, memory, decay, each) for each in facts), key=lambda row: KINDS.index(row["kind"])
        )
    else:
        matches = about_path.matches(workspace.root, about_path.as_typed(workspace.root, path))
        rows = [row for row in about_path.describe(workspace, matches, rows_of) if row.pop("fits")]
    return redacted_json({"facts": rows}, memory.own)


def as_text(rows: list[Json]) -> str:
    parts = []
    for kind, group in groupby(rows, lambda row: row["kind"]):
        parts.append("\n".join([kind, *map(_lines, group)]))
    return "\n\n".join(parts) or "no fact fits"


def _shelf(memory: Memory, tier: str | None, archived: bool) -> list[Fact]:
    if archived or tier == "archived":
        return memory.archived
    return [*memory.live, *memory.archived] if tier == "superseded" else memory.current


def _is_of_kind(memory: Memory, fact: Fact, kind: str | None) -> bool:
    if kind is None:
        return not fact.is_thread
    return fact.is_rule if kind == "rule" else _kind(memory, fact) == kind


def _kind(memory: Memory, fact: Fact) -> str:
    if fact.is_thread:
        return "thread"
    if fact.is_archived:
        home = memory.continuity.section(archive.home_section(memory, fact))
        return next((kind for kind, title in SECTIONS.items() if not home or home.is_titled(title)), "other")
    if fact.is_invariant:
        return "invariant"
    return next((kind for kind, title in SECTIONS.items() if fact.is_under(title)), "other")


def _tier(decay: Decay, fact: Fact) -> str:
    tier = decay.standing(fact).tier
    return "archived" if fact.is_archived and tier != "superseded" else tier


def _row(root: str, memory: Seen, decay: Decay, fact: Fact) -> Json:
    details = show.describe(decay, fact)
    row = {key: details[key] for key in _KEYS} | {"kind": _kind(decay.memory, fact), "tier": _tier(decay, fact)}
    row |= elsewhere.whereabouts(memory, root, fact.path, fact.id)
    return row | {name: footer.items(details["footer"], key) for key, name in _REACH_KEYS.items()}


def _lines(row: Json) -> str:
    label = mark(row["source_kind"], row["source"]) if row["source"] else row["tier"]
    lines = [f"  {row['id']} [{label}]: {wording.headline(row['text'])}"]
    options = reach.described({key: footer.listed(row[name]) for key, name in _REACH_KEYS.items()})
    lines += [f"      {detail}" for detail in (options, row.get("why")) if detail]
    return "\n".join(lines)
