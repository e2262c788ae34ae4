"""What one file defines, uses and sets."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from memtend.checks import assignments, config_files, definitions, values

if TYPE_CHECKING:
    from memtend.checks.lexing import Lexed

# Each costs a walk up the file.
_MOST_MEMBERS = 200
_MOST_CONSTANTS = 5
_CONSTANT = re.compile(r"(?:\w++(?:\.|::))*+[A-Z][A-Z\d_]{2,}")


def word(name: str) -> re.Pattern[str]:
    """Finds a name where it is not part of a longer one. The name comes first, which makes the search quick."""
    edge = r"[\w-]" if "-" in name else r"\w"
    return re.compile(rf"{re.escape(name)}(?<!{edge}.{{{len(name)}}})(?!{edge})")


def read(path: str, text: str) -> "Program | Config":
    entries = config_files.entries(path, text)
    return Program(path, text) if entries is None else Config(entries)


class Config:
    """A name is a key, with as many of the keys above it as it takes: `timeout`, or `server.timeout`."""

    def __init__(self, entries: list[tuple[str, str]]) -> None:
        self._entries = entries

    def matching(self, name: str) -> list[tuple[str, str]]:
        return [(key, value) for key, value in self._entries if key == name or key.endswith(f".{name}")]

    def defines(self, name: str) -> bool:
        return bool(self.matching(name))

    may_define = defines

    def declares(self, _name: str) -> bool:
        return False

    def uses(self, name: str) -> bool:
        found = word(name)
        return any(found.search(key) or found.search(value) for key, value in self._entries)

    def values(self, name: str) -> list[str]:
        found = [value for _, value in self.matching(name) if value]
        return [*filter(None, (values.fallback(value) for value in found if "${" in value)), *found]

    def keys_with(self, value: str) -> list[str]:
        return [key for key, own in self._entries if own == value]

    def names(self) -> list[str]:
        return list(dict.fromkeys(key.rpartition(".")[2] for key, _ in self._entries))


class Program:
    """Source code. It is lexed only once a name is known to be in its text."""

    def __init__(self, path: str, text: str) -> None:
        self._path = path
        self._text = text

    @cached_property
    def _source(self) -> "Lexed":
        from memtend.checks.lexing import lex  # Pygments is slow to import

        return lex(self._path, self._text)

    def uses(self, name: str) -> bool:
        return any(self._occurrences(name))

    def defines(self, name: str) -> bool:
        return any(definitions.is_definition(self._source, *found.span()) for found in self._members(name))

    def may_define(self, name: str) -> bool:
        """A guess that needs no lexer."""
        found = word(name.rpartition(".")[2]).finditer(self._text)
        return any(definitions.may_be_definition(self._path, self._text, *each.span()) for each in found)

    def declares(self, name: str) -> bool:
        """Defines it with a keyword such as `class`, which a passing variable seldom has."""
        return any(definitions.has_keyword(self._source, found.start()) for found in self._members(name))

    def values(self, name: str) -> list[str]:
        """What the name is given, as the code spells it. A constant of this file also counts as its own value."""
        found = self._own_values(name)
        constants = [value for value in found if value != name and re.fullmatch(r"[^\W\d]\w+", value)]
        found += [value for constant in constants[:_MOST_CONSTANTS] for value in self._own_values(constant)]
        return [*filter(None, map(values.fallback, found)), *found]

    def is_set_elsewhere(self, name: str, old: str) -> bool:
        """Whether a literal has given way to a constant of another file, which may well have the same value."""
        constants = (_CONSTANT.fullmatch(value) and not values.literals(value) for value in self.values(name))
        return bool(values.literals(old)) and all(constants)

    def times_set(self, name: str) -> int:
        return sum(bool(assignments.value_at(self._source, *found.span())) for found in self._members(name))

    def names(self) -> list[str]:
        return list(dict.fromkeys(re.findall(r"[^\W\d]\w*", self._text)))

    def _own_values(self, name: str) -> list[str]:
        given = (assignments.value_at(self._source, *found.span()) for found in self._members(name))
        return list(dict.fromkeys(filter(None, given)))

    def _occurrences(self, name: str) -> Iterator[re.Match[str]]:
        return word(name).finditer(self._source.code if name in self._text else "")

    def _is_in_namespace(self, name: str) -> bool:
        heading = rf"(?m)^(?:namespace|package) (?:[\w.\\]+[.\\])?{re.escape(name)}\s*(?:[;{{]|$)"
        return name in self._text and re.search(heading, self._text) is not None

    def _members(self, name: str) -> Iterator[re.Match[str]]:
        """`Client.send` is also a `send` inside `Client` or a class that it extends, or in a module of that name."""
        yield from self._occurrences(name)
        qualifier, _, member = name.rpartition(".")
        owner = qualifier.rpartition(".")[2]
        if not (owner and member):
            return
        if owner in re.split(r"[/.]", self._path) or self._is_in_namespace(owner):
            yield from self._occurrences(member)
        elif owner in self._text:
            heading = rf"\b(?:class|interface|trait) {re.escape(owner)}\b([^{{\n]*)"
            family = {owner, *re.findall(r"\b[A-Z]\w*", " ".join(re.findall(heading, self._source.bare)))}
            for found in islice(self._occurrences(member), _MOST_MEMBERS):
                if family & definitions.owners(self._source, found.start()):
                    yield found
