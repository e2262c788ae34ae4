"""The first contents of a memory: its files, and the facts that the project's own files state."""

import os
import re
from collections.abc import Sequence

from memtend.checks import items
from memtend.core import footer, layout, policy
from memtend.core.text import shorten
from memtend.setup import shipped
from memtend.setup.stack.survey import StackFact
from memtend.write import facts, ids, quoting, reach, session_log
from memtend.write.draft import Draft

VISION_THREAD = "confirm-vision"

_OWN_FILES = (layout.CONTINUITY, layout.POLICY, layout.INDEX)
_FILES = (*_OWN_FILES, layout.INSTRUCTIONS, layout.VISION, layout.SMOKE_TEST)
_VISION_REQUEST = (
    f"A person should write the vision in `{layout.VISION}`, which is only a draft."
    " Then close this thread, and open a blueprint thread for each gap between today and the vision."
)


def seed(draft: Draft, project: str, address: str, stack: Sequence[StackFact], nested: bool = False) -> None:
    """Create the files that are missing, the facts, and the log of having done so.

    A `nested` memory lies below another, which has the vision and the instructions for both.
    """
    project = shorten(draft.admit(project), 80)
    vision_id = f"vision-{_slug(project) or 'project'}"
    values = _template_values(draft, project, address, vision_id)
    missing = [path for path in (_OWN_FILES if nested else _FILES) if not draft.memory.has(path)]
    for path in missing:
        draft.create(path, shipped.render(path.rpartition("/")[2], **values))
    for fact in stack:
        _record(draft, fact)
    if layout.VISION in missing:
        draft.named.add(vision_id)
        session_log.declare(draft, session_log.CREATED, [f"{vision_id} (tier: core)"])
        facts.create(draft, ids.numbered(draft.memory, VISION_THREAD), _VISION_REQUEST, None)
    session_log.finish(draft, "Enabled shared memory with `memtend init`.")


def project_name(root: str, address: str, declared: str) -> str:
    """The name that a manifest at the top declares, else the remote's, else the folder's."""
    return declared or (address or os.path.basename(root) or "project").rpartition("/")[2]


def _record(draft: Draft, fact: StackFact) -> None:
    """A fact about one folder is scoped to it, so that it stays out of the brief until that folder is worked on."""
    fields = {items.FIELD: footer.listed(check.item for check in fact.checks)}
    if fact.folder:
        fields |= reach.fields({reach.SCOPE: [f"{fact.folder}/**"]})
    fact_id = ids.numbered(draft.memory, f"{_slug(fact.folder)}-{_slug(fact.id)}".strip("-"))
    facts.create(draft, fact_id, quoting.item_text(draft.admit(fact.text)), facts.SECTIONS["stack"], fields)


def _template_values(draft: Draft, project: str, address: str, vision_id: str) -> dict[str, object]:
    fields = {"id": vision_id, "created": draft.today, "last_used": draft.today, "uses": "1", "tier": "core"}
    defaults = policy.SEEDED._asdict()
    return {
        "project": quoting.quoted_line(project),
        "address": draft.admit(address) if address else "",
        "today": draft.today,
        "footer": footer.render(fields | {"origin": session_log.begin(draft)}),
        "settings": [(key, str(value).lower(), policy.MEANINGS[key]) for key, value in defaults.items()],
    }


def _slug(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:60].strip("-")
