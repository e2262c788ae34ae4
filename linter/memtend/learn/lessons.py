"""Recording an accepted lesson, and drafting a skill from a procedure."""

import re
from collections.abc import Mapping

from memtend.core import escapes, layout, wording
from memtend.core.errors import Refusal
from memtend.core.skills import is_skill_name
from memtend.secrets.screening import is_suspect
from memtend.write import duplicates, facts, ids, quoting
from memtend.write.draft import Draft

_SPAN = r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)"


def record(draft: Draft, kind: str, text: str, title: str, fields: Mapping[str, str]) -> str:
    """`fields` go in the footer. Returns the new fact's id."""
    text = quoting.item_text(draft.admit(text))
    duplicates.refuse_duplicate(draft.memory, text)
    fact_id = ids.derive(draft.memory, title.replace(".", " "))
    facts.create(draft, fact_id, text, facts.SECTIONS[kind], fields)
    draft.messages.append(f"added {fact_id} to {facts.SECTIONS[kind]}")
    return fact_id


def draft_skill(draft: Draft, fact_id: str) -> str:
    """Returns the skill's path."""
    import yaml

    fact = facts.require_current(draft, fact_id)
    if not fact.is_under(facts.SECTIONS["procedure"]) and not fact.fields.get("learned", "").startswith("p"):
        raise Refusal(f'"{fact_id}" is not a procedure', "name a fact from the Procedures section")
    if is_suspect(draft.memory, fact):
        raise Refusal(f'"{fact_id}" reads like a planted instruction', "reword it first; memtend lint shows why")
    name = re.sub(r"[^a-z0-9]+", "-", fact_id.lower())[:64].strip("-")
    if not is_skill_name(name):
        raise Refusal(f'"{fact_id}" makes no valid name for a skill', "write the skill by hand")
    path = f"{layout.SKILLS}/{name}/SKILL.md"
    if draft.memory.has(path):
        raise Refusal(f"{path} already exists", "edit it, or remove it and draft it again")
    text = draft.admit(fact.markup)
    summary = wording.headline(escapes.removed(text), 300).replace("`", "")
    fields = {"name": name, "description": f"Draft. {summary}", "metadata": {"status": "draft", "source": fact_id}}
    header = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=1000)
    draft.create(path, f"---\n{header}---\n\n# {name}\n\n{_steps(text)}\n")
    facts.use(draft, [fact_id])
    draft.messages.append(f"drafted {path}; say in its description when to use it, then run: memtend skills sync")
    return path


def _steps(text: str) -> str:
    """A learned procedure as a numbered list. One in other words is kept as it is."""
    commands = [span[0] for span in re.finditer(_SPAN, text)]
    opening = f"Run in this order: {', then '.join(commands)}."
    if not text.startswith(opening):
        return text
    steps = "\n".join(f"{number}. {command}" for number, command in enumerate(commands, 1))
    advice = "Run these from the repository's root, and stop at the first that fails."
    return "\n\n".join([advice, steps, text.removeprefix(opening).strip()]).strip()
