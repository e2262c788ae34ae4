"""The exported facts and sessions, cross-referenced for the page."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from memtend.report.narrative import UNKNOWN

Row = dict[str, Any]

# What has become of a fact, in one word, in the order of the list.
CURRENT_STATES = ("core", "active", "working", "fading", "blocked", "open")
STATES = (*CURRENT_STATES, "closed", "dropped", "superseded", "archived")

_GENERATIONS_SHOWN = 10
_DEEPEST_TRACE = 20


class Agent(NamedTuple):
    """`used` counts facts named outside the log that created them; `borrowed`, those that another agent wrote."""

    name: str
    sessions: int
    written: dict[str, int]
    used: int
    borrowed: int
    last: str


class Branch(NamedTuple):
    """A thread, or the vision, with the threads that serve it."""

    fact: Row
    branches: list["Branch"]

    @property
    def is_going(self) -> bool:
        return self.fact["status"] in CURRENT_STATES or any(branch.is_going for branch in self.branches)


class Catalogue:
    """Facts gain `status` and `author`, which is "" where no log says. Of two with one id, the first is kept."""

    def __init__(self, exported: Row) -> None:
        spellings: dict[str, str] = {}
        self.sessions: dict[str, Row] = {
            row["name"]: row | {"agent": spellings.setdefault(row["agent"].casefold(), row["agent"]), "position": at}
            for at, row in enumerate(exported["sessions"])
        }
        self.facts: dict[str, Row] = {}
        for row in exported["facts"]:
            birth = self.sessions.get(row["created_in"])
            self.facts.setdefault(row["id"], row | {"status": _status(row), "author": birth["agent"] if birth else ""})
        self.vision = next((fact for fact in self.facts.values() if fact["kind"] == "vision"), None)

    def listing(self) -> list[Row]:
        return sorted(self.facts.values(), key=lambda fact: (STATES.index(fact["status"]), fact["idle"]))

    def in_force(self) -> list[Row]:
        """Facts that agents take to be true, the most used first. Threads and the vision are not among them."""
        facts = (fact for fact in self.listing() if fact["kind"] == "fact" and fact["status"] in CURRENT_STATES)
        return sorted(facts, key=lambda fact: -fact["uses"])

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
        threads = [fact for fact in self.listing() if _is_live_thread(fact)]
        servants: dict[str, list[Row]] = {}
        for fact in self.listing():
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
        borrowed = sum(self.facts[fact_id]["author"] not in ("", name) for fact_id in used)
        written = tally(fact for fact in self.facts.values() if fact["author"] == name)
        return Agent(name, len(sessions), written, len(used), borrowed, sessions[-1]["name"])


def tally(facts: Iterable[Row]) -> dict[str, int]:
    """How many have each status."""
    found = Counter(fact["status"] for fact in facts)
    return {status: found[status] for status in STATES if found[status]}


def _status(fact: Row) -> str:
    if fact["tier"] == "superseded":
        return "superseded"
    if fact["archived"]:
        return "archived"
    return str(fact["state"] or ("fading" if fact["tier"] == "archive-candidate" else fact["tier"]))


def _is_live_thread(fact: Row) -> bool:
    return fact["kind"] == "thread" and not fact["archived"]
