"""What `memtend learn` does: list the proposals, record or dismiss them, and draft skills from procedures."""

import re
import time
from collections.abc import Sequence

import yaml

from memtend.core import escapes, layout, wording
from memtend.core.errors import Refusal, UsageError, did_you_mean
from memtend.core.skills import is_skill_name
from memtend.learn import pending, spool
from memtend.learn.proposal import FIELD, Proposal
from memtend.learn.transcripts import read as read_transcript
from memtend.secrets.screening import is_suspect
from memtend.store import local_state
from memtend.write import duplicates, facts, ids, quoting
from memtend.write.draft import Draft
from memtend.write.writer import Receipt, Writer

_CODE_SPAN = r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)"


def proposals(root: str, transcripts: Sequence[str] = (), dry_run: bool = False) -> tuple[list[Proposal], list[str]]:
    """Mine the spool and these transcripts, which are not spooled. Returns the waiting proposals, and warnings."""
    found = [read_transcript(path, root) for path in transcripts]
    sessions = [(spool.session_name(each.session), each.records) for each in found]
    if dry_run:
        mined = pending.current(root)
        mined.mine(sessions)
    else:
        local_state.captures(root)
        mined = pending.update(root, time.time(), sessions)
    return pending.undecided(root, mined), [each.warning for each in found if each.warning]


def decide(
    writer: Writer, waiting: Sequence[Proposal], accept: Sequence[str], dismiss: Sequence[str], skills: Sequence[str]
) -> Receipt:
    """Either every verdict is carried out or none is. `skills` are ids of procedures, or keys that are accepted."""
    if both := set(accept) & set(dismiss):
        raise UsageError(f"{min(both)} is both accepted and dismissed", "choose one")
    accepted, dismissed = _named(waiting, accept), _named(waiting, dismiss)

    def plan(draft: Draft) -> None:
        fact_ids = {each.key: _record(draft, each) for each in accepted}
        draft.messages += [f"dismissed {each.key}" for each in dismissed]
        draft.result |= {
            "accepted": [{"key": key, "id": fact_id} for key, fact_id in fact_ids.items()],
            "dismissed": [each.key for each in dismissed],
            "skills": [_draft_skill(draft, fact_ids.get(name, name)) for name in dict.fromkeys(skills)],
        }

    receipt = writer.write(plan)
    if not writer.dry_run:
        with spool.lock(writer.root, "ledger"):
            pending.settle(writer.root, accepted, dismissed)
    return receipt


def _named(waiting: Sequence[Proposal], keys: Sequence[str]) -> list[Proposal]:
    by_key = {each.key: each for each in waiting}
    for key in keys:
        if key not in by_key:
            hint = did_you_mean(key, list(by_key)) or "memtend learn lists those that wait"
            raise UsageError(f'no waiting proposal has the key "{key}"', hint)
    return [by_key[key] for key in dict.fromkeys(keys)]


def _record(draft: Draft, proposal: Proposal) -> str:
    """Add a proposal to the memory, and return the new fact's id."""
    text = quoting.item_text(draft.admit(proposal.text))
    duplicates.refuse_duplicate(draft.memory, text)
    fact_id = ids.derive(draft.memory, proposal.title.replace(".", " "))
    section = facts.SECTIONS[proposal.kind]
    facts.create(draft, fact_id, text, section, {FIELD: proposal.key})
    draft.messages.append(f"added {fact_id} to {section}")
    return fact_id


def _draft_skill(draft: Draft, fact_id: str) -> str:
    """Draft a skill from a procedure, and return its path."""
    fact = facts.require_current(draft, fact_id)
    if not fact.is_under(facts.SECTIONS["procedure"]) and not fact.fields.get(FIELD, "").startswith("p"):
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
    commands = [span[0] for span in re.finditer(_CODE_SPAN, text)]
    opening = f"Run in this order: {', then '.join(commands)}."
    if not text.startswith(opening):
        return text
    steps = "\n".join(f"{number}. {command}" for number, command in enumerate(commands, 1))
    advice = "Run these from the repository's root, and stop at the first that fails."
    return "\n\n".join([advice, steps, text.removeprefix(opening).strip()]).strip()
