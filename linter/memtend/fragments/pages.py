"""Changes to the pages that an import writes, which hold text and no facts: instructions, history and the ledger."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from memtend.core import layout, placement
from memtend.core.text import Splice
from memtend.fragments.format import PageChange


def changes(path: str, old: str, new: str) -> Iterator[PageChange]:
    """Each edit is found by the lines above it alone, so that two branches can insert at one place."""
    before, after = old.splitlines(), new.splitlines()
    if path == layout.IMPORT_LEDGER:  # a set of lines
        known = set(before)
        if added := [line for line in after if line not in known]:
            yield PageChange(path, "", _block(added))
        return
    edits = [edit for edit in SequenceMatcher(None, before, after).get_opcodes() if edit[0] != "equal"]
    # From the last to the first, so that no edit disturbs the lines by which another is found.
    for _, start, end, first, last in reversed(edits):
        added = after[first:last]
        if not "".join([*before[start:], *added[:1]]).strip() or not old.strip():
            yield PageChange(path, "", _block(added))
        else:
            top = _anchor(before, start, end)
            yield PageChange(path, _block(before[top:end]), _block([*before[top:start], *added]))


def splices(text: str, change: PageChange) -> list[Splice]:
    """New lines whose place is gone go last. None are added to a page that has them all, as after a repeated import."""
    path, was, now, _ = change
    present, old = set(text.splitlines()), set(was.splitlines())
    new = [line for line in now.splitlines() if line and line not in old]
    if path == layout.IMPORT_LEDGER:
        return _appended(text, [line for line in new if line not in present])
    is_there = present.issuperset(new)
    if is_there and now.startswith(was):
        return []
    if was and (at := f"\n{text}\n".find(f"\n{was}")) >= 0:
        return [Splice(at, min(len(text), at + len(was)), now)]
    return [] if is_there else [placement.at_end(text, now.removeprefix(was).lstrip("\n"))]


def _anchor(lines: Sequence[str], start: int, end: int) -> int:
    """The nearest line above an edit from which the text up to its end stands nowhere earlier."""
    above = f"\n{_block(lines[:end])}"
    for top in reversed(range(start)):
        quoted = f"\n{_block(lines[top:end])}"
        if lines[top].strip() and above.find(quoted) == len(above) - len(quoted):
            return top
    return 0


def _appended(text: str, lines: list[str]) -> list[Splice]:
    gap = "\n" if text and not text.endswith("\n") else ""
    return [Splice(len(text), len(text), gap + _block(lines))] if lines else []


def _block(lines: Sequence[str]) -> str:
    return "\n".join(lines).strip("\n") + "\n"
