"""Telling git about the merge driver: attributes that are committed, and a setting that each clone needs."""

import os
import subprocess
import tempfile
from pathlib import Path

from memtend.core import footer, layout
from memtend.store import git
from memtend.store.local_state import TOOL_SETTING

NAME = "memtend"
ATTRIBUTES: tuple[str, ...] = tuple(
    f"{pattern} merge={NAME}" for pattern in (layout.CONTINUITY, f"{layout.THREADS}*.md", f"{layout.ARCHIVE}*.md")
)

_SETTING = f"merge.{NAME}.driver"
# The setting says where init last ran from, for editors that start git with a short PATH.
_FIND = f"command -v memtend || git config --get {TOOL_SETTING} || echo memtend"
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
    driver = git.line(root, "config", "--get", _SETTING)
    if not driver:
        return f"this clone has no merge driver, so git merges memory as text; {_ACTIVATE}"
    if problem := _attributes_problem(root):
        return problem
    if not _merges_two_additions(driver, git.line(root, "config", "--get", TOOL_SETTING)):
        return f"git could not run the merge driver, and would merge memory as text; put memtend on PATH, {_ACTIVATE}"
    return ""


def _attributes_problem(root: str) -> str:
    paths = (layout.CONTINUITY, layout.thread_path("x"), layout.archive_path("2000-01-01"), layout.INDEX)
    fields = git.split(git.attempt(root, "check-attr", "-z", "merge", "--", *paths))
    for at in range(0, len(fields), 3):
        path, _, value = fields[at : at + 3]
        pattern = path if path == layout.CONTINUITY else f"{os.path.dirname(path)}/*.md"
        if value == "unspecified":
            return f".gitattributes does not give {pattern} to the merge driver; {_ACTIVATE}"
        if value != NAME:
            return f"{pattern} has merge={value}; delete that line from .gitattributes, or put merge={NAME} below it"
    return ""


def _merges_two_additions(driver: str, tool: str) -> bool:
    """Have git merge, in a scratch repository, two facts added at one line: as text that is a conflict."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch = _ScratchRepository(folder, driver, tool)
        try:
            scratch.git("init", "-q", "--template=")
            scratch.commit_fact("probe-base")
            scratch.git("branch", "other")
            scratch.commit_fact("probe-ours")
            scratch.git("checkout", "-q", "other")
            scratch.commit_fact("probe-theirs")
            scratch.git("merge", "--no-edit", "-")
        except subprocess.CalledProcessError:
            return False
        merged = scratch.continuity.read_text(encoding="utf-8")
    return "probe-ours" in merged and "probe-theirs" in merged


class _ScratchRepository:
    """A repository that has the user's merge driver, and none of their other settings."""

    def __init__(self, folder: str, driver: str, tool: str) -> None:
        self._folder = folder
        # Variables such as GIT_DIR would point these commands at the user's repository.
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        self._environment.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
        self._command = ["git", "-c", "user.name=memtend", "-c", "user.email=memtend@example.com"]
        self._command += ["-c", f"{_SETTING}={driver}", "-c", f"{TOOL_SETTING}={tool}"]
        self.continuity = Path(folder, layout.CONTINUITY)
        self.continuity.parent.mkdir()
        Path(folder, ".gitattributes").write_text(f"{ATTRIBUTES[0]}\n", encoding="utf-8")

    def git(self, *arguments: str) -> None:
        command = [*self._command, *arguments]
        subprocess.run(command, cwd=self._folder, env=self._environment, input=b"", capture_output=True, check=True)

    def commit_fact(self, fact_id: str) -> None:
        text = f"## Key Decisions\n\n- A fact.\n  {footer.render({'id': fact_id})}\n"
        self.continuity.write_text(text, encoding="utf-8")
        self.git("add", ".")
        self.git("commit", "-qm", fact_id)
