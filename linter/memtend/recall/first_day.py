"""While a memory is thin, the brief asks for a harvest and names the documents to start from."""

import os
import re
from contextlib import suppress

from memtend.core import layout
from memtend.core.memory import Memory

_SKILL = layout.skill_path("harvest-knowledge")
# Facts about the stack do not count, since `init` records those.
_ENOUGH_FACTS = 10
_MOST_NAMED = 6
_FOLDERS = ("", ".github", "docs", "doc", "docs/architecture", "doc/architecture")
_TEXT = r"(?:\.(?:md|mdx|rst|txt|adoc))?"
# The most telling first. Only these fixed names are shown, since the request stands outside the brief's fence.
_DOCUMENTS = (
    rf"(?:contributing|hacking|developing|development|developers){_TEXT}",
    r"adrs?|decisions|decision-records|rfcs",
    rf"(?:architecture|design|conventions|style[-_]?guide){_TEXT}",
    rf"(?:testing|releasing|runbooks?|troubleshooting){_TEXT}",
)


def harvest_request(root: str, memory: Memory) -> str:
    """One sentence or two; "" once there has been a harvest or the memory has grown, or with nothing to read."""
    known = sum(not (fact.is_thread or fact.is_under("Stack & Tools")) for fact in memory.live)
    if known + len(memory.archived) >= _ENOUGH_FACTS or memory.state_value("last_harvest")[:1].isdigit():
        return ""
    if not os.path.isfile(os.path.join(root, _SKILL)) or not (documents := _documents(root)):
        return ""
    return f"This memory is still thin. When the task allows, run the skill in {_SKILL}. Read: {', '.join(documents)}."


def _documents(root: str) -> list[str]:
    entries = [(folder, name) for folder in _FOLDERS for name in _names(os.path.join(root, folder))]
    found = [f"{folder}/{name}".lstrip("/") for names in _DOCUMENTS for folder, name in entries if _is(names, name)]
    readmes = [name for folder, name in entries if not folder and _is(f"readme{_TEXT}", name)]
    return [*found[: _MOST_NAMED - 1], *readmes[:1]]


def _is(names: str, name: str) -> bool:
    return re.fullmatch(names, name, re.IGNORECASE | re.ASCII) is not None


def _names(folder: str) -> list[str]:
    with suppress(OSError):
        return sorted(os.listdir(folder))
    return []
