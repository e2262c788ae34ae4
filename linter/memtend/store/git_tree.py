"""Snapshots of the index and of a commit, and the files that differ between them."""

import os
from typing import TYPE_CHECKING, NamedTuple

from memtend.core import layout, limits
from memtend.core.errors import Refusal, Unreadable
from memtend.store import files, git

if TYPE_CHECKING:
    from subprocess import Popen

_REGULAR = ("100644", "100755")
_ABSENT = "000000"
_DIFF = ("-z", "--raw", "--no-abbrev", "--no-renames", "--relative", "--no-ext-diff")


class Changed(NamedTuple):
    """A path that differs. `blob` is its new content, or "" when it is gone or is no regular file."""

    path: str
    blob: str
    old: tuple[str, str]  # mode and blob


class Objects:
    """Reads blobs through one long-lived git process, started on first use."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._process: Popen[bytes] | None = None

    def read(self, blob: str) -> bytes:
        from subprocess import PIPE, Popen

        if self._process is None:
            self._process = Popen(git.command("cat-file", "--batch"), cwd=self.root, stdin=PIPE, stdout=PIPE)
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        requests.write(f"{blob}\n".encode())
        requests.flush()
        header = answers.readline().split()
        if len(header) != 3:
            raise Refusal(f"git cannot read the object {blob}", "run git fsck, or fetch again")
        if int(header[2]) > limits.FILE_BYTES:
            self.close()
            limits.check_size(int(header[2]))
        return answers.read(int(header[2]) + 1)[:-1]

    def close(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()
            self._process = None


class GitTree:
    def __init__(self, objects: Objects, entries: dict[str, tuple[str, str]]) -> None:
        """`entries` maps each path to its mode and blob."""
        self._objects = objects
        self._entries = entries
        self.paths = sorted(filter(layout.belongs, entries))
        limits.check_count(len(self.paths))

    @classmethod
    def of_commit(cls, objects: Objects, commit: str) -> "GitTree":
        """An empty `commit` gives an empty snapshot, as before the first commit."""
        rows = git.split(git.run(objects.root, "ls-tree", "-r", "-z", commit, "--", *layout.SCOPE)) if commit else []
        fields = (row.split("\t", 1) for row in rows)
        return cls(objects, {path: (about[:6], about.rpartition(" ")[2]) for about, path in fields})

    def read(self, path: str) -> bytes:
        try:
            return self._objects.read(self.digest(path))
        except Unreadable as error:
            raise Refusal(f"{path} {error.message}", error.help) from None

    def digest(self, path: str) -> str:
        mode, blob = self._entries[path]
        if mode not in _REGULAR:
            raise files.link_fault()
        return blob


class Staged(NamedTuple):
    tree: GitTree
    head: GitTree
    changed: list[Changed]
    git_dir: str


def staged(objects: Objects) -> Staged:
    """The index and HEAD. Every commit waits for this, so HEAD is worked out from the index and its difference."""
    root = objects.root
    listing = git.start(root, "ls-files", "--stage", "-z", "--", *layout.SCOPE)
    difference = git.start(root, "diff", "--cached", *_DIFF)
    git_dir, _ = git.position(root)
    index = {}
    for row in git.split(listing()):
        about, path = row.split("\t", 1)
        if not about.endswith(" 0"):
            raise Refusal(f"{path} has an unresolved conflict", "settle it with: memtend resolve; then git add it")
        index[path] = about[:6], about[7:-2]
    changed = _changes(difference())
    head = index | {each.path: each.old for each in changed}
    head = {path: entry for path, entry in head.items() if entry[0] != _ABSENT}
    return Staged(GitTree(objects, index), GitTree(objects, head), changed, git_dir)


def range_changes(root: str, base: str, head: str) -> list[Changed]:
    base = base or git.line(root, "hash-object", "-t", "tree", "--stdin")
    return _changes(git.run(root, "diff", *_DIFF, base, head, "--"))


def incoming_commits(root: str, git_dir: str) -> list[tuple[str, str]]:
    """For a merge, cherry-pick or rebase in progress: what is being brought in, each as its base and its tip."""
    found = []
    for name in ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"):
        if name == "REBASE_HEAD" and not os.path.isdir(os.path.join(git_dir, "rebase-merge")):
            continue  # git can leave this one behind
        if os.path.exists(os.path.join(git_dir, name)) and (tip := git.commit_id(root, name)):
            merging = name == "MERGE_HEAD"
            found.append(
                (git.line(root, "merge-base", "HEAD", tip) if merging else git.commit_id(root, f"{tip}^"), tip)
            )
    return found


def _changes(output: bytes) -> list[Changed]:
    fields = git.split(output)
    rows = zip((about.split() for about in fields[::2]), fields[1::2], strict=True)
    return [Changed(path, about[3] if about[1] in _REGULAR else "", (about[0][1:], about[2])) for about, path in rows]
