"""The proposals that wait for a person, as data that is safe to show, and as text."""

from collections.abc import Iterator
from typing import Any

from memtend.core import escapes, footer, layout, proposals
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.core.proposals import Proposal
from memtend.secrets.screening import WITHHELD, SafeFile

Json = dict[str, Any]

_SHOWN_FIELDS = ("scope", *footer.FORBIDDING, "checks")


def waiting(memory: Memory) -> list[Json]:
    """`change` says what approving would do, and `obstacle` why that is no longer possible, or is None."""
    return [_row(memory, *each) for each in proposals.handles(proposals.waiting(memory)).items()]


def as_text(rows: list[Json]) -> str:
    """Each in full, since this is what a person decides on."""
    if not rows:
        return "no proposal waits"
    return "\n\n".join([*("\n".join(lines(row)) for row in rows), "Run memtend approve ID, or memtend reject ID."])


def lines(row: Json) -> Iterator[str]:
    where = f", with --root {row['root']}" if row.get("root") else ""
    yield f"{row['id']}: {row['change']} (by {row['agent']}, {row['date'] or 'undated'}{where})"
    for sign, facts in (("-", row["in_force"]), ("+", row["proposed"])):
        for fact in facts:
            # Every line carries the sign, so that none can pass for one of ours.
            yield from (f"  {sign} {line}".rstrip() for line in _fact_as_text(fact).split("\n"))
    if row["text"] == WITHHELD:
        yield f"  read {row['path']} before you decide"
    if row["obstacle"]:
        yield f"  {row['path']} cannot be applied: {row['obstacle']}"


def _row(memory: Memory, handle: str, proposal: Proposal) -> Json:
    screen = SafeFile(memory, proposal.path)
    is_withheld = screen.is_suspect(0, len(memory.source(proposal.path).text))

    def shown(fact: Fact) -> Json:
        text = WITHHELD if is_withheld else screen.clean(escapes.unquoted_comments(fact.text))
        lists = {key: [] if is_withheld else footer.items(fact.fields, key) for key in _SHOWN_FIELDS}
        fields = {key.replace("-", "_"): list(map(screen.clean, values)) for key, values in lists.items()}
        return {"id": screen.clean(fact.id), "text": text, "core": fact.is_core, **fields}

    return {
        "id": layout.stem(screen.name) if handle == proposal.name else screen.clean(handle),
        "text": shown(proposal.subject)["text"] if proposal.subject else "",
        "change": screen.clean("; ".join(proposals.actions(proposal))) or "unreadable",
        "agent": "unknown" if is_withheld else screen.clean(proposal.agent),
        "date": proposal.date,
        "path": screen.name,
        "in_force": [shown(fact) for fact in proposal.old.values()],
        "proposed": [shown(fact) for fact in proposal.new.values() if not proposals.is_retired(fact)],
        "obstacle": screen.clean(proposals.obstacle(memory, proposal)) or None,
    }


def _fact_as_text(fact: Json) -> str:
    parts = [f"{fact['id']}{' (core)' if fact['core'] else ''}: {fact['text']}"]
    for key in _SHOWN_FIELDS:
        parts += [f"  {key}: {value}" for value in fact[key.replace("-", "_")]]
    return "\n".join(parts)
