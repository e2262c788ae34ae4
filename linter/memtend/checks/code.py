"""The code that facts are checked against: on disk, in git's index, or in a commit."""

import os
import re
import stat
import time
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from memtend.core import layout
from memtend.core.errors import Refusal
from memtend.core.text import Source, pattern
from memtend.store import files, git
from memtend.store.cache import fingerprint
from memtend.store.work_tree import SETTLED_NS, signature

if TYPE_CHECKING:
    from memtend.checks.symbols import Config, Program
    from memtend.store.git_tree import Objects

# A larger file is data or is generated, and would take many seconds to lex.
LARGEST_FILE = 2**20
_NAMES_PER_SEARCH = 400
_MOST_MANIFESTS = 200
_MOST_READ = 500
_LONG_LINE = 2000
# Prose, data and lock files.
_NOT_SOURCE = pattern(
    r"(?i)\.(?:md|mdx|mdc|markdown|rst|txt|adoc|html?|svg|csv|tsv|jsonl|log|lock|sum|map|snap|patch|diff|pot?|min\.js)$"
    r"|-lock\.\w+$|(?:^|/)(?:readme|change(?:log|s)|news|authors|licen[cs]e|copying|notice)$"
)
# Code that is generated, or is someone else's.
_FOREIGN = pattern(r"(?i)(?:^|/)(?:node_modules|vendor|third_party|dist|\.agent|\.githooks|\.memtend)/")
_SECONDARY = pattern(
    r"(?i:(?:^|[/_.-])(?:tests?|specs?|testdata|fixtures?|examples?|samples?|mocks?|docs?|bench\w*)(?:[/_.-]|$))"
    r"|[a-z]Tests?\."
)


def is_source(path: str) -> bool:
    """Whether a name that a fact gives with no path is looked for in this file."""
    return not (
        layout.in_memory(path) or layout.in_skills(path) or _NOT_SOURCE().search(path) or _FOREIGN().search(path)
    )


def is_secondary(path: str) -> bool:
    """Tests and examples, which often have their own copy of a name."""
    return _SECONDARY().search(path) is not None


class Code:
    """A tree of files, each read and lexed at most once."""

    # What tells `git grep` which tree to search: options, then revisions.
    _where: tuple[list[str], list[str]]

    def __init__(self, root: str) -> None:
        self.root = root
        self._texts: dict[str, str | None] = {}
        self._symbols: dict[str, Program | Config] = {}
        self._holders: dict[str, list[str]] = {}

    @cached_property
    def paths(self) -> list[str]:
        raise NotImplementedError

    def exists(self, path: str) -> bool:
        raise NotImplementedError

    def _read(self, path: str) -> bytes:
        raise NotImplementedError

    def stamp(self, path: str) -> str:
        """Changes whenever the file does, and is known without reading it; "" if there is no such thing."""
        return ""

    @cached_property
    def whole_stamp(self) -> str:
        """Changes whenever any file does; "" if there is no such thing."""
        return ""

    def text(self, path: str) -> str | None:
        """None for a file that is absent, binary, too large, or a link."""
        if path not in self._texts:
            try:
                data = self._read(path)
                self._texts[path] = None if len(data) > LARGEST_FILE or b"\0" in data else Source.decode(data).text
            except Refusal:
                self._texts[path] = None
        return self._texts[path]

    def symbols(self, path: str) -> "Program | Config":
        from memtend.checks import symbols  # a hook that finds its answers cached reads no code

        if path not in self._symbols:
            self._symbols[path] = symbols.read(path, self.text(path) or "")
        return self._symbols[path]

    @cached_property
    def manifests(self) -> list[str]:
        """The files that list the project's dependencies, the main ones first."""
        from memtend.checks.versions import is_manifest  # a hook that finds its answers cached reads no code

        found = [path for path in self.paths if is_manifest(path) and not _FOREIGN().search(path)]
        return sorted(found, key=_rank)[:_MOST_MANIFESTS]

    def holders(self, name: str) -> list[str]:
        """The source files with this name in their text, main code first. A dotted key goes by its last part."""
        self.search([name])
        return self._holders[_last_part(name)]

    def definers(self, name: str, paths: Sequence[str]) -> Iterator[str]:
        """Lexing is slow and a name may have hundreds of users, so this picks those that look as if they define it."""
        parts = name.split(".")[-2:]
        ranked = sorted(paths, key=lambda path: path.rpartition("/")[2].partition(".")[0] not in parts)
        for path in filter(self.is_written, ranked[:_MOST_READ]):
            has_owner = parts[0] in path or parts[0] in (self.text(path) or "")
            if has_owner and self.symbols(path).may_define(name):
                yield path

    def is_written(self, path: str) -> bool:
        """Whether it is text that a person wrote, and no minified bundle."""
        text = self.text(path) or ""
        return sum(length for length in map(len, text.split("\n")) if length > _LONG_LINE) < len(text) / 2

    def search(self, names: Collection[str]) -> None:
        """Work out the `holders` of many names in one pass over the tree."""
        words = sorted(set(map(_last_part, names)) - self._holders.keys())
        found: dict[str, set[str]] = {each: set() for each in words}
        for first in range(0, len(words), _NAMES_PER_SEARCH):
            for path, match in self._grep(words[first : first + _NAMES_PER_SEARCH]):
                if match in found:
                    found[match].add(path)
        for each, paths in found.items():
            self._holders[each] = sorted(filter(is_source, paths), key=_rank)

    def _grep(self, words: list[str]) -> list[tuple[str, str]]:
        """One pattern is many times faster than one for each word, but not every git is built with PCRE."""
        options, revisions = self._where
        grep = ["grep", "-I", "-o", "-z", "-w", "--no-color", "--no-line-number", "--no-column", "--no-full-name"]
        grep += ["--no-recurse-submodules", *options, "-f", "-"]
        either = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
        try:
            output = git.run(self.root, *grep, "-P", *revisions, stdin=os.fsencode(either))
        except Refusal as error:
            if error.message.endswith("failed: "):  # with no complaint, which means that nothing matched
                return []
            output = git.attempt(self.root, *grep, "-F", *revisions, stdin=os.fsencode("\n".join(words))) or b""
        prefix = "".join(f"{revision}:" for revision in revisions)
        rows = re.findall(r"([^\0\n]+)\0(.*)", os.fsdecode(output))
        return [(path.removeprefix(prefix), match) for path, match in rows]


def _rank(path: str) -> tuple[bool, int, str]:
    return is_secondary(path), path.count("/"), path


def _last_part(name: str) -> str:
    return name.rpartition(".")[2] or name


class DiskCode(Code):
    """The work tree, with files that are not yet added but without those that git ignores."""

    _where = (["--untracked"], [])

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._prefix = os.path.join(root, "")
        self._settled = time.time_ns() - SETTLED_NS

    @cached_property
    def paths(self) -> list[str]:
        return git.split(git.attempt(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))

    def exists(self, path: str) -> bool:
        return os.path.lexists(self._prefix + path) or path in self._not_checked_out

    @cached_property
    def _not_checked_out(self) -> set[str]:
        """What a sparse checkout leaves out is not gone."""
        listing = git.attempt(self.root, "ls-files", "-z", "-t") or b""
        return git.with_folders([os.fsdecode(path) for path in re.findall(rb"\0S ([^\0]+)", b"\0" + listing)])

    def _read(self, path: str) -> bytes:
        return files.read_regular(files.locate(self.root, path))

    def stamp(self, path: str) -> str:
        try:
            status = os.lstat(self._prefix + path)
        except OSError:
            return ""
        is_settled = max(status.st_mtime_ns, status.st_ctime_ns) < self._settled
        return signature(status) if is_settled and stat.S_ISREG(status.st_mode) else ""

    @cached_property
    def whole_stamp(self) -> str:
        changed = git.start_status(self.root)
        parts = [git.line(self.root, "rev-parse", "HEAD")]
        for path in filter(is_source, changed()):
            parts += [path, self.stamp(path) or fingerprint(self.text(path) or "")]
        return fingerprint("\0".join(parts))


class GitCode(Code):
    """A commit, or with None the index."""

    def __init__(self, objects: "Objects", commit: str | None) -> None:
        super().__init__(objects.root)
        self._objects = objects
        self._commit = commit
        self._where = ([], [commit]) if commit else (["--cached"], [])

    @cached_property
    def paths(self) -> list[str]:
        listing = ("ls-tree", "-r", "-z", "--name-only", self._commit) if self._commit else ("ls-files", "-z")
        return git.split(git.run(self.root, *listing))

    @cached_property
    def _present(self) -> set[str]:
        return git.with_folders(self.paths)

    def exists(self, path: str) -> bool:
        return self.text(path) is not None or path in self._present

    def _read(self, path: str) -> bytes:
        if "\n" in path:  # it would be taken for two requests
            raise Refusal(f"{path!r} cannot be read from git")
        try:
            return self._objects.read(f"{self._commit or ':0'}:./{path}")
        except ValueError:  # git's "NAME missing" looks like an object's header when the name has a space
            raise Refusal(f"git has no {path}") from None
