"""Proposals: an agent's changes to core facts and rules, which wait in files of their own for a person.

A proposal quotes each fact that it touches twice, in code fences: as it stood, and as it would stand.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from memtend.core import footer, layout, markdown, wording
from memtend.core.facts import Fact, FactFile
from memtend.core.memory import Memory
from memtend.core.text import Source

# Where a write may only add files, a file such as NAME.approved.md marks the proposal of that name as settled.
_MARKS = (".approved.md", ".rejected.md")
_IN_FORCE, _PROPOSED = "In force", "Proposed"
_BINDING_FIELDS = ("scope", *footer.FORBIDDING)
_BYLINE = r"(?m)^Proposed\s+by\s+([\s\S]{1,200}?)\s+on\s+(\d{4}-\d\d-\d\d)\."


class Proposal(NamedTuple):
    """`old` and `new` hold facts by id; one that is being added is only in `new`. A damaged file has a `fault`."""

    path: str
    agent: str
    date: str
    old: dict[str, Fact]
    new: dict[str, Fact]
    fault: str = ""

    @property
    def name(self) -> str:
        return layout.stem(self.path)

    @property
    def subject(self) -> Fact | None:
        return subject(self.new.values())


def subject(facts: Iterable[Fact]) -> Fact | None:
    """The fact that a change is known by: the successor, if there is one."""
    return min(facts, key=is_retired, default=None)


def is_retired(fact: Fact) -> bool:
    return footer.fate(fact.fields).tier == "superseded"


def say_the_same(first: Fact, second: Fact) -> bool:
    """Whether two versions of a fact agree in all that a person approves: wording, standing, scope and rules."""
    return _terms(first) == _terms(second) and (first.block == second.block or wording.same(first.text, second.text))


def waiting(memory: Memory) -> list[Proposal]:
    """The oldest first."""
    paths = [path for path in memory.paths if layout.is_page(path, layout.PROPOSALS) and not path.endswith(_MARKS)]
    decided = settled(memory)
    found = [parse(path, memory.source(path)) for path in paths if path not in decided]
    return sorted(found, key=lambda proposal: proposal.date)


def mark_path(path: str, verdict: str) -> str:
    return f"{path.removesuffix('.md')}.{verdict}.md"


def settled(memory: Memory) -> dict[str, list[str]]:
    """The files that mark each proposal as settled, by its path. There are two where branches disagreed."""
    marks: dict[str, list[str]] = {}
    for path in memory.paths:
        if path.startswith(layout.PROPOSALS) and path.endswith(_MARKS):
            marks.setdefault(f"{path.rsplit('.', 2)[0]}.md", []).append(path)
    return marks


def handles(proposals: Iterable[Proposal]) -> dict[str, Proposal]:
    """Each by the shortest id that names it alone: that of its subject, or else its file's name."""
    by_subject: dict[str, list[Proposal]] = {}
    for proposal in proposals:
        by_subject.setdefault(proposal.subject.id if proposal.subject else proposal.name, []).append(proposal)
    return {(each.name if alike[1:] else key): each for key, alike in by_subject.items() for each in alike}


def obstacle(memory: Memory, proposal: Proposal) -> str:
    """Why a proposal can no longer be applied, or ""."""
    for fact_id in proposal.new:
        old, present = proposal.old.get(fact_id), memory.by_id.get(fact_id)
        if not old:
            if present:
                return f'the id "{fact_id}" has been taken since'
        elif not present:
            return f'"{fact_id}" is no longer in memory'
        elif fact_id in memory.successors:
            return f'"{fact_id}" has been superseded since'
        elif not say_the_same(old, present):
            return f'"{fact_id}" has changed since'
    return proposal.fault


def actions(proposal: Proposal) -> Iterator[str]:
    """What approving it would do, as its facts show. The title of the file is not believed."""
    for fact_id, new in proposal.new.items():
        old = proposal.old.get(fact_id)
        if is_retired(new):
            successors = ", ".join(new.superseded_by)
            yield f"supersede {fact_id} with {successors}" if successors else f"mark {fact_id} as no longer true"
        elif not proposal.old.keys().isdisjoint(new.supersedes):
            continue  # told with the fact that it supersedes
        elif not old:
            yield f"add the {'rule' if new.is_rule else 'core fact'} {fact_id}"
        else:
            yield f"{_verb(old, new)} {fact_id}"


def render(title: str, agent: str, date: str, old: Iterable[tuple[str, str]], new: Iterable[tuple[str, str]]) -> str:
    """`old` and `new` hold the section and the block of each fact."""
    parts = [
        f"# Proposal: {title}",
        f"Proposed by {agent} on {date}. It has no effect until a person runs `memtend approve`.",
    ]
    for heading, blocks in ((_IN_FORCE, old), (_PROPOSED, new)):
        if quoted := "\n".join(f"## {section}\n\n{block}" for section, block in blocks):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", quoted))])
            parts += [f"## {heading}", f"{fence}text\n{quoted}{fence}"]
    return "\n\n".join(parts) + "\n"


def parse(path: str, source: Source) -> Proposal:
    text = source.text
    byline = re.search(_BYLINE, text)
    agent, date = (" ".join(byline[1].split()), byline[2]) if byline else ("unknown", "")
    quoted: dict[str, FactFile] = {}
    done = 0
    for start, end in markdown.fences(text):
        heading = text[done:start].strip().rpartition("\n")[2].lstrip("# ")
        body = text[start:end].strip().partition("\n")[2].rpartition("\n")[0]
        quoted[heading] = FactFile.parse(path, Source.decode(f"{body}\n".encode(errors="replace")))
        done = end
    old, new = (
        {fact.id: fact for fact in quoted[key].facts} if key in quoted else {} for key in (_IN_FORCE, _PROPOSED)
    )
    return Proposal(path, agent, date, old, new, _fault(quoted, old, new))


def _fault(quoted: Mapping[str, FactFile], old: Mapping[str, Fact], new: Mapping[str, Fact]) -> str:
    if not new:
        return f'it has no fact in a code fence under "## {_PROPOSED}"'
    if any(fact.is_thread or not (fact.has_bullet and fact.section) for fact in new.values()):
        return "a fact in it is not a plain bullet under a heading"
    for fact in new.values():
        known = [*new, *(old[fact.id].supersedes if fact.id in old else ())]
        if unquoted := [each for each in fact.supersedes if each not in known]:
            return f'it would supersede "{unquoted[0]}", which it does not quote'
    return next((f"a {fault.message}" for file in quoted.values() for fault in file.faults), "")


def _terms(fact: Fact) -> tuple[object, ...]:
    lists = [sorted(footer.items(fact.fields, key)) for key in _BINDING_FIELDS]
    return fact.is_core, fact.is_invariant, fact.checkbox, *lists


def _verb(old: Fact, new: Fact) -> str:
    if old.is_core != new.is_core:
        return "pin" if new.is_core else "unpin"
    if not say_the_same(old, new):
        return "edit"
    return "confirm" if old.fields.get("checks") != new.fields.get("checks") else "bring back"
