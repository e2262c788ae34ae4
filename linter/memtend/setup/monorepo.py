"""`init` below the top of a repository: the package gets a memory, and the top the one set of hooks and jobs."""

import os

from memtend.setup import harness_wiring, init, merge_driver
from memtend.setup.changes import Changes
from memtend.setup.init import Setup
from memtend.setup.managed import Managed
from memtend.setup.wiring import Options, is_top, plan
from memtend.sources import below
from memtend.store import nesting, packages
from memtend.store.root import find_project, has_memory

# Without --root, a folder is taken for a package if it holds one of these files or lies in one of these folders.
_MANIFESTS = (
    *("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml", "build.gradle"),
    *("build.gradle.kts", "Gemfile", "composer.json", "mix.exs", "pubspec.yaml", "Package.swift"),
)
_COLLECTIONS = ("packages", "apps", "services", "libs", "crates", "modules", "projects")


def init_here(given_root: str | None, options: Options, agent: str | None = None, dry_run: bool = False) -> Setup:
    """`memtend init`, at the given root or else where the working folder says."""
    root = find_project(given_root)
    if given_root is not None:
        return _init(root, options, agent, dry_run)
    if packages.is_set_up(root) and not merge_driver.is_active(root):
        # Whoever runs it in a fresh clone wants that activated, wherever they stand, and no new memory.
        only_packages = not has_memory(root) and packages.set_up(root)
        return _init(root, options._replace(has_memory=not only_packages), agent, dry_run)
    here = os.getcwd()
    if here == root or _looks_like_a_package(here):
        return _init(here, options, agent, dry_run)
    setup = _init(root, options, agent, dry_run)
    setup.files.notes.append(f"That was for {root}. To give this folder a memory of its own: memtend init --root .")
    return setup


def top_options(root: str, options: Options) -> Options:
    """What the top is given on behalf of the package at `root`."""
    detected = [*options.detected, *harness_wiring.detect(root)]
    return options._replace(has_memory=has_memory(nesting.repository_top(root)), detected=detected, importable=_none)


def _init(root: str, options: Options, agent: str | None, dry_run: bool) -> Setup:
    top = nesting.repository_top(root)
    if not top or is_top(root):
        setup = init.init(root, options, agent, dry_run)
        setup.files.todo.extend(_upgrades_due(root))
        return setup
    shared = top_options(root, options)
    plan(top, shared)  # a refusal must come before the package is written
    own = init.init(root, options, agent, dry_run)
    if own.files.actions and not os.path.samefile(root, "."):
        own.files.notes.insert(0, f"Those paths are in {nesting.name_of(root)}/.")
    return own.with_top(init.init(top, shared, agent, dry_run))


def _upgrades_due(top: str) -> list[str]:
    """Each package keeps its own record, which only an init there brings up to date."""
    older = [each for each in below.find(top) if Managed(Changes(packages.root_of(top, each))).is_upgrade]
    return [f"an older memtend set up {below.named(older)}; for each, run: memtend init --root FOLDER"] if older else []


def _looks_like_a_package(folder: str) -> bool:
    has_manifest = any(os.path.isfile(os.path.join(folder, name)) for name in _MANIFESTS)
    return has_manifest or os.path.basename(os.path.dirname(folder)) in _COLLECTIONS


def _none(_root: str) -> list[str]:
    return []
