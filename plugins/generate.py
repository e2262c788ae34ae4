"""Write the files that make this repository a plugin for each harness that takes one. Run it with `make plugins`."""

import json
import posixpath
from pathlib import Path
from shlex import quote

from memtend import __version__
from memtend.core import layout
from memtend.harnesses import settings
from memtend.harnesses.events import START
from memtend.harnesses.harness import FOLDER, Harness, Plugin, filled, known
from memtend.store.local_state import TOOL_SETTING

TOP = Path(__file__).resolve().parent.parent
ABOUT = {"name": "memtend", "description": "Shared memory for coding agents, kept as markdown in your git repository"}
OWNER = {"name": "memtend"}
MISSING = (
    "This project keeps a memory, but memtend is not installed, so no fact is delivered and no rule is enforced. "
    "It is not on PyPI. To install it, run `pipx install git+URL`, with the URL of the repository that the memtend "
    "plugin came from, or `pipx install PATH` for a clone of it."
)
SCRIPT = """\
# Written by plugins/generate.py; do not edit. Usage: sh run.sh EVENT
unset GIT_DIR GIT_CONFIG_PARAMETERS
project={project}

for memtend in "$(git -C "$project" config {setting} 2>/dev/null)" "$(command -v memtend)"; do
  test -x "$memtend" && exec "$memtend" hook "$1" --harness {name} --plugin
done

# memtend is missing. Say so once a session, and only in a project that has a memory.
test "$1" = {start} && cd "$project" || exit 0
until test -e {continuity}; do
  if test -e .git || test . -ef ..; then exit 0; fi
  cd -P .. || exit 0
done
echo {notice}
"""


def command(harness: Harness, kind: str) -> str:
    """Git lends its sh, which Windows lacks. Harnesses tie the user's approval to this string."""
    script = f"${{{harness.plugin.variable}}}/hooks/run.sh"
    return f"git -c '{settings.ALIAS}sh' memtend \"{script}\" {kind}; exit 0"


def script(harness: Harness, plugin: Plugin) -> str:
    notice = harness.answer(START, MISSING) | ({plugin.warns_with: MISSING} if plugin.warns_with else {})
    # Git starts the script at the top of the repository, and says where it was called from.
    here = "./$GIT_PREFIX"
    return SCRIPT.format(
        project=f"${{{harness.project_variable}:-{here}}}" if harness.project_variable else here,
        setting=TOOL_SETTING,
        name=harness.name,
        start=START,
        continuity=layout.CONTINUITY,
        notice=quote(json.dumps(notice)),
    )


def manifest(plugin: Plugin) -> dict:
    return {**ABOUT, "version": __version__} | ({"author": OWNER} if plugin.has_owner else {})


def catalogue(plugin: Plugin) -> dict:
    entry = {**ABOUT, **filled(plugin.entry, {FOLDER: f"./{plugin.folder}"})}
    owned = {"owner": OWNER, "metadata": {"description": ABOUT["description"]}} if plugin.has_owner else {}
    return {"name": ABOUT["name"], **owned, "plugins": [entry]}


def files_of(harness: Harness, plugin: Plugin) -> dict[str, str]:
    hooks: settings.Settings = {}
    settings.add_hooks(hooks, harness, command)
    inside = {
        plugin.manifest: _json(manifest(plugin)),
        "hooks/hooks.json": _json(hooks),
        "hooks/run.sh": script(harness, plugin),
    }
    found = {posixpath.normpath(f"{plugin.folder}/{path}"): text for path, text in inside.items()}
    return found | ({plugin.catalogue: _json(catalogue(plugin))} if plugin.catalogue else {})


def files() -> dict[str, str]:
    """The text of each, by its path from the top of the repository."""
    return {path: text for each in known() if each.plugin for path, text in files_of(each, each.plugin).items()}


def _json(value: dict) -> str:
    return json.dumps(value, indent=2) + "\n"


if __name__ == "__main__":
    for path, text in files().items():
        (TOP / path).parent.mkdir(parents=True, exist_ok=True)
        (TOP / path).write_bytes(text.encode())
