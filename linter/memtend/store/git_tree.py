"""Snapshots of the index and of a commit, and the files that differ between them."""

import os
from typing import TYPE_CHECKING, NamedTuple

from memtend.core import layout, limits
from memtend.core.errors import Refusal, Unreadable
from memtend.store import files, git

if TYPE_CHECKING:
    from subprocess import Popen

_REGULAR_MODES = ("100644", "100755")
_ABSENT_MODE = "000000"
_DIFF = ("-z", "--raw", "--no-abbrev", "--no-renames", "--relative", "--no-ext-diff")


class TreeEntry(NamedTuple):
    mode: str
    blob: str


class Changed(NamedTuple):
    """A path that differs. `blob` is its new content, or "" when it is gone or is no regular file."""

    path: str
    blob: str
    old: TreeEntry

    @property
    def old_blob(self) -> str:
        return self.old.blob if self.old.mode in _REGULAR_MODES else ""

    @property
    def is_new(self) -> bool:
        return self.old.mode == _ABSENT_MODE


class Incoming(NamedTuple):
    """The commits at the two ends of what a merge, cherry-pick or rebase is bringing in."""

    base: str
    tip: str


class Objects:
    """Reads blobs through one long-lived git process, started on first use."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._process: Popen[bytes] | None = None

    def read(self, blob: str) -> bytes:
        from subprocess import PIPE, Popen  # slow to import, and most hooks read no blob

        if self._process is None:
            self._process = Popen(git.command("cat-file", "--batch"), cwd=self.root, stdin=PIPE, stdout=PIPE)
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        requests.write(f"{blob}\n".encode())
        requests.flush()
        header = answers.readline().split()  # id, kind, size
        if len(header) != 3:
            raise Refusal(f"git cannot read the object {blob}", "run git fsck, or fetch again")
        size = int(header[-1])
        if size > limits.FILE_BYTES:
            self.close()  # the unread content would be taken for the next answer
            limits.check_size(size)
        return answers.read(size + 1).removesuffix(b"\n")

    def close(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()
            self._process = None


class GitTree:
    """The snapshot of a commit or of the index."""

    def __init__(self, objects: Objects, entries: dict[str, TreeEntry]) -> None:
        self._objects = objects
        self._entries = entries
        self.paths = sorted(filter(layout.belongs, entries))
        limits.check_count(len(self.paths))

    @classmethod
    def of_commit(cls, objects: Objects, commit: str) -> "GitTree":
        """An empty `commit` gives an empty snapshot, as before the first commit."""
        rows = git.split(git.run(objects.root, "ls-tree", "-r", "-z", commit, "--", *layout.SCOPE)) if commit else []
        entries = {}
        for row in rows:
            fields, path = row.split("\t", 1)
            mode, _kind, blob = fields.split()
            entries[path] = TreeEntry(mode, blob)
        return cls(objects, entries)

    def read(self, path: str) -> bytes:
        try:
            return self._objects.read(self.digest(path))
        except Unreadable as error:
            raise Refusal(f"{path} {error.message}", error.help) from None

    def digest(self, path: str) -> str:
        entry = self._entries[path]
        if entry.mode not in _REGULAR_MODES:
            raise files.link_fault()
        return entry.blob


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
    index = _parse_index(listing())
    changed = _parse_diff(difference())
    head = dict(index)
    for each in changed:
        if each.is_new:
            head.pop(each.path, None)
        else:
            head[each.path] = each.old
    return Staged(GitTree(objects, index), GitTree(objects, head), changed, git_dir)


def range_changes(root: str, base: str, head: str) -> list[Changed]:
    """An empty `base` stands for the empty tree, so that every file is new."""
    base = base or git.line(root, "hash-object", "-t", "tree", "--stdin")
    return _parse_diff(git.run(root, "diff", *_DIFF, base, head, "--"))


def staged_changes(root: str, commit: str) -> list[Changed]:
    return _parse_diff(git.run(root, "diff", "--cached", *_DIFF, commit, "--"))


def latest_changes(root: str, limit: int) -> list[tuple[str, list[Changed]]]:
    """The latest commits that are no merges, newest first, each with what it changed."""
    if not git.commit_id(root, "HEAD"):
        return []
    # The oldest commit of a shallow clone only seems to add every file.
    fewest = f"--min-parents={0 if git.whole_history(root, 'HEAD') else 1}"
    options = (f"--max-count={limit}", fewest, "--no-merges", "--root", "--no-show-signature", "--format=%H")
    commits: list[tuple[str, list[Changed]]] = []
    rows = iter(git.split(git.run(root, "log", *options, *_DIFF, "HEAD", "--")))
    for row in map(str.strip, rows):
        if row.startswith(":"):
            commits[-1][1].append(_changed(row, next(rows)))
        else:
            commits.append((row, []))
    return commits


def incoming_commits(root: str, git_dir: str) -> list[Incoming]:
    """What a merge, cherry-pick or rebase in progress is bringing in."""
    found = []
    for name in ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"):
        if name == "REBASE_HEAD" and not os.path.isdir(os.path.join(git_dir, "rebase-merge")):
            continue  # git can leave this one behind
        if os.path.exists(os.path.join(git_dir, name)) and (tip := git.commit_id(root, name)):
            found.append(Incoming(_incoming_base(root, name, tip), tip))
    return found or [Incoming(_incoming_base(root, "MERGE_HEAD", tip), tip) for tip in _merging_cleanly(root)]


def _merging_cleanly(root: str) -> list[str]:
    """A clean merge runs its hook before it writes MERGE_HEAD, but names each side in a variable GITHEAD_COMMIT."""
    named = [name.removeprefix("GITHEAD_") for name in sorted(os.environ) if name.startswith("GITHEAD_")]
    return [tip for name in named if name.isalnum() and (tip := git.commit_id(root, name))]


def _incoming_base(root: str, name: str, tip: str) -> str:
    if name == "MERGE_HEAD":
        return git.line(root, "merge-base", "HEAD", tip)
    return git.commit_id(root, f"{tip}^")


def _parse_index(output: bytes) -> dict[str, TreeEntry]:
    entries = {}
    for row in git.split(output):
        fields, path = row.split("\t", 1)
        mode, blob, stage = fields.split()
        if stage != "0":
            raise Refusal(f"{path} has an unresolved conflict", "settle it with: memtend resolve; then git add it")
        entries[path] = TreeEntry(mode, blob)
    return entries


def _parse_diff(output: bytes) -> list[Changed]:
    rows = git.split(output)
    return [_changed(fields, path) for fields, path in zip(rows[::2], rows[1::2], strict=True)]


def _changed(fields: str, path: str) -> Changed:
    old_mode, new_mode, old_blob, new_blob, _status = fields.removeprefix(":").split()
    return Changed(path, new_blob if new_mode in _REGULAR_MODES else "", TreeEntry(old_mode, old_blob))
