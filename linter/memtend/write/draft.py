"""A write in the making: the edits so far, the memory as they leave it, and what to tell the user."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from memtend.checks.rules import Rule
from memtend.core import limits
from memtend.core.errors import Refusal, UsageError
from memtend.core.memory import Memory
from memtend.core.text import Splice, printable, unix_newlines
from memtend.secrets.scanner import redact


class Draft:
    """`log` names the last log of this session, or is "", and `last_log` is what it was at first. `now` is in UTC."""

    def __init__(self, memory: Memory, agent: str, now: datetime, log: str = "") -> None:
        self.before = memory
        self.now = now
        self.today = now.strftime("%Y-%m-%d")
        self.log = self.last_log = log
        # Where the code is, for a fact's checks; "" when there is none to look at.
        self.root = ""
        # Whether an agent is writing, and no person or script. Its name alone does not tell.
        self.is_by_agent = False
        # Whether this write stores what the waiting fragments say.
        self.folds = False
        self.changes: dict[str, bytes | None] = {}
        # What files that no snapshot lists held when they were read.
        self.outside: dict[str, bytes | None] = {}
        # The ids that this write may create or reword. Verification refuses any other.
        self.named: set[str] = set()
        # For a merge: the ids that must survive it, each with the file that held it.
        self.expected: dict[str, str] = {}
        # The rules that this write makes or changes, to be tried on the project afterwards.
        self.rules: list[Rule] = []
        self.redacted: list[str] = []
        self.messages: list[str] = []
        self.warnings: list[str] = []
        # Keys for the command's JSON.
        self.result: dict[str, Any] = {}
        self._memory: Memory | None = memory
        self.agent = " ".join(self.admit(agent).replace("<", " ").split())[:80] or "unknown"

    @property
    def memory(self) -> Memory:
        """Offsets taken from it hold only until the next edit of that file."""
        if self._memory is None:
            self._memory = self.before.changed(self.changes)
        return self._memory

    def original(self, path: str) -> bytes | None:
        """What a file held before this draft, or None if it was not there."""
        return self.before.snapshot.read(path) if self.before.has(path) else self.outside.get(path)

    @property
    def originals(self) -> dict[str, bytes | None]:
        """The `original` of each changed file, by path."""
        return {path: self.original(path) for path in sorted(self.changes)}

    def put(self, path: str, data: bytes | None) -> None:
        """Give a file new content, or with None delete it."""
        self.changes[path] = data
        if data == self.original(path):
            del self.changes[path]
        self._memory = None

    def discard(self) -> None:
        """Undo every edit, and take back what was to be said of them."""
        self.changes.clear()
        self.named.clear()
        self.messages.clear()
        self.log = self.last_log
        self._memory = self.before

    def restate(self, changes: Mapping[str, bytes | None]) -> None:
        """Replace the edits with these, which are made to the files as they are stored. Planning must be over."""
        self.before = self.before.stored
        self.changes = {}
        self._memory = None
        for path, data in changes.items():
            self.put(path, data)

    def create(self, path: str, text: str) -> None:
        exists = self.changes[path] is not None if path in self.changes else self.before.has(path)
        if exists:
            raise Refusal(f"{path} already exists", "move it away, or choose another id")
        self.put(path, text.encode())

    def splice(self, path: str, splices: Iterable[Splice]) -> None:
        if edits := list(splices):
            self.put(path, self.memory.source(path).splice(edits))

    def admit(self, text: str) -> str:
        """A user's text, with secrets and personal data redacted. Everything written comes through here."""
        text, secrets = admit(text)
        self.redacted += secrets
        return text


def admit(text: str) -> tuple[str, list[str]]:
    """The text as it may be stored, and the kinds of secret that were taken out."""
    if len(text) > limits.TEXT_CHARACTERS:
        raise Refusal(f"the text is over {limits.TEXT_CHARACTERS:,} characters", "keep it in a file, and cite that")
    if any("\ud800" <= character <= "\udfff" or character == "\0" for character in set(text)):
        raise UsageError("the text is not UTF-8", "convert it to UTF-8 first")
    lines = printable(unix_newlines(text).removeprefix("\ufeff")).splitlines()
    text = "\n".join(line.rstrip() for line in lines).strip("\n")
    # The first line's indent means something only beside other lines.
    keeps_indent = "\n" in text and text[0] in " \t"
    text, secrets = redact(text if keeps_indent else text.lstrip())
    if not text:
        raise UsageError("the text is empty")
    return text, [secret.kind for secret in secrets]
