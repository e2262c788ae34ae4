"""`embed`: turning search by meaning on and off for this user. Nothing else in memtend uses the network."""

import json
import math
import os
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from statistics import mean
from typing import TYPE_CHECKING, Any, NamedTuple

from memtend.core.errors import Refusal, UsageError
from memtend.core.text import count, one_line, shorten
from memtend.recall import semantic
from memtend.recall.semantic import Model
from memtend.secrets.screening import SafeFiles
from memtend.store import files
from memtend.store.workspace import Workspace

if TYPE_CHECKING:  # the extra's packages may be absent
    from memtend.recall.encoder import Encoder

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"

_TOKENIZER = "tokenizer.json"
# Where models keep their weights, the smallest form first.
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_CONTENTS = f"a model needs {_TOKENIZER} and one of {', '.join(_WEIGHTS)}"
_AGAIN = "run: memtend embed"

# Models differ in the cosine that they give to texts with nothing in common, so each is measured on these.
_UNRELATED = (
    "The kettle has boiled.",
    "Invoices are numbered by year.",
    "Which planet has the most moons?",
    "Paint the fence before it rains.",
    "The compiler rejects unused variables.",
    "She plays the cello on Sundays.",
)
# To a model that knows only English, any two texts in another script look alike.
_UNRELATED_IN_OTHER_SCRIPTS = (
    ("Чайник уже закипел.", "Компилятор отвергает лишние переменные."),
    ("发票按年份编号。", "她每周日拉大提琴。"),
)
_ALIKE = 0.3


class Outcome(NamedTuple):
    """`facts` counts those of this memory that have a vector, and is None outside a memory."""

    on: bool
    model: str | None = None
    revision: str | None = None
    facts: int | None = None
    dry_run: bool = False

    def as_json(self) -> dict[str, Any]:
        return self._asdict()

    def as_text(self) -> str:
        verb = "would be" if self.dry_run else "is"
        if not self.on:
            return f"search by meaning {verb} off"
        ready = "" if self.facts is None else f"; {count(self.facts, 'fact')} ready"
        return f"search by meaning {verb} on for this user, with {_label(self.model or '', self.revision)}{ready}"


class _Files(NamedTuple):
    name: str
    revision: str
    weights: str
    tokenizer: str


def embed(root: str | None, name: str | None = None, off: bool = False, dry_run: bool = False) -> Outcome:
    """With no `name`, the model that was chosen before, or the default. `root` is a memory to encode now."""
    if off:
        if name is not None:
            raise UsageError("--off and --model cannot go together")
        if not dry_run:
            files.remove(semantic.setting_location())
        return Outcome(on=False, dry_run=dry_run)
    with semantic.needing_extra():
        from memtend.recall.vectors import Vectors

    before = _chosen_if_readable()
    name, revision = _wanted(name, before)
    if dry_run:
        return Outcome(True, name, revision or None, dry_run=True)
    model = _prepare(name, revision, before)
    os.makedirs(os.path.dirname(semantic.setting_location()), exist_ok=True)
    files.replace(semantic.setting_location(), json.dumps(model._asdict(), indent=2).encode())
    outcome = Outcome(True, model.name, model.revision or None)
    if not root:
        return outcome
    with Workspace(root) as workspace:
        facts = semantic.searched(workspace.memory)
        Vectors(root, semantic.encoder_of(model)).fill(SafeFiles(workspace.memory), facts, math.inf)
    return outcome._replace(facts=len(facts))


def examine(root: str) -> str:
    """How search by meaning stands, for `doctor`. Raises `Refusal` if it is on and cannot work."""
    try:
        model = semantic.chosen()
        if not model:
            return "off, so search goes by words; to turn it on, with the extra semantic: memtend embed"
        encoder = semantic.encoder_of(model)
        encoder.encode(_UNRELATED[0])
    except Refusal as error:
        raise Refusal(f"search goes by words alone: {error.message}", error.help or _AGAIN) from None
    from memtend.recall.vectors import Vectors

    vectors, state = Vectors(root, encoder), f"on, with {_label(model.name, model.revision)}"
    with Workspace(root) as workspace:
        missing = len(vectors.missing(semantic.searched(workspace.memory)))
    if not missing:
        return state
    cause = "the cache of vectors is damaged or another model's, so " if vectors.is_damaged else ""
    return f"{state}; {cause}{count(missing, 'fact')} will be encoded as you search, or at once by: memtend embed"


def _label(name: str, revision: str | None) -> str:
    return f"{name} at {revision[:12]}" if revision else name


def _chosen_if_readable() -> Model | None:
    try:
        return semantic.chosen()
    except Refusal:
        return None


def _wanted(name: str | None, before: Model | None) -> tuple[str, str]:
    """A folder's absolute path and no revision, or a name on the hub and its revision."""
    if name is None:
        return (before.name, before.revision) if before else (DEFAULT_MODEL, DEFAULT_REVISION)
    folder = os.path.expanduser(name)
    if os.path.isdir(folder):
        return os.path.abspath(folder), ""
    repository, _, revision = name.partition("@")
    if repository.count("/") != 1 or not repository[0].isalnum():
        raise UsageError(f'"{name}" is not a folder', "give a folder, or a model on Hugging Face as OWNER/NAME")
    return repository, revision or (DEFAULT_REVISION if repository == DEFAULT_MODEL else "main")


def _prepare(name: str, revision: str, before: Model | None) -> Model:
    if not revision:
        return _measured(_in_folder(name))
    if not before or (before.name, before.revision) != (name, revision):
        return _measured(_download(name, revision, afresh=False))
    try:
        semantic.encoder_of(before)
    except Refusal:
        return _measured(_download(name, revision, afresh=True))
    return before


def _in_folder(folder: str) -> _Files:
    weights = [path for path in (Path(folder, each) for each in _WEIGHTS) if path.is_file()]
    if not (weights and Path(folder, _TOKENIZER).is_file()):
        raise Refusal(f"{folder} holds no model", _CONTENTS)
    return _Files(folder, "", str(weights[0]), str(Path(folder, _TOKENIZER)))


def _download(name: str, revision: str, afresh: bool) -> _Files:
    """Into the hub client's own cache, from one commit."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    with semantic.needing_extra():
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import RemoteEntryNotFoundError

    def fetch(candidates: Sequence[str], revision: str) -> str:
        for path in candidates:
            try:
                return os.path.abspath(hf_hub_download(name, path, revision=revision, force_download=afresh))
            except RemoteEntryNotFoundError:
                continue
            except Exception as error:  # the client passes on those of its HTTP library
                reason = shorten(one_line(str(error)), 200)
                cure = "check the name and the network, or give a folder: memtend embed --model FOLDER"
                raise Refusal(f"cannot fetch {name}: {reason}", cure) from None
        raise Refusal(f"{name} has no {candidates[-1]}", _CONTENTS)

    tokenizer = fetch([_TOKENIZER], revision)
    commit = Path(tokenizer).parent.name
    return _Files(name, commit, fetch(_WEIGHTS, commit), tokenizer)


def _measured(found: _Files) -> Model:
    from memtend.recall.encoder import Encoder

    encoder = Encoder(found.weights, found.tokenizer)
    chance = max(0.0, mean(_cosine(encoder, *pair) for pair in combinations(_UNRELATED, 2)))
    if not chance < 0.99:
        raise Refusal(f"{found.name} gives every text the same vector", "choose a sentence-embedding model")
    elsewhere = mean(_cosine(encoder, *pair) for pair in _UNRELATED_IN_OTHER_SCRIPTS)
    return Model(*found, encoder.checksum, chance, is_latin_only=elsewhere - chance > _ALIKE * (1 - chance))


def _cosine(encoder: "Encoder", first: str, second: str) -> float:
    return float(encoder.encode(first) @ encoder.encode(second))
