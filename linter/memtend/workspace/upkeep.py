"""Writes whose planners need something from disk or git, which is fetched for them here."""

import os
from collections.abc import Sequence
from functools import partial

from memtend.errors import Refusal, UsageError
from memtend.model import escapes, layout
from memtend.model.memory import undecodable_line
from memtend.plan import closing, intake, quoting
from memtend.plan.draft import Draft, admit
from memtend.store import files, git, personal, sittings, transaction
from memtend.text import Splice
from memtend.workspace.writing import Receipt, Writer, diff

# A review counts and moves everything, so it must not work from a misread memory.
_BLOCK_A_REVIEW = ("conflict-marker", "footer", "policy", "duplicate-id", "both")


def finish_log(writer: Writer, summary: str, used: Sequence[str] = (), status: str | None = None) -> Receipt:
    def changed_since(timestamp: str) -> list[str]:
        uncommitted = git.start_status(writer.root)
        return [*(git.committed_paths(writer.root, timestamp) if timestamp else []), *uncommitted()]

    return writer.write(lambda draft: closing.finish_log(draft, changed_since, summary, used, status))


def review(writer: Writer, if_due: bool = False) -> Receipt:
    from memtend.plan.review import review
    from memtend.store import history

    return writer.write(lambda draft: review(draft, partial(history.worked_on, writer.root), if_due), _BLOCK_A_REVIEW)


def redact(writer: Writer, names: Sequence[str] = ()) -> Receipt:
    """`names` are files, or folders of memory, relative to the working directory. The default is all of memory/."""
    from memtend.plan import repairs

    def plan(draft: Draft) -> None:
        contents: dict[str, bytes] = {}
        for name in names or [os.path.join(writer.root, layout.MEMORY)]:
            path = files.relative(name, writer.root)
            within = [each for each in draft.before.paths if path == "." or f"{each}/".startswith(f"{path}/")]
            contents |= {each: draft.before.snapshot.read(each) for each in within} or {path: _read(writer.root, path)}
        repairs.redact(draft, {path: data for path, data in contents.items() if b"\0" not in data})

    return writer.write(plan)


def _read(root: str, path: str) -> bytes:
    if not os.path.isfile(files.locate(root, path)):
        raise UsageError(f"{path} is not a file", "name files in the repository, or folders under memory/")
    data = files.read_optional(root, path) or b""
    if b"\0" in data:
        raise Refusal(f"{path} is not UTF-8 text, so it cannot be redacted", "save it as UTF-8")
    return data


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
        with transaction.lock(f"{location}.lock"):
            files.replace(os.path.realpath(location), _with_preference(text)[1])
        shown = ""
    message = f"added a personal preference to {location}"
    return Receipt(sittings.agent_name(agent), None, [location], redacted, [message], [], dry_run, shown, {"id": None})


def _with_preference(text: str) -> tuple[bytes, bytes]:
    """The preferences file before and after."""
    file = personal.read()
    if line := undecodable_line(file.source):
        raise Refusal(f"{file.path}:{line}: file is not UTF-8 text; nothing was written", "save it as UTF-8")
    if any(intake.essence(bullet.text) == intake.essence(escapes.removed(text)) for bullet in file.bullets):
        raise Refusal(f"{file.path} already says this")
    existing = file.source.text
    opening = "# Personal preferences\n\n" if not existing else "" if existing.endswith("\n") else "\n"
    addition = Splice(len(existing), len(existing), f"{opening}- {quoting.indented(text)}\n")
    return file.source.splice([]), file.source.splice([addition])
