"""Which facts and rules cover which folders and files of the project."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from memtend.checks import items
from memtend.core import globs, wording

Row = dict[str, Any]

ROOT = ""
# A glob that reaches more places than this is shown at the folders above them.
_MOST_PLACES = 30
# A bare name that more files have than this says too little.
_MOST_NAMESAKES = 3


class Tie(NamedTuple):
    """Why a fact covers a place. One with a `glob` covers what that matches; any other, all that is below."""

    fact: str
    why: str
    glob: str = ""

    @property
    def binds(self) -> bool:
        """A rule that only cites a file forbids nothing there."""
        return self.why.startswith("forbids")


class Place(NamedTuple):
    """`reasons` says why each fact covers it, rules and then the nearest first. `facts` adds those that are in it."""

    path: str
    is_folder: bool
    is_missing: bool
    depth: int
    reasons: dict[str, str]
    facts: list[str]
    has_rule: bool


def places(facts: Iterable[Row], files: Sequence[str]) -> list[Place]:
    """In the order of a tree: what is tied to a fact, the folders where such paths fork, and every top folder."""
    tree = _Tree(files)
    own: dict[str, list[Tie]] = {}
    for fact in facts:
        for path, tie in _ties(fact, tree):
            own.setdefault(path, []).append(tie)
    below: dict[str, list[Tie]] = {}
    for path, ties in own.items():
        for folder in _above(path):
            below.setdefault(folder, []).extend(ties)
    children = Counter(_parent(path) for path in {*own, *below} if path)
    forks = [folder for folder in below if children[folder] > 1]
    shown = {*own, *forks, *tree.top_folders}
    return [_place(path, tree, own, below, shown) for path in sorted(shown, key=lambda path: path.split("/"))]


def _place(path: str, tree: "_Tree", own: dict[str, list[Tie]], below: dict[str, list[Tie]], shown: set[str]) -> Place:
    covering = [*own.get(path, ()), *_inherited(path, own)]
    inside = below.get(path, [])
    reasons: dict[str, str] = {}
    for tie in sorted(covering, key=lambda tie: not tie.binds):
        reasons.setdefault(tie.fact, tie.why)
    return Place(
        path=path,
        is_folder=path == ROOT or path in tree.sizes or path in below,
        is_missing=not tree.has(path),
        depth=sum(folder in shown for folder in _above(path)),
        reasons=reasons,
        facts=list(dict.fromkeys([*reasons, *(tie.fact for tie in inside)])),
        has_rule=any(tie.binds for tie in (*covering, *inside)),
    )


class _Tree:
    def __init__(self, files: Sequence[str]) -> None:
        self._files = set(files)
        # How many files each folder holds, at any depth.
        self.sizes = Counter(folder for path in files for folder in _above(path))
        self.top_folders = [folder for folder in self.sizes if "/" not in folder and not folder.startswith(".")]
        self._by_name: dict[str, list[str]] = {}
        for path in (*files, *self.sizes):
            self._by_name.setdefault(path.rpartition("/")[2], []).append(path)
        self._reached: dict[str, list[str]] = {}

    def has(self, path: str) -> bool:
        return path == ROOT or path in self._files or path in self.sizes

    def named(self, cited: str) -> list[str]:
        """`README.md` means the one in the root, if there is one."""
        if self.has(cited):
            return [cited]
        namesakes = [path for path in self._by_name.get(cited.rpartition("/")[2], ()) if path.endswith(f"/{cited}")]
        return namesakes if len(namesakes) <= _MOST_NAMESAKES else []

    def reached_by(self, glob: str) -> list[str]:
        """The files that it matches, with a folder in place of all that is in it."""
        if glob not in self._reached:
            matched = self._matching(glob)
            whole = self._whole_folders(glob, matched)
            found = {_topmost(path, whole) for path in matched}
            self._reached[glob] = sorted(_few_enough(found)) or [_fixed_start(glob)]
        return self._reached[glob]

    def _whole_folders(self, glob: str, matched: set[str]) -> set[str]:
        """Those in which every file matched. A folder of one file counts only if the glob names it."""
        inside = Counter(folder for path in matched for folder in _above(path))
        full = [folder for folder in inside if inside[folder] == self.sizes[folder]]
        return {folder for folder in full if inside[folder] > 1 or globs.matches(glob, folder)}

    def _matching(self, glob: str) -> set[str]:
        """Looking for a glob's longest plain run first spares most files the match."""
        found: set[str] = set()
        for each in globs.alternatives(glob):
            plain = max(re.split(r"[*?/]|\[.*\]", each), key=len).strip(".")
            found.update(path for path in self._files if plain in path and globs.matches(each, path))
        return found


def _topmost(path: str, folders: set[str]) -> str:
    """The highest of these folders that holds the path, or else the path."""
    return next((folder for folder in _above(path) if folder in folders), path)


def _few_enough(paths: set[str]) -> set[str]:
    """The deepest give way to their folders until few are left."""
    while len(paths) > _MOST_PLACES:
        deepest = max(path.count("/") for path in paths)
        paths = {_parent(path) if path.count("/") == deepest else path for path in paths}
    return paths


def _ties(fact: Row, tree: _Tree) -> Iterator[tuple[str, Tie]]:
    """The most telling first, since a place shows one tie for each fact."""
    fact_id = fact["id"]
    for glob, why in _globs(fact):
        yield from ((path, Tie(fact_id, why, glob)) for path in tree.reached_by(glob))
    if fact["forbid_command"]:
        yield ROOT, Tie(fact_id, f"forbids running {_listed(fact['forbid_command'])}")
    if fact["forbid_text"] and not fact["scope"]:
        yield ROOT, Tie(fact_id, f"forbids adding {_listed(fact['forbid_text'])} anywhere")
    for check in filter(None, (items.parse(item) for item in fact["checks"] if item != items.NONE)):
        claim = f"it {check.kind} `{check.name}`" if check.name else "it exists"
        yield check.path, Tie(fact_id, f"checks that {claim}")
    for cited in wording.cited_paths(fact["text"]):
        yield from ((path, Tie(fact_id, f"cites `{cited}`")) for path in tree.named(cited.rstrip("/")))


def _globs(fact: Row) -> Iterator[tuple[str, str]]:
    for glob in fact["forbid_edit"]:
        yield glob, f"forbids editing `{glob}`"
    for glob in fact["scope"]:
        texts = _listed(fact["forbid_text"])
        yield glob, f"forbids adding {texts} to `{glob}`" if texts else f"has the scope `{glob}`"


def _inherited(path: str, own: dict[str, list[Tie]]) -> Iterator[Tie]:
    """The nearest first. Rules for the whole project are told once, at the root."""
    for folder in (*_above(path)[::-1], ROOT):
        for tie in own.get(folder, ()):
            if globs.matches(tie.glob, path) if tie.glob else folder != ROOT:
                yield tie


def _fixed_start(glob: str) -> str:
    """Where a glob that matches no file yet would start to."""
    start = re.split(r"[^/]*[*?\[{]", glob)[0] if "/" in glob.rstrip("/") else ROOT
    return start.removeprefix("./").strip("/")


def _above(path: str) -> list[str]:
    """The folders that hold it, the outermost first, without the root."""
    names = path.split("/")
    return ["/".join(names[:depth]) for depth in range(1, len(names))]


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _listed(texts: Iterable[str]) -> str:
    return ", ".join(f"`{text}`" for text in texts)
