"""Lines for .gitignore that bring memory back from rules meant for something else, such as `archive/` or `*.md`.

Asking git what other ignore rules would do, in a scratch repository, so that nothing of the user's is written."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from tempfile import TemporaryDirectory

from memtend.core import layout
from memtend.core.errors import Unreadable
from memtend.core.text import Source
from memtend.store import files, git, ignored, walk
from memtend.store.ignored import Ignored

# Stands for the user's global ignore file and .git/info/exclude, in that order.
EXCLUDES = ".git/info/exclude"


class Trial:
    """`rules` has the text of each ignore file that bears on `paths`, by its path from the repository's top."""

    def __init__(self, root: str, paths: Collection[str], scratch: str) -> None:
        self._scratch = scratch
        self.prefix = git.line(root, "rev-parse", "--show-prefix")
        top = git.line(root, "rev-parse", "--show-toplevel")
        folders = git.with_folders([(self.prefix + path).rpartition("/")[0] for path in paths])
        names = [".gitignore", *(f"{folder}/.gitignore" for folder in sorted(folders))]
        self.rules = {EXCLUDES: _excludes(root)} | {name: _text(os.path.join(top, name)) for name in names}
        ignores_case = git.line(root, "config", "--type=bool", "core.ignoreCase") or "false"
        self._options = (
            *("--no-literal-pathspecs", "--git-dir=.git", "--work-tree=."),
            *("-c", f"core.excludesFile={os.devnull}", "-c", f"core.ignoreCase={ignores_case}"),
        )
        git.run(scratch, *self._options, "init", "--quiet", "--template=")
        for folder in (*folders, os.path.dirname(EXCLUDES)):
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


def _excludes(root: str) -> str:
    default = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore")
    personal = git.line(root, "config", "--type=path", "core.excludesFile") or default
    clone = git.line(root, "rev-parse", "--git-path", "info/exclude")
    return "\n".join(_text(os.path.realpath(os.path.join(root, name))) for name in (personal, clone))


def _text(location: str) -> str:
    with suppress(Unreadable):
        return Source.decode(files.read_regular(location)).text
    return ""


_PAGES = {
    layout.SESSIONS: "[0-9][0-9][0-9][0-9]-*.md",
    layout.THREADS: "thread-*.md",
    layout.ARCHIVE: "[0-9]*-Q[1-4].md",
    layout.IMPORTED: "*.md",
}
_FIXED = (*layout.SINGLE_FILES, *layout.PROTOCOL_DOCUMENTS, f"{layout.IMPORTED}ledger.list")
# A rule that spells out a place inside memory/ was meant for it.
_ON_PURPOSE = re.compile(r"(?:^|/)memory/(?:\*\*/)?[^*]")
# Past this many files to keep ignored by name, a person should look.
_MOST_NAMED = 20


def tasks(root: str) -> list[str]:
    """What a person must do about each rule that still hides memory."""
    existing = [f"{layout.MEMORY}/{path}" for path, _ in walk.walk(f"{root}/{layout.MEMORY}", lambda _: True)]
    by_rule: dict[str, str] = {}
    for each in ignored.ignored_paths(root, sorted(existing)):
        by_rule.setdefault(f"{each.source}:{each.line} ({each.pattern})", each.path)
    return [
        f"{rule} makes git ignore memory such as {path}; unless you mean that, remove or narrow the rule"
        for rule, path in by_rule.items()
    ]


def lines(root: str, text: str) -> list[str]:
    """What to add at the end of the root's .gitignore, which holds `text`. Only what git shows to be safe."""
    if not ignored.ignored_paths(root):
        return []
    wanted = list(dict.fromkeys([*ignored.upcoming_paths(), *_FIXED]))
    others = git.split(git.attempt(root, "ls-files", "-z", "--others", "--", layout.MEMORY))
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        rescue = _Rescue(Trial(root, [*wanted, *others], scratch), text)
        return rescue.plan(wanted, others)


class _Rescue:
    def __init__(self, trial: Trial, text: str) -> None:
        self._trial = trial
        self._own = f"{trial.prefix}.gitignore"
        self._rules = trial.rules | {self._own: text}

    def plan(self, wanted: Sequence[str], untracked: Sequence[str]) -> list[str]:
        """Negations for what is `wanted`, then rules that keep ignored whatever else those would expose."""
        added = self._negations(wanted)
        meant = self._without_culprits(wanted)
        if any(not line.endswith("/") for line in added):
            added += self._overridden(meant)
        private = self._trial.ignored(untracked, meant)
        hidden = {path for path in self._ignored(untracked, []) if path in private or not _is_ours(path)}
        exposed = sorted(hidden - self._ignored(hidden, added).keys())
        added += ["/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", path) for path in exposed]
        helps = len(self._ignored(wanted, added)) < len(self._ignored(wanted, []))
        is_safe = len(exposed) <= _MOST_NAMED and hidden <= self._ignored(hidden, added).keys()
        return added if helps and is_safe else []

    def _ignored(self, paths: Collection[str], added: Sequence[str]) -> dict[str, ignored.Ignored]:
        text = "\n".join([self._rules[self._own], *added, ""])
        return self._trial.ignored(paths, self._rules | {self._own: text})

    def _is_accident(self, match: ignored.Ignored) -> bool:
        """An ignore file inside memory/ is meant for it too, and outranks the root's."""
        is_inside = match.source.startswith(f"{self._trial.prefix}{layout.MEMORY}/")
        return not (is_inside or _ON_PURPOSE.search(match.pattern))

    def _negations(self, wanted: Sequence[str]) -> list[str]:
        """From the top down, since git does not look inside an ignored folder."""
        added: list[str] = []
        for folders in ([layout.MEMORY], [folder.rstrip("/") for folder in _PAGES]):
            added += [f"!/{path}/" for path, match in self._ignored(folders, added).items() if self._is_accident(match)]
        swallowed = [path for path, match in self._ignored(wanted, added).items() if self._is_accident(match)]
        return [*added, *dict.fromkeys(f"!/{_pattern(path)}" for path in swallowed)]

    def _without_culprits(self, wanted: Sequence[str]) -> dict[str, str]:
        """The rules, less those that swallow memory by accident. One such rule may hide another."""
        rules = dict(self._rules)
        while matches := [each for each in self._trial.ignored(wanted, rules).values() if self._is_accident(each)]:
            for match in matches:
                rows = rules[match.source].split("\n")
                rows[match.line - 1] = ""
                rules[match.source] = "\n".join(rows)
        return rules

    def _overridden(self, meant: dict[str, str]) -> list[str]:
        """The user's rules about memory or markdown, said again so that they outrank our negations."""
        repeated = []
        for rule in f"{meant[EXCLUDES]}\n{meant[self._own]}".splitlines():
            if rule.lstrip("/").startswith(f"{layout.MEMORY}/"):
                repeated.append(rule)
            elif re.fullmatch(r"[^#!/]*\*[^/]*\.md", rule):
                repeated.append(f"/{layout.MEMORY}/**/{rule}")
        return repeated


def _pattern(path: str) -> str:
    folder = f"{path.rpartition('/')[0]}/"
    return path if path in _FIXED else folder + _PAGES[folder]


def _is_ours(path: str) -> bool:
    return path in _FIXED or layout.holds_memory(path)
