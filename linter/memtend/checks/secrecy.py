"""Keeping the code's secrets out of footers, findings and the cache."""

import re

from memtend.checks.items import Check
from memtend.core.text import one_line, printable, shorten
from memtend.secrets.scanner import scan

_LONGEST_SHOWN = 60


def is_secret(name: str, value: str) -> bool:
    """The name counts: a word that is harmless elsewhere is a secret when `password` is set to it."""
    bare = value.strip("\"'")
    return any(scan(text, waivers=False) for text in (f"{name} = {value}", f'{name} = "{bare}"'))


def holds_secret(check: Check) -> bool:
    return bool(scan(check.item, waivers=False)) or (bool(check.value) and is_secret(check.name, check.value))


def shown(name: str, value: str) -> str:
    """A value from the code as a message may give it."""
    if is_secret(name, value):
        return "(a secret, not shown)"
    return shorten(re.sub("[\ud800-\udfff]", "\ufffd", printable(one_line(value))), _LONGEST_SHOWN)
