"""Results that are too long to hold: rows that are made as they are read, and JSON that is written row by row."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Generic, TypeVar

from memtend.core.facts import Fact
from memtend.store import progress

T = TypeVar("T")


class Rows(Generic[T]):
    """Stands in for a list with a row for each item. Every pass makes the rows again, and shows its progress."""

    def __init__(self, items: Sequence[T], row: Callable[[T], dict[str, Any]], label: str) -> None:
        self._items = items
        self._row = row
        self._label = label

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(self._row, progress.track(self._items, self._label))


def release(fact: Fact) -> None:
    """Drop its cached text once its row is made. Those of all facts would add up to a second copy of the memory."""
    with suppress(AttributeError):
        del fact.text


def json_pieces(data: Mapping[str, Any]) -> Iterator[str]:
    """Together they are what `json.dumps(data, indent=2)` would give if each `Rows` were a list."""
    for number, (key, value) in enumerate(data.items()):
        yield f"{',' if number else '{'}\n  {json.dumps(key)}: "
        if isinstance(value, Rows | list):
            for position, row in enumerate(value):
                yield f"{',' if position else '['}\n    {_indented(row, '    ')}"
            yield "\n  ]" if value else "[]"
        elif isinstance(value, Mapping):
            yield from (piece.replace("\n", "\n  ") for piece in json_pieces(value))
        else:
            yield _indented(value, "  ")
    yield "\n}" if data else "{}"


def _indented(value: Any, indent: str) -> str:
    return json.dumps(value, indent=2).replace("\n", f"\n{indent}")
