"""Our lines in .gitignore and .gitattributes.

A rule meant for something else, such as `archive/` or `*.md`, may hide memory from git. Exceptions for it are
tried out in a scratch repository first, so that they expose nothing that the user means to ignore.
"""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from tempfile import TemporaryDirectory

from memtend.core import layout
from memtend.core.errors import Unreadable
from memtend.core.text import Source
from memtend.setup import markers, merge_driver
from memtend.setup.changes import Changes
from memtend.store import files, git, ignored, walk
from memtend.store.ignored import Ignored

_GITIGNORE = ".gitignore"
_GITATTRIBUTES = ".gitattributes"
_REVIEW_SCRATCH = "review-scratch"
_HOOKS_ATTRIBUTE = "/.githooks/** text=auto eol=lf"
_ATTRIBUTES = (*merge_driver.ATTRIBUTES, f"{layout.FOLDED} merge=union")
# Stands for the user's global ignore file and .git/info/exclude, in that order.
_EXCLUDES = ".git/info/exclude"
# For each folder of memory, a pattern for the files that memtend writes there.
_PAGES = {
    layout.SESSIONS: "[0-9][0-9][0-9][0-9]-*.md",
    layout.THREADS: "thread-*.md",
    layout.ARCHIVE: "[0-9]*-Q[1-4].md",
    layout.FRAGMENTS: "*.md",
    layout.IMPORTED: "*.md",
}
_FIXED = (*layout.SINGLE_FILES, *layout.PROTOCOL_DOCUMENTS, layout.IMPORT_LEDGER, layout.FOLDED)
# A rule that spells out a place inside the memory's folder was meant for it.
_ON_PURPOSE = re.compile(rf"(?:^|/){layout.MEMORY}/(?:\*\*/)?[^*]")
_MARKDOWN_RULE = re.compile(r"[^#!/]*\*[^/]*\.md")  # *.private.md
_SPECIAL_CHARACTER = re.compile(r"[\\*?\[ ]")
# Past this many files to keep ignored by name, a person should look.
_MOST_NAMED = 20


def add_lines(changes: Changes, has_memory: bool = True) -> None:
    if has_memory:
        with changes.optional():
            _add_ignore_lines(changes)
    with changes.optional():
        _put_block(changes, _GITATTRIBUTES, (_HOOKS_ATTRIBUTE, *_ATTRIBUTES) if has_memory else (_HOOKS_ATTRIBUTE,))


def remove_lines(changes: Changes) -> None:
    if changes.names(_REVIEW_SCRATCH):
        changes.notes.append(f"{_REVIEW_SCRATCH}/ holds files, so {_GITIGNORE} still ignores it.")
    else:
        _remove_block(changes, _GITIGNORE)
    _remove_block(changes, _GITATTRIBUTES)


def ignored_memory_tasks(root: str) -> list[str]:
    """What a person must do about each rule that still hides memory."""
    existing = [f"{layout.MEMORY}/{path}" for path, _ in walk.walk(f"{root}/{layout.MEMORY}", lambda _: True)]
    by_rule: dict[str, str] = {}
    for each in ignored.ignored_paths(root, sorted(existing)):
        by_rule.setdefault(f"{each.source}:{each.line} ({each.pattern})", each.path)
    return [
        f"{rule} makes git ignore memory such as {path}; unless you mean that, remove or narrow the rule"
        for rule, path in by_rule.items()
    ]


def _add_ignore_lines(changes: Changes) -> None:
    """Lines that are in the block stay: a teammate's own ignore rules may be what they are for."""
    source = changes.source(_GITIGNORE)
    lines = []
    if span := markers.find(source.text, markers.HASH, _GITIGNORE):
        start, end = span
        lines = source.text[start:end].splitlines()[1:-1]
    if f"/{_REVIEW_SCRATCH}/" not in lines:
        lines.insert(0, f"/{_REVIEW_SCRATCH}/")
    if exceptions := _exceptions(changes.root, source.text):
        # The last rule wins, so the block moves to the end.
        changes.put(_GITIGNORE, markers.removed(source, markers.HASH, _GITIGNORE))
        lines = [line for line in lines if line not in exceptions] + exceptions
        note = f"Git would have ignored some of {layout.MEMORY}/, so {_GITIGNORE} now makes exceptions for it."
        changes.notes.append(note)
    _put_block(changes, _GITIGNORE, lines)


def _put_block(changes: Changes, path: str, lines: Sequence[str]) -> None:
    changes.put(path, markers.placed(changes.source(path), "\n".join(lines), markers.HASH, path))


def _remove_block(changes: Changes, path: str) -> None:
    if markers.find(changes.peek(path), markers.HASH):
        changes.put(path, markers.removed(changes.source(path), markers.HASH, path) or None)


def _exceptions(root: str, text: str) -> list[str]:
    """What to add at the end of the root's .gitignore, which holds `text`. Only what git shows to be safe."""
    if not ignored.ignored_paths(root):
        return []
    wanted = list(dict.fromkeys([*ignored.upcoming_paths(), *_FIXED]))
    others = git.split(git.attempt(root, "ls-files", "-z", "--others", "--", layout.MEMORY))
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        return _ExceptionPlanner(_Trial(root, [*wanted, *others], scratch), text).plan(wanted, others)


class _Trial:
    """A scratch repository in which git is asked what other ignore rules would do.

    `rules` has the text of each ignore file that bears on `paths`, by its path from the repository's top.
    """

    def __init__(self, root: str, paths: Collection[str], scratch: str) -> None:
        self._scratch = scratch
        self.prefix = git.line(root, "rev-parse", "--show-prefix")
        top = git.line(root, "rev-parse", "--show-toplevel")
        folders = git.with_folders([(self.prefix + path).rpartition("/")[0] for path in paths])
        names = [".gitignore", *(f"{folder}/.gitignore" for folder in sorted(folders))]
        self.rules = {_EXCLUDES: _personal_rules(root)} | {name: _read_rules(os.path.join(top, name)) for name in names}
        ignores_case = git.line(root, "config", "--type=bool", "core.ignoreCase") or "false"
        self._options = (
            *("--no-literal-pathspecs", "--git-dir=.git", "--work-tree=."),
            *("-c", f"core.excludesFile={os.devnull}", "-c", f"core.ignoreCase={ignores_case}"),
        )
        git.run(scratch, *self._options, "init", "--quiet", "--template=")
        for folder in (*folders, os.path.dirname(_EXCLUDES)):
            os.makedirs(os.path.join(scratch, folder), exist_ok=True)

    def ignored(self, paths: Collection[str], rules: Mapping[str, str]) -> dict[str, Ignored]:
        """Which of these files and folders, named from the root, git would ignore under these rules."""
        for name, text in rules.items():
            files.replace(os.path.join(self._scratch, name), text.encode(errors="surrogateescape"))
        request = b"".join(os.fsencode(self.prefix + path) + b"\0" for path in paths)
        question = ("check-ignore", "--no-index", "--verbose", "-z", "--stdin")
        fields = git.split(git.attempt(self._scratch, *self._options, *question, stdin=request))
        found = {}
        for at in range(0, len(fields), 4):
            source, line, pattern, path = fields[at : at + 4]
            if not pattern.startswith("!"):
                path = path.removeprefix(self.prefix)
                found[path] = Ignored(path, source, int(line), pattern)
        return found


class _ExceptionPlanner:
    """Works out the exceptions. `text` is the root's .gitignore."""

    def __init__(self, trial: _Trial, text: str) -> None:
        self._trial = trial
        self._own = f"{trial.prefix}.gitignore"
        self._rules = trial.rules | {self._own: text}

    def plan(self, wanted: Sequence[str], untracked: Sequence[str]) -> list[str]:
        """Negations for what is `wanted`, then rules that keep ignored whatever else those would expose."""
        added = self._negations(wanted)
        intended = self._intended_rules(wanted)
        if any(not line.endswith("/") for line in added):
            added += self._overridden(intended)
        private = self._trial.ignored(untracked, intended)
        hidden = {path for path in self._ignored(untracked, []) if path in private or not _is_ours(path)}
        exposed = sorted(hidden - self._ignored(hidden, added).keys())
        added += ["/" + _SPECIAL_CHARACTER.sub(r"\\\g<0>", path) for path in exposed]
        helps = len(self._ignored(wanted, added)) < len(self._ignored(wanted, []))
        is_safe = len(exposed) <= _MOST_NAMED and hidden <= self._ignored(hidden, added).keys()
        return added if helps and is_safe else []

    def _ignored(self, paths: Collection[str], added: Sequence[str]) -> dict[str, Ignored]:
        text = "\n".join([self._rules[self._own], *added, ""])
        return self._trial.ignored(paths, self._rules | {self._own: text})

    def _is_accident(self, match: Ignored) -> bool:
        """Whether the rule was meant for something else. One in an ignore file inside the memory never is."""
        is_inside = match.source.startswith(f"{self._trial.prefix}{layout.MEMORY}/")
        return not (is_inside or _ON_PURPOSE.search(match.pattern))

    def _negations(self, wanted: Sequence[str]) -> list[str]:
        """From the top down, since git does not look inside an ignored folder."""
        added: list[str] = []
        for folders in ([layout.MEMORY], [folder.rstrip("/") for folder in _PAGES]):
            added += [f"!/{path}/" for path, match in self._ignored(folders, added).items() if self._is_accident(match)]
        caught = [path for path, match in self._ignored(wanted, added).items() if self._is_accident(match)]
        return [*added, *dict.fromkeys(f"!/{_pattern(path)}" for path in caught)]

    def _intended_rules(self, wanted: Sequence[str]) -> dict[str, str]:
        """The rules, without those that ignore memory by accident. One such rule may hide another."""
        rules = dict(self._rules)
        while matches := [each for each in self._trial.ignored(wanted, rules).values() if self._is_accident(each)]:
            for match in matches:
                rows = rules[match.source].split("\n")
                rows[match.line - 1] = ""
                rules[match.source] = "\n".join(rows)
        return rules

    def _overridden(self, intended: dict[str, str]) -> list[str]:
        """The user's rules about memory or markdown, said again so that they outrank our negations."""
        repeated = []
        for rule in f"{intended[_EXCLUDES]}\n{intended[self._own]}".splitlines():
            if rule.lstrip("/").startswith(f"{layout.MEMORY}/"):
                repeated.append(rule)
            elif _MARKDOWN_RULE.fullmatch(rule):
                repeated.append(f"/{layout.MEMORY}/**/{rule}")
        return repeated


def _personal_rules(root: str) -> str:
    default = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore")
    personal = git.line(root, "config", "--type=path", "core.excludesFile") or default
    clone = git.line(root, "rev-parse", "--git-path", "info/exclude")
    return "\n".join(_read_rules(os.path.realpath(os.path.join(root, name))) for name in (personal, clone))


def _read_rules(location: str) -> str:
    with suppress(Unreadable):
        return Source.decode(files.read_regular(location)).text
    return ""


def _pattern(path: str) -> str:
    folder = f"{path.rpartition('/')[0]}/"
    return path if path in _FIXED else folder + _PAGES[folder]


def _is_ours(path: str) -> bool:
    return path in _FIXED or layout.holds_memory(path)
