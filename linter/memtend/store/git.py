"""Running git directly, for hooks and for commands with a speed limit. Other questions go through `history`."""

import os
from collections.abc import Callable, Sequence

from memtend.core import layout
from memtend.core.errors import Refusal, UsageError
from memtend.store import files

# Has `git log` print nothing but the paths that its commits touched.
NAMES = ("-z", "--format=", "--name-only", "--relative", "--no-renames", "--no-show-signature")
# The same for `git diff`.
CHANGED_NAMES = ("-z", "--name-only", "--relative", "--no-renames")


def start(root: str, *arguments: str, stdin: bytes = b"") -> Callable[[], bytes]:
    """Start git without waiting for it. Call the result to get what it printed; that raises `Refusal` if it failed.

    The environment is inherited, so that a hook sees the index that git is about to commit.
    """
    from subprocess import PIPE, Popen  # slow to import, and most tool hooks never run git

    try:
        process = Popen(command(*arguments), cwd=root, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    except FileNotFoundError:
        process = None

    def output() -> bytes:
        if process is None:
            raise Refusal("git is not installed, or not on PATH", "install git")
        printed, complaint = process.communicate(stdin)
        if process.returncode:
            raise Refusal(f"git {arguments[0]} failed: {complaint.decode(errors='replace').strip()}")
        return printed

    return output


def run(root: str, *arguments: str, stdin: bytes = b"") -> bytes:
    return start(root, *arguments, stdin=stdin)()


def attempt(root: str, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What git prints, or None if it fails or is not installed."""
    return tolerating(start(root, *arguments, stdin=stdin))


def tolerating(output: Callable[[], bytes]) -> bytes | None:
    """Wait for a git that `start` began; None if it failed."""
    try:
        return output()
    except Refusal:
        return None


def command(*arguments: str) -> list[str]:
    return ["git", "--literal-pathspecs", "--no-optional-locks", *arguments]


def line(root: str, *arguments: str) -> str:
    """One line of output, or "" if git fails."""
    return os.fsdecode(attempt(root, *arguments) or b"").rstrip("\r\n")


def split(output: bytes | None) -> list[str]:
    """The fields of `-z` output."""
    return os.fsdecode(output or b"").split("\0")[:-1]


def require_repository(root: str) -> None:
    try:
        run(root, "rev-parse", "--git-dir")
    except Refusal as error:
        raise UsageError(error.message, error.help or "this needs a git repository; git init makes one") from None


def position(root: str) -> tuple[str, str]:
    """This work tree's git folder, and its HEAD commit or "" before the first one."""
    git_dir, _, head = line(root, "rev-parse", "--absolute-git-dir", "--revs-only", "HEAD").partition("\n")
    if not git_dir:
        require_repository(root)
    return git_dir, head


def prefix(root: str) -> str:
    """The root's path from the top of the repository, with a slash at its end; "" at the top."""
    return line(root, "rev-parse", "--show-prefix")


def commit_id(root: str, revision: str) -> str:
    """The commit that a revision names, or ""."""
    return line(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")


def require_commit(root: str, revision: str) -> str:
    if commit := commit_id(root, revision):
        return commit
    require_repository(root)
    raise UsageError(
        f'"{revision}" is not a commit here', "check the name; a shallow clone may need: git fetch --unshallow"
    )


def fork_point(root: str, base: str, head: str) -> str:
    """Where `head` left `base`, so that later work on `base` does not look undone."""
    return line(root, "merge-base", base, head) or base


def range_paths(root: str, base: str, head: str) -> list[str]:
    """Files that changed since `head` left `base`; with no base, every file."""
    if not base:
        return split(run(root, "ls-tree", "-r", "-z", "--name-only", require_commit(root, head)))
    start, end = require_commit(root, base), require_commit(root, head)
    return split(run(root, "diff", *CHANGED_NAMES, fork_point(root, start, end), end, "--"))


def pin_work_tree(top: str) -> None:
    """For a git hook that goes on to work in subfolders. Git would take each of them for the top if GIT_DIR is set."""
    if "GIT_DIR" in os.environ:
        os.environ["GIT_DIR"] = os.path.abspath(os.environ["GIT_DIR"])
        os.environ["GIT_WORK_TREE"] = os.path.abspath(os.environ.get("GIT_WORK_TREE", top))


def uncommitted_paths(root: str) -> list[str]:
    """Files that differ from HEAD, in the index or on disk, and untracked ones; relative to the root."""
    return start_status(root)()


def start_status(root: str, with_memory: bool = True) -> Callable[[], list[str]]:
    """`uncommitted_paths`, worked out while the caller does something else."""
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules")
    skipped = [] if with_memory else [f":(exclude){layout.MEMORY}"]  # git would look at every log
    status = start(root, "--no-literal-pathspecs", "status", *options, "--", ".", *skipped)

    def collect() -> list[str]:
        rows = split(tolerating(status))
        is_top = os.path.lexists(os.path.join(root, ".git"))
        folder = prefix(root) if rows and not is_top else ""
        return [row[3:].removeprefix(folder) for row in rows]

    return collect


def whole_history(root: str, revision: str) -> str:
    """The commit that a revision names if all of its history is here; "" in a shallow clone, or if there is none."""
    if revision == "HEAD" and (commit := _head_from_files(root)):
        return commit
    commit, _, shallow = line(root, "rev-parse", revision, "--is-shallow-repository").partition("\n")
    return commit if shallow == "false" else ""


def once_tracked(root: str, commit: str, paths: Sequence[str]) -> list[str]:
    """Those of these files and folders that some commit up to `commit` touched."""
    request = os.fsencode("\n".join([commit, "--", *paths, ""]))
    touched = with_folders(split(attempt(root, "log", *NAMES, "--root", "--stdin", stdin=request)))
    return [path for path in paths if path in touched]


def with_folders(paths: Sequence[str]) -> set[str]:
    """These paths and every folder above them."""
    found = set()
    for path in paths:
        while path and path not in found:
            found.add(path)
            path = path.rpartition("/")[0]
    return found


def range_ends(base: str, head: str = "") -> tuple[str, str]:
    """BASE and HEAD as a user gave them; git's own BASE..HEAD is understood too."""
    if not head and ".." in base:
        base, _, head = base.replace("...", "..").partition("..")
    if not base:
        raise UsageError("the range has no base", "name a branch or commit, such as origin/main")
    return base, head or "HEAD"


def committed_paths(root: str, since: str) -> list[str]:
    """Files that this branch's commits have touched since a full timestamp."""
    return split(attempt(root, "log", *NAMES, "--first-parent", "--max-count=50", f"--since={since}"))


def _head_from_files(root: str) -> str:
    """HEAD of a plain, whole clone, or "". Reading two small files saves a warm lint the cost of starting git."""
    git_dir = os.path.join(root, ".git")
    if "GIT_DIR" in os.environ or os.path.lexists(os.path.join(git_dir, "shallow")):
        return ""
    try:
        branch = files.read_regular(os.path.join(git_dir, "HEAD")).decode().strip().removeprefix("ref: ")
        commit = files.read_regular(files.locate(git_dir, branch)).decode().strip()
    except (Refusal, ValueError):
        return ""
    return commit if commit.isalnum() else ""
