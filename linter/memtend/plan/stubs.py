"""The log that a commit opens when its author has written none."""

from memtend.plan import quoting, session
from memtend.plan.draft import Draft
from memtend.text import count, shorten


def open_for_commit(draft: Draft, commit: str, subject: str, files: int) -> None:
    """The log stays open, so that this sitting's `memtend log` finishes it rather than adding another."""
    text = draft.admit(f"Commit {commit} changed {count(files, 'file')}: {subject[:2000]}")
    session.narrate(draft, quoting.quoted_line(shorten(text, 300)))
