"""Who wrote what, as far as the logs say."""

import re

from memtend.core.logs import Log
from memtend.core.memory import Memory

UNKNOWN = "unknown"


def birth_logs(memory: Memory) -> dict[str, Log]:
    """For each id, the log that its `origin` names, else the first that lists it as created. Others have none."""
    by_name = {log.name: log for log in memory.logs}
    listed: dict[str, Log] = {}
    for log in memory.logs:
        for reference in log.references:
            if reference.label.startswith("created"):
                listed.setdefault(reference.id.lower(), log)
    found = {fact.id: by_name.get(fact.origin) or listed.get(fact.id.lower()) for fact in memory.by_id.values()}
    return {fact_id: log for fact_id, log in found.items() if log}


def agent_name(signature: str) -> str:
    """An Agent line without the remark that often trails it, as in "Codex (second pass)"."""
    name = re.split(r"\s[*_(<\[—–]|\s-\s", f" {signature.lstrip('*_`')}", maxsplit=1)[0]
    return name.strip(" *_`.,") or UNKNOWN
