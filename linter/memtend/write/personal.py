"""Adding a personal preference, which lives in the user's config folder and in no repository."""

from memtend.core import escapes, statements
from memtend.core.errors import Refusal
from memtend.core.facts import FactFile
from memtend.core.memory import undecodable_line
from memtend.core.text import Splice
from memtend.write import quoting
from memtend.write.draft import admit
from memtend.write.writer import Receipt, Writer


def add_personal(text: str, agent: str | None = None, dry_run: bool = False) -> Receipt:
    """Store a preference in the user's config folder. No repository is involved."""
    text, redacted = admit(text)
    text = quoting.item_text(text)
    receipt = Writer("", agent, dry_run).write_personal(lambda file: _with_preference(file, text))
    message = f"added a personal preference to {receipt.changed[0]}"
    return receipt._replace(redacted=redacted, messages=[message], result={"id": None})


def _with_preference(file: FactFile, text: str) -> bytes:
    if line := undecodable_line(file.source):
        raise Refusal(f"{file.path}:{line}: file is not UTF-8 text; nothing was written", "save it as UTF-8")
    statement = statements.essence(escapes.removed(text))
    if any(statements.essence(bullet.text) == statement for bullet in file.bullets):
        raise Refusal(f"{file.path} already says this")
    existing = file.source.text
    addition = f"- {quoting.indented(text)}\n"
    if not existing:
        addition = f"# Personal preferences\n\n{addition}"
    elif not existing.endswith("\n"):
        addition = f"\n{addition}"
    return file.source.splice([Splice(len(existing), len(existing), addition)])
