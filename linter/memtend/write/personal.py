"""Writes whose planners need something from disk or git, which is fetched for them here."""

import os

from memtend.core import escapes
from memtend.core.errors import Refusal
from memtend.core.memory import undecodable_line
from memtend.core.text import Splice
from memtend.harnesses import harness
from memtend.store import files, lock, personal, transaction
from memtend.write import duplicates, quoting
from memtend.write.draft import admit
from memtend.write.writer import Receipt, diff


def add_personal(text: str, agent: str | None = None, dry_run: bool = False) -> Receipt:
    """Store a preference in the user's config folder. No repository is involved."""
    text, redacted = admit(text)
    text = quoting.item_text(text)
    location = personal.location()
    if dry_run:
        old, new = _with_preference(text)
        shown = diff({location: old or None}, {location: new})
    else:
        os.makedirs(os.path.dirname(location), exist_ok=True)
        with lock.locked(f"{location}.lock", transaction.LOCK_SECONDS):
            files.replace(os.path.realpath(location), _with_preference(text)[1])
        shown = ""
    message = f"added a personal preference to {location}"
    return Receipt(harness.agent_name(agent), None, [location], redacted, [message], [], dry_run, shown, {"id": None})


def _with_preference(text: str) -> tuple[bytes, bytes]:
    """The preferences file before and after."""
    file = personal.read()
    if line := undecodable_line(file.source):
        raise Refusal(f"{file.path}:{line}: file is not UTF-8 text; nothing was written", "save it as UTF-8")
    if any(duplicates.essence(bullet.text) == duplicates.essence(escapes.removed(text)) for bullet in file.bullets):
        raise Refusal(f"{file.path} already says this")
    existing = file.source.text
    opening = "# Personal preferences\n\n" if not existing else "" if existing.endswith("\n") else "\n"
    addition = Splice(len(existing), len(existing), f"{opening}- {quoting.indented(text)}\n")
    return file.source.splice([]), file.source.splice([addition])
