"""The items of the footer field `checks`. Hooks import this, so it stays light.

src/net.py                         the file or folder exists
src/net.py defines fetch           it declares the name, or assigns to it
src/net.py uses API_URL            the name is in it, outside comments
src/net.py sets MAX_RETRIES = 5    it gives the name this value
package.json pins react = 18       it asks for this version of a dependency, or for 18.anything
go.mod has go 1.22                 it has this line, indentation and a closing comment aside
~src/net.py defines fetch          last seen there; any other file will do
"""

from functools import lru_cache
from typing import NamedTuple

from memtend.core import footer
from memtend.core.facts import Fact
from memtend.core.text import pattern

FIELD = "checks"
EXISTS, DEFINES, USES, SETS, PINS, HAS = "exists", "defines", "uses", "sets", "pins", "has"
# In place of any check: this fact is not to be checked.
NONE = "none"
SHAPES = "PATH, PATH defines NAME, PATH uses NAME, PATH sets NAME = VALUE, PATH pins NAME = VERSION or PATH has LINE"

_VERB = pattern(r" (defines|uses|sets|pins|has)(?: |$)")
_CLOSING_COMMENT = pattern(r" (?:#|//) .*")
_OUTSIDE = pattern(r"(?i)(?:^|/)(?:|\.|\.\.|\.git)(?:/|$)|[\\\0=\ud800-\udfff]|^\w:")


class Check(NamedTuple):
    """`value` is spelled as in the code, or is a line. With `may_move`, `path` is where the name was last seen."""

    path: str
    kind: str = EXISTS
    name: str = ""
    value: str = ""
    may_move: bool = False

    @property
    def item(self) -> str:
        """As it stands in a footer, before `footer.listed` quotes it."""
        place = f"~{self.path}" if self.may_move else self.path
        if self.kind == EXISTS:
            return place
        if self.kind == HAS:
            return f"{place} {HAS} {self.value}"
        return f"{place} {self.kind} {self.name}" + (f" = {self.value}" if self.value else "")


@lru_cache(maxsize=4096)
def parse(item: str) -> Check | None:
    """None for an item of no known shape, or with a path outside the repository."""
    place, *claim = _VERB().split(item, maxsplit=1)
    path = place.removeprefix("~").removeprefix("./").removesuffix("/")
    if _OUTSIDE().search(path):
        return None
    if not claim:
        return Check(path)
    kind, rest = claim
    if kind == HAS:
        return Check(path, HAS, value=bare_line(rest)) if rest.strip() else None
    name, _, value = (part.strip() for part in rest.partition("="))
    if len(name.split()) != 1 or bool(value) != (kind in (SETS, PINS)):
        return None
    return Check(path, kind, name, value, may_move=place.startswith("~"))


def bare_line(line: str) -> str:
    """A line as `has` compares it."""
    return _CLOSING_COMMENT().sub("", " ".join(line.split()))


def checks_of(fact: Fact) -> list[Check]:
    """A fact's checks, without the `malformed` ones."""
    return [check for check in map(parse, _items(fact)) if check]


def malformed(fact: Fact) -> list[str]:
    return [item for item in _items(fact) if not parse(item)]


def _items(fact: Fact) -> list[str]:
    return [item for item in footer.items(fact.fields, FIELD) if item != NONE]


def field(checks: list[Check]) -> str | None:
    """The field's value, or None, which removes it."""
    return footer.listed(check.item for check in checks) or None
