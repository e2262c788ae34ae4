"""Footer lists, check items, fragments, proposals, and where other memories are named."""

import subprocess
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from memtend.checks import items
from memtend.checks.recording import is_storable
from memtend.core import footer, layout, policy, proposals
from memtend.core.errors import MemtendError
from memtend.core.facts import Fact, FactFile
from memtend.core.memory import Memory
from memtend.core.snapshot import Overlay
from memtend.core.text import Source
from memtend.fragments import format, overlay
from memtend.store import git_config
from memtend.write import facts
from memtend.write.draft import Draft

from .inputs import MEMORY, Target, fact, text_of
from .memory import NOW

_FRAGMENT = f"{layout.FRAGMENTS}2026-03-03-100000-a.md"
_PROPOSAL = f"{layout.PROPOSALS}a-b.md"


def footer_lists(data: bytes) -> None:
    """Any texts come back from a footer as they went in, and forge no field and no fact."""
    text = text_of(data)
    footer.texts(text)
    given = list(dict.fromkeys(filter(None, text.split(";"))))
    block = fact("a-b", "x", f" | scope: {footer.listed(given)}")
    (read,) = FactFile.parse(layout.CONTINUITY, Source.decode(block)).facts
    assert list(read.fields) == [*footer.REQUIRED, "scope"]
    assert footer.items(read.fields, "scope") == given


def check_items(data: bytes) -> None:
    """An item names no path outside the repository, and one that is stored reads back the same."""
    if not (check := items.parse(text_of(data).strip())):
        return
    assert not {"", "..", ".git"} & set(check.path.split("/"))
    if is_storable(check):
        block = fact("a-b", "x", f" | checks: {items.field([check])}")
        assert items.checks_of(FactFile.parse(layout.CONTINUITY, Source.decode(block)).facts[0]) == [check]


def fragments(data: bytes) -> None:
    """Any fragment is laid over a memory or reported, and loses no fact. Any fact passes through one unchanged."""
    memory = Memory(Overlay({layout.CONTINUITY: MEMORY, _FRAGMENT: data}))
    laid = overlay.lay(memory, [_FRAGMENT])
    assert laid.fragments or laid.faults or memory.fault(_FRAGMENT)
    assert memory.with_fragments(laid).by_id.keys() >= {"a-b", "c-d"}
    for added in _added(data):
        version = format.Version.of(added)
        (change,) = format.parse(Source(format.render("Codex", [format.FactChange(None, version)])))
        assert isinstance(change, format.FactChange)
        assert (change.now.fact.text, change.now.fact.fields) == (added.text, added.fields)


def proposal_files(data: bytes) -> None:
    """Any proposal is read or has a fault. Any fact passes through one unchanged, and proposes nothing else."""
    memory = Memory(Overlay({layout.CONTINUITY: MEMORY, _PROPOSAL: data}))
    for proposal in proposals.handles(proposals.waiting(memory)).values():
        assert proposals.obstacle(memory, proposal) or proposal.new
        list(proposals.actions(proposal))
    for added in _added(data):
        text = proposals.render("add", "Codex", "2026-03-09", [], [("Key Decisions", added.block)])
        read = proposals.parse(_PROPOSAL, Source(text))
        assert (read.agent, read.old, read.fault) == ("Codex", {}, "")
        assert {key: each.text for key, each in read.new.items()} == {added.id: added.text}


def extends(data: bytes) -> None:
    """Each path stands on a line of the policy, and line endings change nothing."""
    text = text_of(data).replace("\r", "").lstrip("\ufeff")
    found = policy.extensions(Source(text))
    lines = text.count("\n") + 1
    assert all(each.path and 1 <= each.line <= lines for each in found)
    assert policy.extensions(Source.decode(text.replace("\n", "\r\n").encode("utf-8-sig"))) == found


def git_settings(data: bytes) -> None:
    """Any config file is read, or git refuses it. A value comes back whole, and forges no other setting."""
    root = _repository().name
    config = Path(root, ".git", "config")
    config.write_bytes(data.replace(b"/", b""))  # so that an include stays in the scratch folder
    git_config.read_watching(root, {}).is_on("memtend.personal")
    value = text_of(data)
    escaped = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    config.write_bytes(f'[fuzz]\nkey = "{escaped}"\n'.encode())
    read = git_config.read(root)
    assert read and [entry for entry in read.entries if entry[0].startswith("fuzz")] == [("fuzz.key", value)]


def _added(data: bytes) -> list[Fact]:
    """The fact that `add` makes of the text, unless it refuses."""
    draft = Draft(Memory(Overlay({layout.CONTINUITY: b"## Key Decisions\n"})), "Codex", NOW)
    with suppress(MemtendError):
        facts.add(draft, text_of(data), "e-f")
    return list(draft.memory.live)


@cache
def _repository() -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory()
    subprocess.run(["git", "init", "-q", folder.name], check=True)
    return folder


_OLD, _NEW = fact("c-d", "x"), fact("c-d", "y", " | forbid-text: z")
_FRAGMENTS = [
    b"# Memory change by a\n## Add to Key Decisions\n" + fact("e-f", "z") + b"## Add to Project State\n- **status:** b",
    b"## Was in Key Decisions\n" + _OLD + b"## Now in the archive, from Key Decisions\n" + _NEW,
    b"## Add to Open Threads\n> " + fact("g-h", "[ ] z") + b"## Add to memory/instructions.md\n> a\n",
]
_PROPOSED = proposals.render("a", "Codex", "2026-03-09", [("A", _OLD.decode())], [("A", _NEW.decode())])
_ITEMS = [b"a/b.py", b"~a.py defines A.b", b"a.py sets N = [1, 2]", b"a.json pins b = 18", b"go.mod has go 1.22 // c"]
TARGETS = {
    "footer-lists": Target(footer_lists, [b'src/**;a, b;"c" | d -->;  e\\u0041 > <!-- f']),
    "check-items": Target(check_items, _ITEMS),
    "fragments": Target(fragments, _FRAGMENTS),
    "proposals": Target(proposal_files, [_PROPOSED.encode()]),
    "extends": Target(extends, [b"- extends: a, `b/c` # d\n- **extends:**\n  - e\n  - f\n| extends | [g] |\n"]),
    "git-config": Target(git_settings, [b'[memtend]\nextends = "a"\npersonal\n[includeIf "onbranch:a"]\npath = b\n']),
}
