"""Lines for .gitignore that bring memory back from rules meant for something else, such as `archive/` or `*.md`."""

import re
from collections.abc import Collection, Sequence
from tempfile import TemporaryDirectory

from memtend.model import layout
from memtend.store import discovery, git, ignored
from memtend.store.ignore_trial import EXCLUDES, Trial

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
    existing = [f"{layout.MEMORY}/{path}" for path, _ in discovery.walk(f"{root}/{layout.MEMORY}", lambda _: True)]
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
