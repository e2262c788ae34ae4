"""Which facts a count such as "in force" stands for. The tiles, the lists and every point of a chart come from here."""

from typing import NamedTuple

from memtend.core.memory import Memory


class Census(NamedTuple):
    """Lists of ids. An id that is there twice counts once, where it is first."""

    in_force: list[str]
    open_threads: list[str]
    archived: list[str]


def census(memory: Memory) -> Census:
    current = [fact for fact in memory.current if memory.by_id[fact.id] is fact]
    return Census(
        in_force=[fact.id for fact in current if not fact.is_thread],
        open_threads=[fact.id for fact in current if fact.is_thread],
        archived=[fact.id for fact in memory.by_id.values() if fact.is_archived],
    )
