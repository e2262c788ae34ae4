"""Where the agent stands: which project an event belongs to, and how its shell can run the commands we suggest."""

import os
import re
import sys
from contextlib import suppress

from memtend.core.errors import UsageError
from memtend.harnesses.events import Event
from memtend.harnesses.harness import Harness
from memtend.hooks import agent_session
from memtend.learn import spool
from memtend.store import local_state
from memtend.store.root import find_root

_NAME = "memtend"
# A login shell builds its PATH afresh. These are on it whatever the user's profile says.
_ALWAYS_ON_PATH = ("/bin", "/usr/bin", "/usr/local/bin")
# At the start of a line or in backticks: `memtend thread close`, `memtend use`.
_COMMAND = rf"(?:^|(?<=`)){_NAME} (?P<verb>thread [a-z]+|[a-z]+)"


def project(harness: Harness, event: Event) -> str:
    """The folder that holds the memory, or "". The working folder follows the agent's `cd`, so it may not say."""
    working = first_root(_working_folders(event))
    opened = first_root(_opened_folders(harness, event, working))
    if not working or not opened or working == opened:
        return working or opened
    # Another work tree of the repository, or another root of the workspace, still belongs to the session.
    if local_state.shared_git_folder(working) == local_state.shared_git_folder(opened):
        return working
    if any(_is_within(working, root) for root in (opened, *event.roots)):
        return working
    return opened if agent_session.has_seen(opened, spool.session_name(event.session)) else working


def path_notice(harness: Harness) -> str:
    """The line that makes every other mention of the tool usable, or "" if its name is enough."""
    program = _program(harness)
    if program == _NAME:
        return ""
    return (
        "\nThis shell may not have memtend on its PATH. Wherever the protocol, a skill or a message "
        f"names the command `{_NAME}`, it is run here as `{program}`."
    )


def runnable(text: str, harness: Harness, root: str, event: Event) -> str:
    """The text with each of our commands spelled so that it runs in the agent's shell, where that is now."""
    from memtend.recall.fence import BEGIN, END  # most tool events have nothing to say

    if event.kind in harness.escapes and "<<'EOF'" in text:
        text += "\nBefore 'EOF' stand two plain less-than signs, however they are shown here."
    program = _program(harness)
    is_outside = os.path.isdir(event.cwd) and not _is_within(event.cwd, root)
    if program == _NAME and not is_outside:
        return text
    option = f" --root {_quoted(root)}" if is_outside else ""

    def respelled(found: re.Match[str]) -> str:
        return f"{program} {found['verb']}{option}" if found["verb"] else found[0]

    # Recalled text is matched first and passed over: it is the team's, and must arrive as they wrote it.
    return re.sub(rf"(?ms)^{re.escape(BEGIN)}$.*?^{re.escape(END)}$|{_COMMAND}", respelled, text)


def _program(harness: Harness) -> str:
    """What starts memtend in the agent's shell: its name where that is sure to be found, or else its path."""
    from shutil import which  # slow to import, and most tool events have nothing to say

    on_path = which(_NAME)
    # Windows has no login shell to reset the PATH that the hook shares with the agent.
    is_reset = harness.login_shell and sys.platform != "win32"
    if on_path and (not is_reset or os.path.dirname(on_path) in _ALWAYS_ON_PATH):
        return _NAME
    running = sys.argv[0] if os.path.basename(sys.argv[0]) == _NAME else ""
    found = running or which(_NAME, path=os.path.dirname(sys.executable)) or on_path
    return _quoted(os.path.abspath(found).replace(os.sep, "/")) if found else _NAME


def _quoted(path: str) -> str:
    from shlex import quote  # few events need it

    return quote(path)


def _working_folders(event: Event) -> list[str]:
    """Where the agent is at work, the likeliest first. In a workspace of several roots, only the call says."""
    if not event.request or not event.roots:
        return [event.cwd]
    named = [path for path in event.request.paths if os.path.isabs(path)]
    return [*named[:1], event.request.cwd, event.cwd]


def _opened_folders(harness: Harness, event: Event, working: str) -> list[str]:
    """Where the session may have been opened, the likeliest first."""
    # Git starts the hook at the top of the repository, and says where it was called from.
    hook_folder = os.path.abspath(os.environ.get("GIT_PREFIX") or ".")
    declared = os.environ.get(harness.project_variable, "")
    if event.roots and not working:
        # Each root of a workspace runs its own hooks, in its own folder.
        # A plugin's may run in a clone of memtend, whose memory is not this project's.
        own = [hook_folder] if any(_is_within(hook_folder, root) for root in event.roots) else []
        return [*own, *event.roots, declared]
    return [declared, hook_folder]


def first_root(folders: list[str]) -> str:
    for folder in folders:
        if folder and "\0" not in folder:
            with suppress(UsageError):
                return find_root(None, folder)
    return ""


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(os.path.realpath(folder), ""))
