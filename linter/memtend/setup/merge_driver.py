"""Telling git about the merge driver: attributes that are committed, and a setting that each clone needs."""

import os

from memtend.core import footer, layout
from memtend.core.errors import Refusal
from memtend.store import git

NAME = "memtend"
ATTRIBUTES: tuple[str, ...] = tuple(
    f"{pattern} merge={NAME}" for pattern in (layout.CONTINUITY, f"{layout.THREADS}*.md", f"{layout.ARCHIVE}*.md")
)

_SETTING = f"merge.{NAME}.driver"
_TOOL = "memtend.path"  # where init last ran from, for editors that start git with a short PATH
_FIND = f"command -v memtend || git config --get {_TOOL} || echo memtend"
# When a driver fails, git keeps our side and adds no markers. Python exits 1 when it cannot even start, so
# that status counts as a clash only if the file was rewritten; any other failure is merged again as text.
COMMAND = (
    f'cp %A %A.ours; "$({_FIND})" merge-file %O %A %B --path %P --marker-size %L; s=$?; '
    'if [ $s != 0 ] && { [ $s != 1 ] || [ ! -s %A ] || [ "$(cat %A)" = "$(cat %A.ours)" ]; }; then '
    "echo memtend did not merge %P, so git merges it as text >&2; cp %A.ours %A; s=0; "
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || s=1; "
    "fi; rm -f %A.ours; exit $s"
)
_ACTIVATE = "run: memtend init"


def is_active(root: str) -> bool:
    return git.line(root, "config", "--get", _SETTING) == COMMAND


def activate(root: str) -> None:
    # No `name` is set: git refuses every merge if that is ever left without its `driver`.
    git.run(root, "config", "--local", "--replace-all", _SETTING, COMMAND)


def deactivate(root: str) -> None:
    git.attempt(root, "config", "--local", "--remove-section", f"merge.{NAME}")


def probe(root: str) -> str:
    """What keeps git from merging memory fact by fact here, with the cure; or ""."""
    if not (driver := git.line(root, "config", "--get", _SETTING)):
        return f"this clone has no merge driver, so git merges memory as text; {_ACTIVATE}"
    paths = (layout.CONTINUITY, layout.thread_path("x"), layout.archive_path("2000-01-01"), layout.INDEX)
    fields = git.split(git.attempt(root, "check-attr", "-z", "merge", "--", *paths))
    for path, value in zip(fields[::3], fields[2::3], strict=True):
        if value != NAME:
            pattern = path if path == layout.CONTINUITY else f"{os.path.dirname(path)}/*.md"
            if value == "unspecified":
                return f".gitattributes does not give {pattern} to the merge driver; {_ACTIVATE}"
            return f"{pattern} has merge={value}; delete that line from .gitattributes, or put merge={NAME} below it"
    if not _merges_two_additions(driver, git.line(root, "config", "--get", _TOOL)):
        return f"git could not run the merge driver, and would merge memory as text; put memtend on PATH, {_ACTIVATE}"
    return ""


def _merges_two_additions(driver: str, tool: str) -> bool:
    """Have git merge, in a scratch repository, two facts added at one line: as text that is a conflict."""
    import subprocess
    import tempfile

    # Variables such as GIT_DIR would point these commands at the user's repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    settings = ("user.name=memtend", "user.email=memtend@example.com", f"{_SETTING}={driver}", f"{_TOOL}={tool}")
    options = [word for setting in settings for word in ("-c", setting)]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        location = os.path.join(folder, layout.CONTINUITY)

        def run(*arguments: str) -> None:
            words = ["git", *options, *arguments]
            if subprocess.run(words, cwd=folder, env=environment, input=b"", capture_output=True).returncode:
                raise Refusal(f"git {arguments[0]} failed")

        def commit(fact_id: str) -> None:
            with open(location, "w", encoding="utf-8") as file:
                file.write(f"## Key Decisions\n\n- A fact.\n  {footer.render({'id': fact_id})}\n")
            run("add", ".")
            run("commit", "-qm", fact_id)

        os.mkdir(os.path.dirname(location))
        with open(os.path.join(folder, ".gitattributes"), "w", encoding="utf-8") as file:
            file.write(f"{ATTRIBUTES[0]}\n")
        try:
            run("init", "-q", "--template=")
            commit("probe-base")
            run("branch", "other")
            commit("probe-ours")
            run("checkout", "-q", "other")
            commit("probe-theirs")
            run("merge", "--no-edit", "-")
        except Refusal:
            return False
        with open(location, encoding="utf-8") as file:
            merged = file.read()
    return "probe-ours" in merged and "probe-theirs" in merged
