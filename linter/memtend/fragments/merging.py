"""Applying one change to a fact that may have moved on since the branch saw it.

Changes that do not clash give the same result in any order. Of two that clash, neither is dropped.
"""

from collections.abc import Mapping
from itertools import pairwise

from memtend.core import footer, state, threads, wording
from memtend.core.facts import Fact
from memtend.core.outline import THREAD_MARKER
from memtend.core.text import one_line
from memtend.fragments.format import StateChange, Version, parse_block

# A review counts these again, so a branch has nothing to say about them.
_COUNTED = ("uses", "last_used", "landed", "last_landed")


class Clash(Exception):
    """Both sides changed one thing, each in its own way."""


def says_the_same(first: Fact, second: Fact) -> bool:
    return first.checkbox == second.checkbox and wording.same(first.text, second.text)


def decided_fields(fact: Fact) -> dict[str, str]:
    """The fields that someone set, rather than a review."""
    fields = {key: value for key, value in fact.fields.items() if key not in _COUNTED}
    if fact.tier not in footer.DECIDED_TIERS:
        fields.pop("tier", None)
    return fields


def is_unchanged(was: Version, now: Version) -> bool:
    is_in_place = was.is_archived == now.is_archived and (now.is_archived or was.section == now.section)
    return is_in_place and says_the_same(was.fact, now.fact) and decided_fields(was.fact) == decided_fields(now.fact)


def merged(was: Version | None, now: Version, current: Version, keep_wording: bool = False) -> Version:
    """`current`, with what happened between `was` and `now`. Raises `Clash`."""
    old = was.fact if was else None
    fields = _field_changes(old, now.fact, current.fact)
    if {now.fact.tier, current.fact.tier} == {"core", "superseded"} and old and old.tier not in footer.DECIDED_TIERS:
        # The supersession holds, as its successor is in force. Naming itself marks the fact for lint.
        rivals = footer.items(current.fact.fields, "clashes-with")
        fields["clashes-with"] = footer.joined(sorted({*rivals, current.fact.id}))
    worded = current.fact if keep_wording else _wording(old, now.fact, current.fact)
    result = current._replace(fact=with_footer(worded, current.fact, fields))
    if was:
        result = _moved_likewise(result, was, now)
    # Whichever came first, the archiving or the pin: what is core, or a rule, stays live.
    never_fades = result.fact.tier == "core" or (result.fact.is_rule and result.fact.tier != "superseded")
    return result._replace(is_archived=False) if never_fades else result


def _moved_likewise(version: Version, was: Version, now: Version) -> Version:
    """With any move between `was` and `now`: to another section, into the archive, or out of it."""
    if now.section and was.section != now.section and not now.is_archived:
        version = version._replace(section=now.section)
    if was.is_archived != now.is_archived:
        version = version._replace(is_archived=now.is_archived)
    return version


def with_footer(worded: Fact, footed: Fact, changes: Mapping[str, str | None]) -> Fact:
    """The words of one fact above the footer of another, in which these fields are set."""
    if worded is footed and not changes:
        return worded
    closed = footed.footer if footer.is_closed(footed.footer) else footer.render(footed.fields)
    text = worded.file.source.text
    return parse_block(text[: worded.footer_start] + footer.updated(closed, changes) + text[worded.footer_end :])


def merged_state(change: StateChange, current: str) -> str:
    """The later of two stamps. Any other value replaces what its branch saw, and stands beside the rest."""
    if current in ("", change.was):
        return change.now
    if change.key.startswith("last_"):
        return max(current, change.now, key=state.Stamp.parse)
    unseen = set(current.split(state.BESIDE)).difference(change.was.split(state.BESIDE))
    return state.BESIDE.join(sorted(unseen.union(change.now.split(state.BESIDE))))


def _field_changes(was: Fact | None, now: Fact, current: Fact) -> dict[str, str | None]:
    old, new, present = decided_fields(was) if was else {}, decided_fields(now), decided_fields(current)
    changes: dict[str, str | None] = {}
    for key in {**new, **old}:
        if new.get(key) in (old.get(key), present.get(key)):
            continue
        if present.get(key) == old.get(key):
            # A tier cannot be taken out. A fact that is no longer core gets the one that its branch counted.
            changes[key] = now.fields.get(key)
        elif (value := _both_changed(key, old, new, present)) != present.get(key):
            changes[key] = value
    return changes


def _both_changed(key: str, old: Mapping[str, str], new: Mapping[str, str], present: Mapping[str, str]) -> str | None:
    field = footer.row(key)
    if field.split:
        before, after = set(footer.items(old, key)), set(footer.items(new, key))
        items = set(footer.items(present, key)).difference(before - after).union(after - before)
        return footer.listed(sorted(items)) or None
    if key not in new or key not in present:
        return new.get(key) or present.get(key)
    if field.merge:
        return field.merge(present[key], new[key])
    raise Clash


def _wording(was: Fact | None, now: Fact, current: Fact) -> Fact:
    if says_the_same(now, current) or (was and says_the_same(was, now)):
        return current
    if was and says_the_same(was, current):
        return now
    if now.is_thread and current.is_thread:
        return _merged_thread(was, now, current)
    raise Clash


def _merged_thread(was: Fact | None, now: Fact, current: Fact) -> Fact:
    """A thread is an opening and a list of dated entries, and both sides' entries are kept."""
    opening, *entries = _paragraphs(current)
    new_opening, *new_entries = _paragraphs(now)
    old_opening, *old_entries = _paragraphs(was) if was else [""]
    if not (_same_opening(new_opening, opening) or _same_opening(new_opening, old_opening)):
        if not _same_opening(opening, old_opening):
            raise Clash
        opening = new_opening
    checkbox = now.checkbox if now.checkbox != (was.checkbox if was else "open") else current.checkbox
    if marker := THREAD_MARKER().search(opening):
        opening = opening[: marker.start(1)] + ("x" if checkbox == "closed" else " ") + opening[marker.end(1) :]
    body = "\n\n".join([opening, *_merged_entries(old_entries, new_entries, entries)])
    return parse_block(f"{body}\n\n  {current.file.source.text[current.footer_start :]}")


def _merged_entries(old: list[str], new: list[str], current: list[str]) -> list[str]:
    """An entry goes after those that its branch had seen, and among the others by date."""
    seen = set(map(one_line, old))
    removed = seen.difference(map(one_line, new))
    entries = [entry for entry in current if one_line(entry) not in removed]
    keys = list(map(one_line, entries))
    at = 0
    for entry in new:
        key = one_line(entry)
        if key in keys:
            at = max(at, keys.index(key) + 1)
        elif key not in seen:
            while at < len(keys) and _order(keys[at]) < _order(key):
                at += 1
            entries.insert(at, entry)
            keys.insert(at, key)
            at += 1
    return entries


def _order(entry: str) -> tuple[bool, str, str]:
    """The outcome comes last whatever its date, since the last entry tells the thread's state."""
    label, _, dated = entry.partition(" ")
    return label in (threads.CLOSED, threads.DROPPED), dated, label


def _paragraphs(thread: Fact) -> list[str]:
    text = thread.file.source.text[: thread.footer_start]
    starts = [0, *(entry.start() for entry in threads.ENTRY.finditer(text)), len(text)]
    return [text[start:end].rstrip() for start, end in pairwise(starts)]


def _same_opening(first: str, second: str) -> bool:
    return wording.same(wording.of_block(first), wording.of_block(second))
