"""The exported facts and sessions, cross-referenced for the page."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from memtend.checks import items
from memtend.report.narrative import UNKNOWN
from memtend.report.survey import Survey

Row = dict[str, Any]

# What has become of a fact, in one word, in the order of the list.
CURRENT_STATES = ("core", "active", "working", "fading", "blocked", "open")
STATES = (*CURRENT_STATES, "closed", "dropped", "superseded", "archived")

_FORBIDDING = ("forbid_command", "forbid_text", "forbid_edit")
_GENERATIONS_SHOWN = 10
_DEEPEST_TRACE = 20


class Agent(NamedTuple):
    """`used` are the facts named outside the log that created them; `borrowed`, those that another agent wrote."""

    name: str
    sessions: int
    written: dict[str, int]
    used: list[str]
    borrowed: list[str]
    last: str


class Rival(NamedTuple):
    """The other side of a contradiction: a fact, or a thread that raises one."""

    id: str
    why: str


class Branch(NamedTuple):
    """A thread, or the vision, with the threads that serve it."""

    fact: Row
    branches: list["Branch"]

    @property
    def is_going(self) -> bool:
        return self.fact["status"] in CURRENT_STATES or any(branch.is_going for branch in self.branches)


class Catalogue:
    """Facts gain `status`, `marks`, `rivals` and `author`, which is "" where no log says.

    Of two with one id, the first is kept. Sessions gain `uses`, the facts that count them as a use.
    """

    def __init__(self, survey: Survey) -> None:
        exported = survey.memory
        spellings: dict[str, str] = {}
        self.sessions: dict[str, Row] = {row["name"]: row for row in exported["sessions"]}
        for position, row in enumerate(self.sessions.values()):
            row.update(agent=spellings.setdefault(row["agent"].casefold(), row["agent"]), position=position, uses=[])
        self.facts: dict[str, Row] = {}
        # The export leads with the vision, though any other fact has the first claim to an id.
        for row in sorted(exported["facts"], key=lambda row: row["kind"] == "vision"):
            birth = self.sessions.get(row["created_in"])
            row.update(status=_status(row), author=birth["agent"] if birth else "", marks=[], rivals=[])
            self.facts.setdefault(row["id"], row)
        self.vision = next((fact for fact in self.facts.values() if fact["kind"] == "vision"), None)
        self._find_rivals(survey)
        self._mark(survey)

    def _find_rivals(self, survey: Survey) -> None:
        def oppose(first: str, second: str, why: str) -> None:
            for one, other in ((first, second), (second, first)):
                if all(rival.id != other for rival in self.facts[one]["rivals"]):
                    self.facts[one]["rivals"].append(Rival(other, why))

        for found in survey.contradictions:
            oppose(found["facts"][0], found["facts"][1], f"They {found['reason']}.")
        in_force = set(survey.groups["in_force"])
        for fact_id in survey.groups["in_force"]:
            for other in filter(in_force.__contains__, self.facts[fact_id]["clashes_with"]):
                oppose(fact_id, other, "Two branches disagree about it.")
        for thread in labelled((self.facts[each] for each in survey.groups["open_threads"]), "contradiction"):
            for fact_id in self.named_by(thread):
                oppose(thread["id"], fact_id, "An open thread raises it.")

    def _mark(self, survey: Survey) -> None:
        in_force = [self.facts[fact_id] for fact_id in survey.groups["in_force"]]
        groups = survey.groups | {
            "drifted": list(survey.drifted),
            "contradicted": [fact["id"] for fact in in_force if fact["rivals"]],
            "checked": [fact["id"] for fact in in_force if set(fact["checks"]) - {items.NONE}],
            "rule": [fact["id"] for fact in in_force if any(fact[key] for key in _FORBIDDING)],
        }
        for mark, ids in groups.items():
            for fact_id in dict.fromkeys(ids):
                self.facts[fact_id]["marks"].append(mark)
        for fact in self.facts.values():
            for name in fact["sessions"]:
                self.sessions[name]["uses"].append(fact["id"])

    def named_by(self, thread: Row) -> list[str]:
        """The standing facts whose ids are in a thread's text. A one-word id has to be set as code or as a link."""
        found = re.findall(r"(?:`|\[\[)(\w+)[`\]]|(\w+(?:[.-]\w+)+)", thread["text"])
        facts = (self.facts.get(marked or compound) for marked, compound in dict.fromkeys(found))
        return [fact["id"] for fact in facts if fact and fact["kind"] != "thread" and fact["status"] in CURRENT_STATES]

    @cached_property
    def listing(self) -> list[Row]:
        return sorted(self.facts.values(), key=lambda fact: (STATES.index(fact["status"]), fact["idle"]))

    def marked(self, mark: str, among: Iterable[str] | None = None) -> list[Row]:
        facts = self.listing if among is None else (self.facts[fact_id] for fact_id in among)
        return [fact for fact in facts if mark in fact["marks"]]

    def chain(self, fact: Row) -> list[list[str]]:
        """The generations of a supersession, oldest first; empty for a fact that is in none."""
        seen = {fact["id"]}
        earlier, later = (self._generations(fact["id"], link, seen) for link in ("supersedes", "superseded_by"))
        return [*earlier[::-1], [fact["id"]], *later] if earlier or later else []

    def _generations(self, start: str, link: str, seen: set[str]) -> list[list[str]]:
        generations = [[start]]
        while len(generations) <= _GENERATIONS_SHOWN:
            linked = (each for name in generations[-1] if name in self.facts for each in self.facts[name][link])
            if not (fresh := [name for name in dict.fromkeys(linked) if name not in seen]):
                break
            seen.update(fresh)
            generations.append(fresh)
        return generations[1:]

    def trace(self) -> tuple[Branch | None, list[Branch]]:
        """Live threads as a tree under the vision, and those that do not lead there. Each appears once."""
        threads = [fact for fact in self.listing if _is_live_thread(fact)]
        servants: dict[str, list[Row]] = {}
        for fact in self.listing:
            for goal in fact["serves"]:
                servants.setdefault(goal, []).append(fact)
        placed: set[str] = set()

        def grow(fact: Row, depth: int = 0) -> Branch:
            placed.add(fact["id"])
            below = servants.get(fact["id"], ()) if depth < _DEEPEST_TRACE else ()
            branches = [grow(each, depth + 1) for each in below if each["id"] not in placed]
            return Branch(fact, [each for each in branches if each.branches or _is_live_thread(each.fact)])

        tree = grow(self.vision) if self.vision else None
        ids = {fact["id"] for fact in threads}
        tops_first = sorted(threads, key=lambda fact: not ids.isdisjoint(fact["serves"]))
        return tree, [grow(fact) for fact in tops_first if fact["id"] not in placed]

    def agents(self) -> list[Agent]:
        """The busiest first."""
        by_agent: dict[str, list[Row]] = {}
        for session in self.sessions.values():
            by_agent.setdefault(session["agent"], []).append(session)
        agents = (self._agent(*each) for each in by_agent.items())
        return sorted(agents, key=lambda agent: (agent.name == UNKNOWN, -agent.sessions))

    def _agent(self, name: str, sessions: list[Row]) -> Agent:
        used = {
            reference["id"]
            for session in sessions
            for reference in session["references"]
            if self.facts[reference["id"]]["created_in"] != session["name"]
        }
        borrowed = [fact_id for fact_id in sorted(used) if self.facts[fact_id]["author"] not in ("", name)]
        written = tally(fact for fact in self.facts.values() if fact["author"] == name)
        return Agent(name, len(sessions), written, sorted(used), borrowed, sessions[-1]["name"])


def tally(facts: Iterable[Row]) -> dict[str, int]:
    """How many have each status."""
    found = Counter(fact["status"] for fact in facts)
    return {status: found[status] for status in STATES if found[status]}


def labelled(threads: Iterable[Row], label: str) -> list[Row]:
    """Those that open with a label such as "Contradiction:"."""
    return [each for each in threads if re.match(rf"[*_(\s]*{label}[*_]*[:)]", each["text"], re.IGNORECASE)]


def _status(fact: Row) -> str:
    if fact["tier"] == "superseded":
        return "superseded"
    if fact["archived"]:
        return "archived"
    return str(fact["state"] or ("fading" if fact["tier"] == "archive-candidate" else fact["tier"]))


def _is_live_thread(fact: Row) -> bool:
    return fact["kind"] == "thread" and not fact["archived"]
