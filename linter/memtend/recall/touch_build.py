"""Building the tool hooks' index from a memory. All that goes into it is screened first.

RULES gives the rules, or None if one forbids a text that holds a secret: that is never saved.
INHERITED_RULES gives those of other memories, by the root at which their globs start.
OVERRIDDEN gives the ids that the indexes of the memories above have, and that a nearer memory speaks for.
NAME gives what this memory is called from elsewhere in its repository.
CARD + id gives a fact's `Card`. The other keys give rows of [order, id, lateness, detail]:

    CITED + path      facts that cite it
    DEFINED + path    facts whose checks place a name there; the detail is the name
    NAMED + name      facts that have it in code, and no check for it; the detail is its owner, as in `Owner.name`
    SCOPED + path     facts with a glob that can match only there or below; the detail is the glob
    PROGRAM + name    lessons about a command; the detail is the `Invocation`
"""

import re
import time
from collections.abc import Iterator
from typing import Any

from memtend.checks import items
from memtend.checks.rules import Rule, rule_of
from memtend.core import footer, globs, layout, statements, wording
from memtend.core.facts import Fact
from memtend.core.text import shorten
from memtend.recall import entries, headlines, touch_commands
from memtend.recall.fence import defused
from memtend.recall.touch_archive import ArchiveNotes
from memtend.recall.touch_index import (
    CARD,
    CITED,
    DEFINED,
    HAS_NAMES,
    INHERITED_RULES,
    IS_PARTIAL,
    LAST_STEP,
    NAME,
    NAMED,
    OVERRIDDEN,
    PROGRAM,
    RULES,
    SCOPED,
    Card,
)
from memtend.secrets.screening import REDACTED, WITHHELD, SafeFiles, safe_string
from memtend.sources.other import Item, Other
from memtend.sources.rules import inherited_rules
from memtend.sources.seen import Seen, overridden, seen
from memtend.store import nesting
from memtend.store.workspace import HookWorkspace, RecentWorkspace

_LESSON_SECTIONS = ("Failure Lessons", "Procedures")
_LONGEST_TEXT = 900
# A path in prose or inside a command: it has a slash or an extension, and is no part of a URL or of a glob.
_LOOSE_PATH = re.compile(r"(?<![\w./:@*~$-])(?:\./)?((?:[\w.@+-]++/)*+[\w.@+-]*+)(?![*{<])")
_EXTENSION = re.compile(r"\w\w\.[a-z]\w{0,9}$")
# `name`, `Owner.name` or `module::name`, perhaps called or given a value.
_NAME = re.compile(r"@?(?:\w+(?:\.|::|#))*?(?:(\w+)(?:\.|::|#))?([^\W\d]\w*)(?:\(.*\)| ?=.*)?")
_TWO_WORDS = re.compile(r"[^\W_]_[^\W_]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")

# A key, and what the fact's row ends with.
Link = tuple[str, list[Any]]


def build(root: str, in_steps: bool = True) -> dict[str, Any]:
    """With `in_steps`, it takes in no more of the archive than a hook has time for."""
    with (HookWorkspace if in_steps else RecentWorkspace)(root) as workspace:
        memory = seen(workspace)
        notes = ArchiveNotes(root, memory, in_steps)
        index = _index_of(memory, root, notes)
    is_catching_up = notes.is_catching_up or workspace.is_catching_up
    notes.save(with_live=is_catching_up)
    is_partial = is_catching_up or workspace.memory.lacks_archive
    return index | {IS_PARTIAL: is_partial, LAST_STEP: time.time() if is_catching_up else 0}


def unsaved_rules(root: str) -> list[Rule]:
    with HookWorkspace(root) as workspace:
        return list(_rules(SafeFiles(workspace.memory)).values())


def _index_of(memory: Seen, root: str, notes: ArchiveNotes) -> dict[str, Any]:
    screens = SafeFiles(memory)

    def describe(fact: Fact) -> tuple[list[Link], Card | None]:
        links = list(_links(screens, fact))
        return links, _card(screens, fact, memory.other_at(fact.path)) if links else None

    linked, cards = {}, {}
    for fact in _standing(memory, root):
        links, card = (describe(fact) if layout.is_seen(fact.path) else notes.get(fact, describe)) or ([], None)
        if card:
            linked[fact], cards[fact] = links, Card(*card)
    # Each sort keeps the order of the one before among equals: a fact about few things says more about each.
    facts = sorted(linked, key=lambda fact: fact.created, reverse=True)
    facts.sort(key=lambda fact: (layout.is_seen(fact.path), fact.tier != "core", len(linked[fact])))
    rules = _rules(SafeFiles(memory.own))
    holds_secret = any(_holds_secret(screens, fact) for fact in rules)
    index: dict[str, Any] = {
        RULES: None if holds_secret else list(rules.values()),
        INHERITED_RULES: inherited_rules(memory.own, memory.others),
        NAME: safe_string(nesting.name_of(root)),
        OVERRIDDEN: _overridden_above(memory, root),
    }
    for order, fact in enumerate(facts):
        card = index[CARD + cards[fact].id] = cards[fact]._replace(order=order)
        for key, more in linked[fact]:
            index.setdefault(key, []).append([order, card.id, card.lateness, *more])
    if any(key.startswith(NAMED) for key in index):
        index[HAS_NAMES] = True
    return index


def _standing(memory: Seen, root: str) -> Iterator[Fact]:
    """The facts whose paths start at this root. A memory above has an index of its own."""
    for fact in memory.by_id.values():
        other = memory.other_at(fact.path)
        is_standing = fact is not memory.vision and not fact.is_closed and fact.id not in memory.successors
        if is_standing and (other is None or other.base == root):
            yield fact


def _overridden_above(memory: Seen, root: str) -> list[str]:
    found = []
    for other, hidden in overridden(memory.own, memory.others):
        if other.base != root:
            found += [item.id for item in map(Item._make, other.items) if item.id in hidden]
    return found


def _rules(screens: SafeFiles) -> dict[Fact, Rule]:
    facts = (fact for fact in screens.memory.current if fact.is_rule)
    return {fact: rule_of(fact)._replace(id=screens.id(fact), text=screens[fact.path].wording(fact)) for fact in facts}


def _holds_secret(screens: SafeFiles, fact: Fact) -> bool:
    return screens[fact.path].redacted(fact.footer) != fact.footer


def _card(screens: SafeFiles, fact: Fact, other: Other | None) -> Card:
    screen = screens[fact.path]
    text = screen.wording(fact)
    marks = [fact.created] if footer.looks_like_date(fact.created) else []
    marks += ["open thread"] if fact.is_open else []
    marks += ["archived"] if fact.is_archived else []
    whole = entries.whole(text) if len(text) <= _LONGEST_TEXT else shorten(headlines.plain(text), _LONGEST_TEXT)
    return Card(
        id=screens.id(fact),
        order=0,  # until all are sorted
        text=defused(whole),
        headline=defused(entries.headline(text)),
        marks=marks,
        archived=fact.is_archived,
        withheld=text == WITHHELD,
        checks=_checks(screens, fact),
        kind=other.kind if other else "",
        source=other.name if other else None,
    )


def _links(screens: SafeFiles, fact: Fact) -> Iterator[Link]:
    text = screens[fact.path].clean(fact.text)
    checks = _checks(screens, fact)
    yield from _links_to_paths(screens, fact, text, checks)
    yield from _links_from_code_spans(fact, text, checks)


def _links_to_paths(screens: SafeFiles, fact: Fact, text: str, checks: list[items.Check]) -> Iterator[Link]:
    checked = [check.path for check in checks if check.kind == items.EXISTS]
    for path in dict.fromkeys([*wording.cited_paths(text), *_loose_paths(text), *checked]):
        yield CITED + path, []
    for check in checks:
        if check.name:
            yield DEFINED + check.path, [check.name]
    for glob in _field(screens, fact, "scope"):
        for each in globs.alternatives(glob):
            yield SCOPED + _fixed_start(each), [each]


def _links_from_code_spans(fact: Fact, text: str, checks: list[items.Check]) -> Iterator[Link]:
    """To the names that no check covers, and for a lesson to its commands."""
    code = list(dict.fromkeys(statements.code_in(text)))
    for owner, name in dict.fromkeys(_names(code)):
        if all(check.name.rpartition(".")[2] != name for check in checks):
            yield NAMED + name, [owner]
    if "learned" in fact.fields or any(map(fact.is_under, _LESSON_SECTIONS)):
        for invocation in touch_commands.recorded(code, fact.fields.get("learned", "")):
            yield PROGRAM + invocation.program, [invocation]


def _checks(screens: SafeFiles, fact: Fact) -> list[items.Check]:
    return [check for check in map(items.parse, _field(screens, fact, items.FIELD)) if check]


def _field(screens: SafeFiles, fact: Fact, key: str) -> list[str]:
    """Its items, less those that hold a secret."""
    cleaned = map(screens[fact.path].clean, footer.items(fact.fields, key))
    return [item for item in cleaned if REDACTED not in item]


def _loose_paths(text: str) -> Iterator[str]:
    for word in text.split():
        if "/" in word or "." in word[:-1]:
            for found in _LOOSE_PATH.findall(word):
                path = found.rstrip(".")
                if "/" in path or _EXTENSION.search(path):
                    yield path.rstrip("/")


def _names(code: list[str]) -> Iterator[tuple[str, str]]:
    """Each after its owner, which must be defined in the same file or be a part of its path.

    A single word, such as `run`, is defined all over. It counts with an owner, or as a type in a file of its name.
    """
    for span in code:
        if len(span) <= 200 and (found := _NAME.fullmatch(span)):
            owner, name = found[1] or "", found[2]
            if _TWO_WORDS.search(owner):
                yield "", owner
            elif _TWO_WORDS.search(name) or owner.istitle():
                yield owner, name
            elif name.istitle():
                yield owner or name.lower(), name


def _fixed_start(glob: str) -> str:
    """The names that every path that it matches begins with."""
    if "/" not in glob.rstrip("/"):
        return ""
    fixed = []
    for name in glob.split("/"):
        if any(mark in name for mark in "*?["):
            break
        if name not in ("", "."):
            fixed.append(name)
    return "/".join(fixed)
