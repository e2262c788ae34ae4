"""Changing a fact under its own id: its wording, scope and rules, and whether it is core."""

import re

from memtend.core import footer, statements
from memtend.core.errors import Refusal, UsageError
from memtend.core.facts import Fact
from memtend.core.outline import MARKER
from memtend.core.text import Splice
from memtend.write import archive, checks, duplicates, edits, facts, quoting, reach, session_log
from memtend.write.draft import Draft
from memtend.write.reach import NOTHING, Reach


def edit(draft: Draft, fact_id: str, text: str | None = None, given: Reach = NOTHING) -> None:
    """Each field that is given takes the place of what the fact had there."""
    if text is None and not given:
        raise UsageError("there is nothing to change", "give new TEXT, --scope, a --forbid option or --clear")
    old = _require_fact(draft, fact_id)
    values = reach.fields(given)
    fields = {key: values.get(key) for key in given if values.get(key) != old.fields.get(key)}
    markup = old.markup if text is None else _new_markup(draft, old, text)
    if markup == old.markup and not fields:
        _leave(draft, f"{fact_id} already says that")
        return
    _begin(draft, fact_id, "Edited")
    edits.set_fields(draft, [(draft.memory.by_id[fact_id], fields)])
    if markup != old.markup:
        reword(draft, fact_id, markup)
        checks.record_new(draft, fact_id)
        draft.warnings += duplicates.wording_warnings(markup, is_thread=False)
    if fields:
        _tell_of_dropped(draft, old)
        facts.tell_reach(draft, fact_id)


def pin(draft: Draft, fact_id: str) -> None:
    fact = _require_fact(draft, fact_id)
    if fact.is_core and not fact.is_archived:
        _leave(draft, f"{fact_id} is already core")
        return
    _begin(draft, fact_id, "Pinned")
    edits.set_fields(draft, [(draft.memory.by_id[fact_id], {"tier": "core"})])
    draft.messages.append(f"{fact_id} is core now, and never decays")


def unpin(draft: Draft, fact_id: str) -> None:
    """An invariant is core by where it stands, so it moves to another section."""
    fact = _require_fact(draft, fact_id)
    if not fact.is_core:
        _leave(draft, f"{fact_id} is not core")
        return
    _begin(draft, fact_id, "Unpinned")
    edits.set_fields(draft, [(draft.memory.by_id[fact_id], {"tier": "active"})])
    if fact.is_invariant:
        section = archive.home_section(draft.memory, fact)
        move(draft, fact_id, section)
        draft.messages.append(f"moved {fact_id} from the invariants to {section}")
    edits.refresh(draft, [fact_id])
    if fact.is_rule:
        draft.messages.append(
            f"it is still a rule, which never decays; to lift it: memtend edit {fact_id} --clear rules"
        )


def reword(draft: Draft, fact_id: str, markup: str) -> None:
    """Put quoted text in place of a fact's own. Its bullet, its footer and the facts nested in it stay."""
    fact = draft.memory.by_id[fact_id]
    source = fact.file.source.text
    first_line = fact.block.partition("\n")[0]
    marker = MARKER.match(first_line, len(first_line) - len(first_line.lstrip(" \t>")))
    if not marker:
        raise Refusal(f'{fact.path}:{fact.line}: "{fact_id}" has no bullet', "mend that first; see: memtend lint")
    bullet = first_line[: marker.end()]
    indent = re.sub(r"[^>\t]", " ", bullet)
    is_spaced = "\n\n" in markup or source.endswith(f"\n\n{indent}", 0, fact.footer_start)
    first, *rest = [*markup.split("\n"), *([""] if is_spaced else []), fact.footer]
    own = "\n".join([bullet + first, *((indent + line).rstrip() for line in rest)])
    nested = "".join(source[start:end] for start, end in fact.holes)
    draft.named.add(fact_id)
    draft.splice(fact.path, [Splice(*fact.span, f"{own}\n{nested}")])


def move(draft: Draft, fact_id: str, section: str) -> None:
    fact = draft.memory.by_id[fact_id]
    edits.remove(draft, [fact])
    edits.place(draft, section, edits.portable(fact), fact_id)


def _require_fact(draft: Draft, fact_id: str) -> Fact:
    fact = facts.require_current(draft, fact_id)
    if fact.is_thread:
        raise UsageError(f'"{fact_id}" is a thread', f"add to it with: memtend thread update {fact_id} TEXT")
    draft.result["id"] = fact_id
    return fact


def _new_markup(draft: Draft, old: Fact, text: str) -> str:
    text = draft.admit(text)
    if text == old.text:
        return old.markup
    markup = quoting.item_text(text)
    if statements.essence(text) != statements.essence(old.text):
        duplicates.refuse_duplicate(draft.memory, markup)
    return markup


def _begin(draft: Draft, fact_id: str, verb: str) -> None:
    """Whoever mends a fact has used it, so an archived one comes back."""
    facts.use(draft, [fact_id])
    session_log.narrate(draft, f"{verb} `{fact_id}`.")
    draft.messages.append(f"{verb.lower()} {fact_id}")


def _leave(draft: Draft, reason: str) -> None:
    draft.messages.append(f"nothing to do: {reason}")


def _tell_of_dropped(draft: Draft, old: Fact) -> None:
    kept = draft.memory.by_id[old.id].fields
    dropped = {
        key: footer.listed(each for each in footer.items(old.fields, key) if each not in footer.items(kept, key))
        for key in reach.KEYS
    }
    if options := reach.described(dropped):
        draft.messages.append(f"dropped {options}")
