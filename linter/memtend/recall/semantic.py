"""Search by meaning: the user's choice of model, and how close a text is to each fact.

The model's libraries are an optional extra and slow to load, so they are imported only once a model is needed.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from memtend.core import layout
from memtend.core.errors import Refusal
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.secrets.screening import SafeFiles
from memtend.store import personal

if TYPE_CHECKING:
    from memtend.recall.encoder import Encoder

# How many characters of facts that have no vector yet one call may encode. A second is about 25,000.
IN_A_HOOK = 2_000
IN_A_WRITE = 25_000
IN_A_SEARCH = 250_000

INSTALL = (
    'install memtend with its extra: pip install "PATH[semantic]" or pip install "memtend[semantic] @ git+URL", '
    "where PATH or URL is memtend's repository"
)
# Latin letters, with their accented forms, end here.
_LAST_LATIN = "\u024f"


class Model(NamedTuple):
    """What `memtend embed` chose, and measured.

    `revision` is empty for a folder. `chance` is the cosine that it gives to unrelated texts.
    """

    name: str
    revision: str
    weights: str
    tokenizer: str
    checksum: int
    chance: float
    is_latin_only: bool


def setting_location() -> str:
    return os.path.join(os.path.dirname(personal.location()), "semantic.json")


def chosen() -> Model | None:
    """None while search by meaning is off."""
    location = setting_location()
    if not os.path.exists(location):
        return None
    try:
        with open(location, "rb") as file:
            stored = json.load(file)
        return Model(*(kind(stored[name]) for name, kind in Model.__annotations__.items()))
    except (OSError, ValueError, TypeError, KeyError):
        raise Refusal(f"{location} cannot be read") from None


@contextmanager
def needing_extra() -> Iterator[None]:
    """Goes round an import of the extra's packages."""
    try:
        yield
    except ImportError as error:
        raise Refusal(f"search by meaning needs {error.name or 'a package'}, which cannot be loaded", INSTALL) from None


def encoder_of(model: Model) -> "Encoder":
    with needing_extra():
        from memtend.recall import encoder

    return encoder.load(model.weights, model.tokenizer, model.checksum)


def searched(memory: Memory) -> list[Fact]:
    """The facts that get a vector, those that matter most first."""
    facts = dict.fromkeys([*memory.current, *memory.by_id.values()])
    return [fact for fact in facts if fact.path != layout.VISION]


def closeness(cache_root: str | None, screens: SafeFiles, text: str, effort: int) -> dict[Fact, float]:
    """From 0 for unrelated to 1 for the same, for each fact that has a vector or gets one within `effort`.

    It is empty while search by meaning is off or cannot work, which `doctor` explains.
    """
    try:
        model = chosen()
        if not model or (model.is_latin_only and not _is_latin(text)):
            return {}
        cosines = _cosines(model, cache_root, screens, searched(screens.memory), text, effort)
    except Refusal:
        return {}
    return {fact: max(0.0, (cosine - model.chance) / (1 - model.chance)) for fact, cosine in cosines.items()}


def _cosines(
    model: Model, cache_root: str | None, screens: SafeFiles, facts: Sequence[Fact], text: str, effort: int
) -> dict[Fact, float]:
    if not facts:
        return {}
    encoder = encoder_of(model)
    from memtend.recall.vectors import OPENING, Vectors

    vectors = Vectors(cache_root, encoder)
    vectors.fill(screens, facts, effort)
    return vectors.cosines(encoder.encode(text[:OPENING]), facts)


def _is_latin(text: str) -> bool:
    letters = list(filter(str.isalpha, text))
    return 2 * sum(letter <= _LAST_LATIN for letter in letters) > len(letters)
