"""Whether a commit is too slight to deserve a session log."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from memtend.store import git

_MOST_WORDS = 3
# Past these the commit is not compared, which keeps the comparison quick.
_MOST_LINES = 40
_MOST_BYTES = 20_000
_ALIKE = 0.65
_WORD = re.compile(r"[A-Za-z0-9_\u00c0-\u04ff]+|\S")
_PROSE = re.compile(r"(?i)(?:\.(?:md|mdx|markdown|rst|adoc)|/(?:readme|changelog|notes)(?:\.txt)?)\"?$")
_SAYS_TYPO = re.compile(r"(?i)\b(?:typos?|spelling|grammar|punctuation)\b")


class Edit(NamedTuple):
    old: list[str]
    new: list[str]
    in_prose: bool


def is_trivial(root: str, commit: str, subject: str) -> bool:
    """A few words in files that were there. In code one word can be a decision, so there it must mend a spelling."""
    patch = _small_patch(root, commit)
    if not patch:
        return False
    edits = list(_edits(patch))
    if sum(max(len(edit.old), len(edit.new)) for edit in edits) > _MOST_WORDS:
        return False
    return bool(_SAYS_TYPO.search(subject)) or all(edit.in_prose or _is_respelling(edit) for edit in edits)


def _small_patch(root: str, commit: str) -> str:
    """Empty for a large commit, or one that adds, removes or renames a file or changes a binary one."""
    diff = ("diff-tree", "-r", "--root", "--no-commit-id", "--no-renames", "--relative")
    lines = 0
    for row in git.run(root, *diff, "--numstat", "--summary", commit).splitlines():
        if not (counts := re.match(rb"(\d+)\t(\d+)\t", row)):
            return ""
        lines += int(counts[1]) + int(counts[2])
    patch = git.run(root, *diff, "--patch", "--unified=0", commit) if lines <= _MOST_LINES else b""
    return patch.decode(errors="replace") if len(patch) <= _MOST_BYTES else ""


def _edits(patch: str) -> Iterator[Edit]:
    for file in re.split(r"(?m)^diff --git ", patch)[1:]:
        in_prose = bool(_PROSE.search(file.partition("\n")[0]))
        for hunk in re.split(r"(?m)^@@.*", file)[1:]:
            old, new = (_WORD.findall(" ".join(re.findall(rf"(?m)^\{sign}(.*)", hunk))) for sign in "-+")
            for action, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
                if action != "equal":
                    yield Edit(old[old_start:old_end], new[new_start:new_end], in_prose)


def _is_respelling(edit: Edit) -> bool:
    old, new = ("".join(words).replace("_", "").lower() for words in (edit.old, edit.new))
    return old.isalpha() and new.isalpha() and SequenceMatcher(None, old, new).ratio() >= _ALIKE
