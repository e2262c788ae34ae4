"""Asking git what other ignore rules would do, in a scratch repository, so that nothing of the user's is written."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress

from memtend.errors import Unreadable
from memtend.store import files, git
from memtend.store.ignored import Ignored
from memtend.text import Source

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
