"""Rules that bind, held against a change in git: the paths that it touches and the lines that it adds."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from memtend.checks import rules
from memtend.checks.rules import Breach, Rule
from memtend.core.errors import Unreadable
from memtend.store.git_tree import Changed

# As in git, a NUL this near the start makes a file binary.
_BINARY_WITHIN = 8000


class Blobs:
    """The text of files in git. One that is binary, or too large, has none; `too_large` lists the latter."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        self._read = read
        self.too_large: set[str] = set()

    def text(self, blob: str, path: str) -> str:
        try:
            return text_of(self._read(blob)) if blob else ""
        except Unreadable:
            self.too_large.add(path)
            return ""


class _Hits(NamedTuple):
    """One rule's lines before and after a change."""

    rule: Rule
    old: list[rules.Hit]
    new: list[rules.Hit]


def breaches(binding: Sequence[Rule], changed: Iterable[Changed], blobs: Blobs) -> list[Breach]:
    """Whole files are compared, not a diff, so that no git attribute hides a line and code may move between files."""
    found = []
    with_texts = [_Hits(rule, [], []) for rule in binding if rule.texts]
    for file in changed:
        found += rules.check_path(binding, file.path)
        if reading := [hits for hits in with_texts if rules.reads(hits.rule, file.path)]:
            old, new = blobs.text(file.old_blob, file.path), blobs.text(file.blob, file.path)
            for hits in reading:
                hits.old.extend(rules.hits(hits.rule, file.path, old))
                hits.new.extend(rules.hits(hits.rule, file.path, new))
    return found + [breach for hits in with_texts for breach in rules.added(hits.new, hits.old)]


def text_of(content: bytes) -> str:
    return "" if b"\0" in content[:_BINARY_WITHIN] else content.decode("utf-8-sig", "replace")


def given_up(old: Rule, new: Rule) -> list[str]:
    """What `old` forbade and `new` may not, in words."""
    lost = [
        item for kind in ("commands", "texts", "edits") for item in getattr(old, kind) if item not in getattr(new, kind)
    ]
    phrases = [f"`{item}`" for item in lost]
    is_narrowed = new.scope and not (old.scope and set(old.scope) <= set(new.scope))
    if is_narrowed and set(old.texts) & set(new.texts):
        phrases.append(f"its text outside {', '.join(new.scope)}")
    return phrases
