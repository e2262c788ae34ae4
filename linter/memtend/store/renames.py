"""Where git says that a missing file or folder went."""

import os
from collections.abc import Callable, Collection

from memtend.store import git

_RENAMES = ("-z", "--name-status", "--find-renames", "--diff-filter=R", "--relative", "--no-ext-diff")
_MOST_STEPS = 10
_MOST_COMMITS = 200


def follow(root: str, paths: Collection[str], exists: Callable[[str], bool], head: str = "") -> dict[str, str]:
    """The present name of each path that has one, through renames of renames. With no `head`, staged ones count."""
    staged = _pairs(git.attempt(root, "diff", "--cached", *_RENAMES)) if paths and not head else {}
    found: dict[str, str] = {}
    trails = {path: path for path in paths}
    for _ in range(_MOST_STEPS):
        if not trails:
            break
        moves = _committed(root, head or "HEAD", set(trails.values())) | staged
        trails = {path: new for path, last in trails.items() if (new := _moved(last, moves))}
        found |= {path: new for path, new in trails.items() if exists(new)}
        trails = {path: new for path, new in trails.items() if path not in found}
    return found


def _committed(root: str, head: str, paths: set[str]) -> dict[str, str]:
    """The renames in the commits that took these paths away. The latest counts."""
    request = os.fsencode("\n".join([head, "--", *sorted(paths), ""]))
    options = ("--format=%H", "--no-show-signature", "--no-renames", "--diff-filter=D", f"--max-count={_MOST_COMMITS}")
    commits = (git.attempt(root, "log", *options, "--reverse", "--stdin", stdin=request) or b"").strip()
    if not commits:
        return {}
    return _pairs(git.attempt(root, "diff-tree", "-r", "--no-commit-id", *_RENAMES, "--stdin", stdin=commits + b"\n"))


def _pairs(output: bytes | None) -> dict[str, str]:
    fields = git.split(output)
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def _moved(path: str, moves: dict[str, str]) -> str:
    """A folder has moved if all the files that left it went to one place."""
    if path in moves:
        return moves[path]
    inside = {old.removeprefix(path): new for old, new in moves.items() if old.startswith(f"{path}/")}
    places = {new.removesuffix(rest) for rest, new in inside.items() if new.endswith(rest)}
    return places.pop() if len(places) == 1 else ""
