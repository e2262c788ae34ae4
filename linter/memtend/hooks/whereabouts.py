"""Which project an event belongs to. An agent's working folder follows its `cd`, so that alone does not say."""

import os
from contextlib import suppress

from memtend.core.errors import UsageError
from memtend.harnesses.events import Event
from memtend.harnesses.harness import Harness
from memtend.hooks import agent_session
from memtend.learn import spool
from memtend.store import local_trust
from memtend.store.root import find_root


def project(harness: Harness, event: Event) -> str:
    """The folder that holds the memory, or "" if the session has none."""
    edited = [path for path in event.call.paths if os.path.isabs(path)] if event.call and event.roots else []
    working = _first_root([*edited[:1], event.call.cwd if event.call and event.roots else event.cwd, event.cwd])
    opened = _first_root(_opened_folders(harness, event, working))
    if not working or not opened or working == opened:
        return working or opened
    # Another work tree of the repository, or another root of the workspace, is still the session's own ground.
    if local_trust.shared_git_folder(working) == local_trust.shared_git_folder(opened):
        return working
    if any(is_within(working, root) for root in (opened, *event.roots)):
        return working
    return opened if agent_session.has_seen(opened, spool.session_name(event.session)) else working


def is_within(path: str, folder: str) -> bool:
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(os.path.realpath(folder), ""))


def _opened_folders(harness: Harness, event: Event, working: str) -> list[str]:
    """Where the session may have been opened, the likeliest first."""
    # Git starts the hook at the top of the repository, and says where it was called from.
    hook_folder = os.path.abspath(os.environ.get("GIT_PREFIX") or ".")
    declared = os.environ.get(harness.project_variable, "")
    if event.roots and not working:
        # Each root of a workspace runs its own hooks, in its own folder.
        own = [hook_folder] if any(is_within(hook_folder, root) for root in event.roots) else []
        return [*own, *event.roots, declared, hook_folder]
    return [declared, hook_folder]


def _first_root(folders: list[str]) -> str:
    for folder in folders:
        if folder and "\0" not in folder:
            with suppress(UsageError):
                return find_root(None, folder)
    return ""
