"""The first contents of a memory."""

import re
from collections.abc import Callable, Sequence

from memtend.core import footer, layout, policy
from memtend.core.text import shorten
from memtend.write import facts, ids, quoting, session_log
from memtend.write.draft import Draft

VISION_THREAD = "confirm-vision"

_FILES = (layout.CONTINUITY, layout.INSTRUCTIONS, layout.VISION, layout.POLICY, layout.INDEX, "memory/smoke-test.md")
_ASK = (
    "A person should write the vision in `memory/vision.md`, which is only a draft."
    " Then close this thread, and open a blueprint thread for each gap between today and the vision."
)


def seed(
    draft: Draft, render: Callable[..., str], project: str, address: str, stack: Sequence[tuple[str, str]]
) -> None:
    """`render` fills in the template of a file's name. `stack` holds a language and a sentence for each manifest."""
    project = shorten(draft.admit(project), 80)
    vision_id = f"vision-{_slug(project) or 'project'}"
    fields = {"id": vision_id, "created": draft.today, "last_used": draft.today, "uses": "1", "tier": "core"}
    values = {
        "project": quoting.quoted_line(project),
        "address": address and draft.admit(address),
        "today": draft.today,
        "footer": footer.render(fields | {"origin": session_log.begin(draft)}),
        "settings": [
            (key, str(value).lower(), policy.MEANINGS[key]) for key, value in policy.Policy()._asdict().items()
        ],
    }
    missing = [path for path in _FILES if not draft.memory.has(path)]
    for path in missing:
        draft.create(path, render(path.rpartition("/")[2], **values))
    for language, sentence in stack:
        fact_id = ids.numbered(draft.memory, f"{_slug(language.replace('.NET', 'dotnet').replace('.', ''))}-stack")
        facts.create(draft, fact_id, quoting.item_text(draft.admit(sentence)), facts.SECTIONS["stack"])
    if layout.VISION in missing:
        draft.named.add(vision_id)
        session_log.declare(draft, session_log.CREATED, [f"{vision_id} (tier: core)"])
        facts.create(draft, ids.numbered(draft.memory, VISION_THREAD), _ASK, None)
    session_log.finish(draft, "Enabled shared memory with `memtend init`.")


def _slug(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:60].strip("-")
