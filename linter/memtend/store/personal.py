"""One person's preferences, kept in their config folder and never in a repository."""

import os

from memtend.core.facts import FactFile
from memtend.core.text import Source
from memtend.store import files


def location() -> str:
    base = os.environ.get("XDG_CONFIG_HOME") or os.environ.get("APPDATA") or os.path.expanduser("~/.config")
    return os.path.join(base, "memtend", "preferences.md")


def read() -> FactFile:
    """Each preference is one of the file's `bullets`. The file is the user's own, so it may be a link."""
    data = files.read_regular(os.path.realpath(location())) if os.path.exists(location()) else b""
    return FactFile.parse(location(), Source.decode(data))
