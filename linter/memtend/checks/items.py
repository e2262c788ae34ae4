"""The items of the footer field `checks`. Hooks import this, so it stays light.

src/net.py                         the file or folder exists
src/net.py defines fetch           it declares the name, or assigns to it
src/net.py uses API_URL            the name is in it, outside comments
src/net.py sets MAX_RETRIES = 5    it gives the name this value
~src/net.py defines fetch          last seen there; any other file will do
"""

from typing import NamedTuple

from memtend.core import footer
from memtend.core.facts import Fact
from memtend.core.text import pattern

FIELD = "checks"
EXISTS, DEFINES, USES, SETS = "exists", "defines", "uses", "sets"
# In place of any check: this fact is not to be checked.
NONE = "none"
SHAPES = "PATH, PATH defines NAME, PATH uses NAME or PATH sets NAME = VALUE"

_VERB = pattern(r" (defines|uses|sets)(?: |$)")
_OUTSIDE = pattern(r"(?i)(?:^|/)(?:|\.|\.\.|\.git)(?:/|$)|[\\\0=\ud800-\udfff]|^\w:")


class Check(NamedTuple):
    """`value` is spelled as in the code. With `may_move`, `path` is only where the name was last seen."""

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
        return f"{place} {self.kind} {self.name}" + (f" = {self.value}" if self.kind == SETS else "")


def parse(item: str) -> Check | None:
    """None for an item of no known shape, or with a path outside the repository."""
    place, *claim = _VERB().split(item, maxsplit=1)
    path = place.removeprefix("~").removeprefix("./").removesuffix("/")
    if _OUTSIDE().search(path):
        return None
    if not claim:
        return Check(path)
    kind, rest = claim
    name, _, value = (part.strip() for part in rest.partition("="))
    if len(name.split()) != 1 or bool(value) != (kind == SETS):
        return None
    return Check(path, kind, name, value, may_move=place.startswith("~"))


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
