"""The memories above this one, and those that it or they extend.

A policy is committed, so a path in it must stay inside its repository. Only git's config may point elsewhere.
"""

import os
from collections.abc import Sequence
from typing import NamedTuple

from memtend.checks.rules import Rule, rules_of
from memtend.core import layout, policy
from memtend.core.errors import Refusal
from memtend.core.facts import INVARIANTS
from memtend.core.memory import Memory
from memtend.core.policy import Extension
from memtend.core.text import Source, count, one_line, shorten
from memtend.secrets.scanner import redact
from memtend.secrets.screening import safe_string
from memtend.sources import excerpts
from memtend.sources.other import EXTENDED, PARENT, TOP, Found, Other, Problem
from memtend.store import files, git_config, nesting
from memtend.store.root import has_memory, upwards
from memtend.store.watch import Watched, holds, watch
from memtend.store.workspace import Workspace

SETTING = "memtend.extends"
_MOST = 50
_NAME_LENGTH = 80
_USE_CONFIG = f"a memory outside the repository is named in git's config: git config --add {SETTING} PATH"


def find(root: str, earlier: Sequence[Other] = (), named: Sequence[Extension] | None = None) -> Found:
    """The nearest first. `named` stands in for what the policy on disk names, as when a commit is judged."""
    search = _Search(root, earlier)
    for folder in list(upwards(root))[1:]:
        watch(search.found.watched, os.path.join(folder, layout.CONTINUITY), os.path.join(folder, layout.POLICY))
    search.follow_policy([root], root, named)
    for parent in search.chain[1:]:
        if search.add(PARENT, _shown(nesting.name_of(parent)), parent, parent, _Cause()):
            search.follow_policy([parent], parent)
    search.follow_config()
    return search.found


def folders_named(root: str) -> list[str]:
    """Where the memories lie that this one's policy extends. They are not this repository's to write to."""
    found = []
    for extension in extensions_on_disk(root):
        try:
            found.append(_inside(root, extension.path, {}))
        except Refusal:
            continue
    return found


class _Cause(NamedTuple):
    """Who is to blame for a problem: a line of this memory's policy, another committed file, or git's config."""

    line: int = 0
    is_shared: bool = True


class _Search:
    def __init__(self, root: str, earlier: Sequence[Other]) -> None:
        self.found = Found([], [], {})
        self.chain = [root, *nesting.memories_above(root)]
        self._earlier = {(each.kind, each.name, each.root): each for each in earlier}
        self._visited: set[tuple[str, str]] = set()

    def follow_policy(
        self, trail: list[str], base: str, named: Sequence[Extension] | None = None, cause: _Cause | None = None
    ) -> None:
        """`trail` is the memories that led here, and ends with the one whose policy is read."""
        owner = trail[-1]
        watch(self.found.watched, os.path.join(owner, layout.POLICY))
        for path, line in extensions_on_disk(owner) if named is None else named:
            blamed = cause or _Cause(line if owner == self.chain[0] else 0)
            subject = f'extends "{_shown(path)}"'
            subject = subject if owner == self.chain[0] else f"{_title(self._name(owner))} {subject}"
            try:
                self._extend(trail, _inside(owner, path, self.found.watched), base, blamed)
            except Refusal as error:
                self._complain(f"{subject}, which {error.message}", error.help, blamed)

    def follow_config(self) -> None:
        """These come last, so that nothing of one clone's choosing can hide what the team has committed."""
        root, cause = self.chain[0], _Cause(is_shared=False)
        config = git_config.read_watching(root, self.found.watched)
        for value in filter(None, config.values(SETTING)):
            folder = os.path.normpath(os.path.join(_main_work_tree(root), os.path.expanduser(value)))
            try:
                self._extend([], folder, self.chain[-1], cause)
            except Refusal as error:
                shown = shorten(one_line(redact(value, personal=False)[0]), 200)
                cure = f"clone it there, or correct the setting: git config --show-origin --get-all {SETTING}"
                self._complain(f'{SETTING} names "{shown}", which {error.message}', cure, cause)

    def add(self, kind: str, name: str, root: str, base: str, cause: _Cause) -> bool:
        """False if it cannot be read at all."""
        other = self._earlier.get((kind, name, root))
        if not (other and holds(other.watched)):
            other = _read(kind, name, root)
        for location, stamp in other.watched.items():
            self.found.watched.setdefault(location, stamp)
        self.found.others.append(other._replace(base=base))
        if other.damage:
            where = _shown(files.relative(root, self.chain[0]))
            self._complain(f"{_title(name)} {other.damage}", f"see: memtend lint --root {where}", cause)
        return not os.path.islink(os.path.join(root, layout.MEMORY))

    def _extend(self, trail: list[str], folder: str, base: str, cause: _Cause) -> None:
        real = os.path.realpath(folder)
        watch(self.found.watched, os.path.join(folder, layout.CONTINUITY), os.path.join(folder, layout.POLICY))
        if real in map(os.path.realpath, trail):
            raise Refusal("leads round in a cycle", "remove one of the links")
        if real in map(os.path.realpath, self.chain) or (real, base) in self._visited:
            return
        if not has_memory(folder):
            raise _missing(folder)
        if len(self._visited) >= _MOST:
            raise Refusal(f"is past the limit of {_MOST} extended memories", "extend fewer")
        self._visited.add((real, base))
        if self.add(EXTENDED, self._name(folder), folder, base, cause):
            self.follow_policy([*trail, folder], base, cause=cause)

    def _name(self, folder: str) -> str:
        """Its path from the top of the repository; for one outside it, the folder's own name."""
        root = self.chain[0]
        for top in (nesting.repository_top(root) or root, _main_work_tree(root)):
            if not (path := files.relative(folder, top)).startswith(".."):
                return _shown(path)
        return _shown(os.path.basename(folder))

    def _complain(self, message: str, help: str, cause: _Cause) -> None:
        self.found.problems.append(Problem(message, help, cause.line, cause.is_shared))


def extensions(memory: Memory) -> list[Extension]:
    return [Extension(*row) for row in memory.derive("extensions", layout.POLICY, policy.extensions)]


def extensions_on_disk(root: str) -> list[Extension]:
    try:
        return policy.extensions(Source.decode(files.read_optional(root, layout.POLICY) or b""))
    except Refusal:
        return []  # lint and `_damage` tell of a policy that cannot be read


def _inside(owner: str, path: str, watched: Watched) -> str:
    """Where a path from a policy lies. Nothing outside the repository is looked at to find that out."""
    top = nesting.repository_top(owner) or owner
    from_top = files.relative(os.path.normpath(os.path.join(owner, path)), top)
    is_absolute = os.path.isabs(path) or path.startswith("~") or "://" in path
    if is_absolute or from_top.partition("/")[0] == ".." or "\0" in path:
        raise Refusal("is not a path inside the repository, so it is not read", _USE_CONFIG)
    if from_top == ".":
        return top
    try:
        folder = files.locate(top, from_top)
    except Refusal:
        watch(watched, top)
        raise Refusal("passes through a link or .git, so it is not read", _USE_CONFIG) from None
    watch(watched, folder)
    # A new work tree has no submodule checked out, and its rules must bind there too.
    if _is_empty(folder) and (main := _main_work_tree(owner)) != top:
        with_submodule = files.locate(main, from_top)
        watch(watched, with_submodule)
        return with_submodule if os.path.isfile(os.path.join(with_submodule, ".git")) else folder
    return folder


def _main_work_tree(root: str) -> str:
    shared, top = git_config.shared_git_folder(root), nesting.repository_top(root)
    is_linked = os.path.isfile(os.path.join(top, ".git")) and os.path.basename(shared) == ".git"
    return os.path.dirname(shared) if top and is_linked else top or root


def _is_empty(folder: str) -> bool:
    try:
        return not os.listdir(folder)
    except OSError:
        return False


def _missing(folder: str) -> Refusal:
    lost = "so its facts and rules do not apply"
    if _is_empty(folder):
        return Refusal(f"is empty, {lost}", "if it is a submodule, run: git submodule update --init")
    if os.path.isdir(folder):
        return Refusal(f"has no {layout.CONTINUITY}, {lost}", f"name the folder that holds {layout.MEMORY}/")
    return Refusal(f"is not there, {lost}", "correct the path, or remove it")


def _read(kind: str, name: str, root: str) -> Other:
    other = Other(kind, name, root, root, {})
    excerpts.watch_outline(other.watched, root)
    try:
        with Workspace(root, cache=False) as workspace:
            return _excerpt(other, workspace.memory)
    except Refusal as error:
        return other._replace(damage=f"is not read: {_shown(error.message)}")
    except OSError as error:
        return other._replace(damage=f"is not read: {error.strerror}")


def _excerpt(other: Other, memory: Memory) -> Other:
    paths = [path for path in memory.stored.paths if layout.holds_facts(path) or layout.is_fragment(path)]
    watch(other.watched, *(os.path.join(other.root, path) for path in paths))
    facts = excerpts.standing(memory)
    plain = [each for each in memory.continuity.bullets if each.is_under(INVARIANTS) and not each.is_thread]
    # An extended memory's checks are about its own repository's code.
    without = ("checks",) if other.kind == EXTENDED else ()
    rules = rules_of(memory, _title(other.name))
    screened = list(map(_screened, rules))
    lost = [new.id for old, new in zip(rules, screened, strict=True) if _forbidden(old) != _forbidden(new)]
    return other._replace(
        items=[excerpts.item(memory, block, without) for block in (*facts, *plain)],
        rules=screened,
        retired=list(map(excerpts.clean, memory.successors)),
        learned=excerpts.learned(facts),
        damage=_damage(memory, paths, lost),
    )


def _screened(rule: Rule) -> Rule:
    """A rule is saved, so it cannot keep an item that is itself a secret."""
    commands, texts, edits, scope = ([each for each in items if excerpts.clean(each) == each] for items in rule[2:6])
    return Rule(excerpts.clean(rule.id), safe_string(rule.text), commands, texts, edits, scope, rule.source)


def _forbidden(rule: Rule) -> int:
    return len(rule.commands) + len(rule.texts) + len(rule.edits)


def _damage(memory: Memory, paths: list[str], weakened: list[str]) -> str:
    for fault in filter(None, map(memory.stored.fault, [*paths, *filter(memory.has, [layout.POLICY])])):
        return f"is read only in part: {_shown(fault.path)} {fault.message}"
    if not memory.has(layout.CONTINUITY):
        return f"has no {layout.CONTINUITY}"
    if any(line.startswith("<<<<<<< ") for line in memory.continuity.source.text.split("\n")):
        return "holds an unresolved merge conflict, so its facts may disagree"
    files_of_facts = (memory.continuity, *memory.thread_files, *memory.archive_files)
    if errors := len(memory.laid.faults) + sum(len(file.faults) for file in files_of_facts):
        return f"has {count(errors, 'error')} in footers or fragments, so facts may be missing"
    return f'has a secret in the rule "{weakened[0]}", which binds without that item' if weakened else ""


def _title(name: str) -> str:
    return "the repository's root memory" if name == TOP else f"the memory in {name}"


def _shown(text: str) -> str:
    return shorten(one_line(safe_string(text)), _NAME_LENGTH)
