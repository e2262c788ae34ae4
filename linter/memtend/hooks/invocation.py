"""Spelling the commands that we suggest so that they run in the agent's shell, as it is and where it is."""

import os
import re
import shlex
import shutil
import sys

from memtend.harnesses.events import Event
from memtend.harnesses.harness import Harness
from memtend.hooks.whereabouts import is_within
from memtend.recall.fence import BEGIN, END

NAME = "memtend"
# A login shell builds its PATH afresh. These are on it whatever the user's profile says.
_ALWAYS_ON_PATH = ("/bin", "/usr/bin", "/usr/local/bin")
# Recalled text is matched first and passed over: it is the team's, and must arrive as they wrote it.
_SUGGESTION = rf"(?ms)^{re.escape(BEGIN)}$.*?^{re.escape(END)}$|(?:^|(?<=`)){NAME} (thread [a-z]+|[a-z]+)"


def program(harness: Harness) -> str:
    """What starts memtend in the agent's shell: its name where that is sure to be found, or else its path."""
    on_path = shutil.which(NAME)
    # Windows has no login shell to reset the PATH that the hook shares with the agent.
    is_reset = harness.login_shell and sys.platform != "win32"
    if on_path and (not is_reset or os.path.dirname(on_path) in _ALWAYS_ON_PATH):
        return NAME
    running = sys.argv[0] if os.path.basename(sys.argv[0]) == NAME else ""
    found = running or shutil.which(NAME, path=os.path.dirname(sys.executable)) or on_path
    return shlex.quote(os.path.abspath(found).replace(os.sep, "/")) if found else NAME


def notice(harness: Harness) -> str:
    """The line that makes every other mention of the tool usable, or "" if its name is enough."""
    if (spelling := program(harness)) == NAME:
        return ""
    return (
        "\nThis shell may not have memtend on its PATH. Wherever the protocol, a skill or a message "
        f"names the command `{NAME}`, it is run here as `{spelling}`."
    )


def runnable(text: str, harness: Harness, root: str, event: Event) -> str:
    """The text with each command, at the start of a line or in backticks, spelled for the agent of this event."""
    spelling, cwd = program(harness), event.cwd
    if event.kind in harness.escapes and "<<'EOF'" in text:
        text += "\nBefore 'EOF' stand two plain less-than signs, however they are shown here."
    option = f" --root {shlex.quote(root)}" if os.path.isdir(cwd) and not is_within(cwd, root) else ""
    if spelling == NAME and not option:
        return text
    return re.sub(_SUGGESTION, lambda found: f"{spelling} {found[1]}{option}" if found[1] else found[0], text)
