"""The ways to lint: the work tree, the index, a range or named files. Each gathers what the rules need first."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from fnmatch import fnmatchcase

from memtend.checks import decision_log, verification
from memtend.checks.code import DiskCode, GitCode
from memtend.core import layout
from memtend.core.errors import Unreadable, UsageError
from memtend.core.memory import Memory
from memtend.core.snapshot import Overlay
from memtend.core.text import Source, count
from memtend.lint import engine
from memtend.lint.outcome import Outcome
from memtend.lint.parallel import scanning_ahead
from memtend.lint.rule import Change, OtherSide, Rule, Subject
from memtend.lint.rules.code import code_drift
from memtend.lint.rules.facts import stale_citation
from memtend.lint.rules.safety import secret_material, suspicious_instruction
from memtend.lint.rules.unseen import ignored_warnings, memory_ignored
from memtend.sources import saved
from memtend.sources.other import Found
from memtend.store import files, git, git_tree, ignored
from memtend.store.git_tree import Changed
from memtend.store.work_tree import UncachedWorkTree
from memtend.store.workspace import Workspace, cited

ALL = tuple(engine.RULES.values())
# The rules that wait for another process.
_AWAITED = (secret_material, suspicious_instruction, memory_ignored)


def lint_work_tree(workspace: Workspace, rules: Sequence[Rule] = ALL) -> Outcome:
    memory = workspace.memory if workspace.cache else workspace.open("uncached", UncachedWorkTree(workspace.root))
    # Git and the scanners work in processes of their own while the other rules run.
    paths = [*memory.paths, *ignored.upcoming_paths()] if memory_ignored in rules else []
    collect_ignored = ignored.start(workspace.root, paths)
    with scanning_ahead(memory) if secret_material in rules else nullcontext():
        subject = Subject(memory, gone=workspace.gone(memory) if stale_citation in rules else ())
        subject.decision_log = decision_log.records(DiskCode(workspace.root))
        subject.drift = verification.on_disk(workspace, memory.current) if code_drift in rules else ()
        notices = _add_inherited(workspace, subject)
        found = {rule: list(rule.check(subject)) for rule in rules if rule not in _AWAITED}
        subject.ignored = collect_ignored()
    return _outcome(subject, rules, notices, found)


def lint_staged(workspace: Workspace, rules: Sequence[Rule] = ALL) -> Outcome:
    subject, notices = _staged(workspace)
    _add_code(workspace, subject, rules, "HEAD", None)
    if memory_ignored in rules:
        subject.ignored = ignored.ignored_paths(workspace.root)
    if stale_citation in rules and (paths := cited(subject.memory)):
        present = git.with_folders(git.split(git.run(workspace.root, "ls-files", "-z")))
        subject.gone = workspace.once_tracked(paths - present)
    return _outcome(subject, rules, notices)


def staged_subject(workspace: Workspace, rules: Sequence[Rule] = ()) -> tuple[Subject, list[str]]:
    """For the commit hook. Its notices also tell of ignored memory, which the commit is about to leave behind."""
    has_memory = os.path.isdir(os.path.join(workspace.root, layout.MEMORY))
    collect_ignored = ignored.start(workspace.root, ignored.upcoming_paths() if has_memory else [])
    try:
        subject, notices = _staged(workspace)
        _add_code(workspace, subject, rules, "HEAD", None)
    finally:
        warnings = ignored_warnings(collect_ignored())
    return subject, [*notices, *warnings]


def lint_range(workspace: Workspace, base: str, head: str = "HEAD", rules: Sequence[Rule] = ALL) -> Outcome:
    """An empty `base` means everything up to `head`."""
    root = workspace.root
    head = git.require_commit(root, head)
    tip = git.require_commit(root, base) if base else ""
    base = git.fork_point(root, tip, head) if tip else ""
    memory = workspace.at(head)
    changed = git_tree.range_changes(root, base, head)
    configs, notices = _changed_configs(workspace, changed)
    change = _change(workspace, workspace.at(base), changed)
    change = change._replace(is_range=True, target=workspace.at(tip) if tip != base else None)
    subject = Subject(memory, change, configs=configs)
    notices += _add_inherited(workspace, subject)
    _add_code(workspace, subject, rules, base, head)
    if stale_citation in rules and (paths := cited(memory)):
        present = git.with_folders(git.split(git.run(root, "ls-tree", "-r", "-z", "--name-only", head)))
        subject.gone = workspace.once_tracked(paths - present, head)
    return _outcome(subject, rules, notices)


def scan_files(root: str, names: Sequence[str], rules: Sequence[Rule] = ALL) -> Outcome:
    """Credentials in files that the user named, relative to the working directory. No memory is needed."""
    relative = {name: files.relative(name, root) for name in names}
    waived, notices = _waived(root, list(relative.values()))
    configs = {}
    for name in relative:
        try:
            if relative[name] not in waived:
                configs[name.replace(os.sep, "/").removeprefix("./")] = files.read_regular(os.path.realpath(name))
        except Unreadable as error:
            raise UsageError(f"{name} {error.message}", error.help) from None
    findings = engine.check(Subject(Memory(Overlay({})), configs=configs), rules)
    return Outcome(findings, notices=notices, scanned=len(configs))


def _staged(workspace: Workspace) -> tuple[Subject, list[str]]:
    """What is about to be committed, set against HEAD; and notices about waived files."""
    staged = git_tree.staged(workspace.objects)
    memory = workspace.open("index", staged.tree, needed={each.path for each in staged.changed})
    commits = git_tree.incoming_commits(workspace.root, staged.git_dir)
    incoming = [
        OtherSide(workspace.at(each.base), workspace.at(each.tip), git_tree.staged_changes(workspace.root, each.tip))
        for each in commits
    ]
    before = workspace.open("commit", staged.head)
    change = _change(workspace, before, staged.changed)._replace(incoming=incoming)
    configs, notices = _changed_configs(workspace, staged.changed)
    subject = Subject(memory, change, configs=configs)
    return subject, notices + _add_inherited(workspace, subject)


def _add_inherited(workspace: Workspace, subject: Subject) -> list[str]:
    """They are read from disk, since a submodule's files are in no commit here. Returns notices about git's config."""
    subject.root, is_cached = os.path.abspath(workspace.root), workspace.cache is not None
    if subject.change:
        subject.inherited = _inherited_in(subject.change, subject.memory, subject.root, is_cached)
    else:
        subject.inherited = saved.inherited(subject.root, is_cached)
    return [f"{each.message}; {each.help}" for each in subject.inherited.problems if not each.is_shared]


def _inherited_in(change: Change, memory: Memory, root: str, is_cached: bool) -> Found:
    from memtend.sources import inherited  # it loads the secret scanner, which a warm lint does without

    named = inherited.extensions(memory)
    is_as_on_disk = named == inherited.extensions_on_disk(root)
    found = saved.inherited(root, is_cached) if is_as_on_disk else inherited.find(root, named=named)
    # What a change stops extending still binds that change.
    earlier = [each for side in (change.before, change.target) if side for each in inherited.extensions(side)]
    if dropped := [each for each in earlier if each.path not in {path for path, _ in named}]:
        return found._replace(others=inherited.find(root, found.others, [*named, *dropped]).others)
    return found


def _add_code(workspace: Workspace, subject: Subject, rules: Sequence[Rule], base: str, head: str | None) -> None:
    """What these rules need to know of the code at `head`, or with None in the index."""
    assert subject.change
    if code_drift in rules:
        before, paths = subject.change.before, subject.change.paths
        subject.drift = verification.in_change(workspace, before, subject.memory, paths, base, head)
    if stale_citation in rules:
        subject.decision_log = decision_log.records(GitCode(workspace.objects, head))


def _change(workspace: Workspace, before: Memory, changed: Sequence[Changed]) -> Change:
    return Change(before, [each.path for each in changed], files=changed, read=workspace.objects.read)


def _outcome(
    subject: Subject, rules: Sequence[Rule], notices: Sequence[str] = (), found: engine.Found | None = None
) -> Outcome:
    memory = subject.memory
    findings = engine.check(subject, rules, found)
    return Outcome(findings, len(memory.live), len(memory.archived), len(memory.logs), notices)


def _changed_configs(workspace: Workspace, changed: Sequence[Changed]) -> tuple[dict[str, bytes], list[str]]:
    """The new content of config files outside the memory, and notices about waived ones."""
    blobs = {}
    for each in changed:
        if each.blob and layout.is_config(each.path) and not layout.in_memory(each.path):
            blobs[each.path] = each.blob
    waived, notices = _waived(workspace.root, list(blobs))
    configs = {}
    for path, blob in blobs.items():
        try:
            if path not in waived:
                configs[path] = workspace.objects.read(blob)
        except Unreadable as error:
            cure = f"if it holds no credential, list it in {layout.SCAN_IGNORE}"
            raise Unreadable(f"{path} {error.message}, so it could not be scanned", cure) from None
    return configs, notices


def _waived(root: str, paths: Sequence[str]) -> tuple[set[str], list[str]]:
    """The files that the ignore list covers, which are never memory's, and the notice that says so."""
    globs = _waiver_globs(root) if paths else []
    waived = [path for path in paths if not layout.in_memory(path) and any(fnmatchcase(path, glob) for glob in globs)]
    if not waived:
        return set(), []
    return set(waived), [f"{layout.SCAN_IGNORE} waived {count(len(waived), 'file')}: {', '.join(waived)}"]


def _waiver_globs(root: str) -> list[str]:
    globs = []
    for line in Source.decode(files.read_optional(root, layout.SCAN_IGNORE) or b"").text.split("\n"):
        glob = line.partition(" #")[0].strip()
        if glob and not glob.startswith("#"):
            globs.append(glob)
    return globs
