"""The lint rule that holds a change to the memory's rules that bind, and tells when a change lifts one."""

from collections.abc import Iterator, Sequence

from memtend.checks import rule_changes
from memtend.checks.rules import EDIT, Breach, Rule, rules_of
from memtend.core import layout
from memtend.core.memory import Memory
from memtend.core.text import one_line, shorten
from memtend.lint.rule import ERROR, NOTE, WARNING, Change, Finding, Subject, rule
from memtend.secrets.screening import safe_string
from memtend.store import files
from memtend.store.git_tree import Changed


@rule("forbidden", ERROR, "A change breaks a rule that binds", "undo that change, or supersede the rule")
def forbidden(subject: Subject) -> Iterator[Finding]:
    change, memory = subject.change, subject.memory
    if not (change and change.read):
        return
    blobs = rule_changes.Blobs(change.read)
    old, new = _by_id(change.before), _in_force(memory, change)
    created = {file.path for file in change.files if file.is_new}
    for breach in _breaches(list(new.values()), change, blobs):
        is_excused = _comes_with_rule(breach, old.get(breach.rule.id), created) and breach.rule.id in memory.by_id
        yield _finding(breach, "forbids", WARNING if is_excused else ERROR)
    for each in _altered(old, new, change):
        yield from _lifted(each, new.get(each.id), memory, change, blobs)
    if subject.inherited.others:
        yield from _inherited(subject, change, blobs)
    for path in blobs.too_large:
        yield Finding(path, 1, "is too large to be searched for forbidden text", help="check it by hand", level=NOTE)


def _altered(old: dict[str, Rule], new: dict[str, Rule], change: Change) -> Iterator[Rule]:
    """The earlier rules that this change itself has edited or removed."""
    for each in old.values():
        if new.get(each.id) != each and not _was_changed_elsewhere(each.id, change):
            yield each


def _comes_with_rule(breach: Breach, earlier: Rule | None, created: set[str]) -> bool:
    """A rule often comes with the very files that it is to guard."""
    was_guarded = earlier is not None and breach.forbidden in earlier.edits
    return breach.kind == EDIT and breach.where in created and not was_guarded


def _inherited(subject: Subject, change: Change, blobs: rule_changes.Blobs) -> Iterator[Finding]:
    """The globs of a memory above this one start at its own root, so the paths are put as it sees them."""
    from memtend.sources.rules import inherited_rules  # most memories inherit nothing

    memory, others = subject.memory, subject.inherited.others
    by_base = inherited_rules(memory, others)
    for base, binding in by_base.items():
        prefix = "" if base == subject.root else f"{files.relative(subject.root, base)}/"
        sides = [side._replace(files=_under(prefix, side.files)) for side in change.incoming]
        for breach in _breaches(binding, change._replace(files=_under(prefix, change.files), incoming=sides), blobs):
            found = _finding(breach, f"of {breach.rule.source} forbids", ERROR)
            yield found._replace(path=found.path.removeprefix(prefix))
        blobs.too_large = {path.removeprefix(prefix) for path in blobs.too_large}
    in_force = {each.id for binding in by_base.values() for each in binding}
    for binding in inherited_rules(change.before, others).values():
        yield from (_no_longer_inherited(each, memory) for each in binding if each.id not in in_force)


def _no_longer_inherited(lifted: Rule, memory: Memory) -> Finding:
    """It is reported at the fact that overrides the rule."""
    heir_ids = memory.successors.get(lifted.id) or [lifted.id]
    heir = memory.by_id.get(heir_ids[0])
    path, line = (heir.path, heir.footer_line) if heir else (layout.CONTINUITY, 1)
    message = f'the rule "{lifted.id}" of {lifted.source} no longer binds here'
    return Finding(path, line, message, fact=lifted.id, help="have a person review that", level=NOTE)


def _under(prefix: str, changed: Sequence[Changed]) -> list[Changed]:
    return [each._replace(path=prefix + each.path) for each in changed]


def _by_id(memory: Memory) -> dict[str, Rule]:
    return {each.id: each for each in rules_of(memory)}


def _in_force(memory: Memory, change: Change) -> dict[str, Rule]:
    """A branch also answers to what its target has ruled since it forked, and not to what that has retired."""
    own = _by_id(memory)
    if not change.target:
        return own
    later = {key: each for key, each in _by_id(change.target).items() if key not in change.before.by_id}
    return {key: each for key, each in (later | own).items() if key not in change.target.successors}


def _was_changed_elsewhere(rule_id: str, change: Change) -> bool:
    """By the other side of a merge, or by the target of a range."""
    if change.target and rule_id in change.target.successors:
        return True
    return any(_by_id(side.base).get(rule_id) != _by_id(side.tip).get(rule_id) for side in change.incoming)


def _breaches(binding: Sequence[Rule], change: Change, blobs: rule_changes.Blobs) -> list[Breach]:
    """A merge answers only for what neither side had."""
    found = rule_changes.breaches(binding, change.files, blobs)
    for side in change.incoming if found else ():
        also = set(map(_place, rule_changes.breaches(binding, side.files, blobs)))
        found = [breach for breach in found if _place(breach) in also]
    return found


def _place(breach: Breach) -> tuple[str, str, str, int]:
    return breach.rule.id, breach.kind, breach.where, breach.line


def _lifted(
    old: Rule, new: Rule | None, memory: Memory, change: Change, blobs: rule_changes.Blobs
) -> Iterator[Finding]:
    """Supersession is the way to end a rule. One that is ended in any other way still binds this change."""
    fact = memory.by_id.get(old.id) or change.before.by_id[old.id]
    line = fact.footer_line if old.id in memory.by_id else 1
    if old.id in memory.successors:
        heirs = ", ".join(memory.successors[old.id]) or "nothing"
        message = f'the rule "{old.id}" no longer binds: it is superseded by {heirs}'
        yield Finding(fact.path, line, message, fact=old.id, help="have a person review that", level=NOTE)
        return
    if new is None:
        event = "was archived" if fact.is_archived else "was lifted" if old.id in memory.by_id else "was deleted"
    elif lost := rule_changes.given_up(old, new):
        event = f"no longer forbids {safe_string(' or '.join(lost))}"
    else:
        return
    cure = f"restore it; to end or loosen a rule, run: memtend supersede {old.id} 'WHAT HOLDS NOW'"
    yield Finding(fact.path, line, f'the rule "{old.id}" {event}', fact=old.id, help=cure, level=WARNING)
    reported = set(map(_place, _breaches([new], change, blobs))) if new else set()
    for breach in _breaches([old], change, blobs):
        if _place(breach) not in reported:
            yield _finding(breach, "was lifted in this very change, and forbade", ERROR)._replace(help=cure)


def _finding(breach: Breach, verb: str, level: str) -> Finding:
    """The line itself is not quoted: it may hold a secret."""
    broken = breach.rule
    message = f'the rule "{broken.id}" {verb} {safe_string(breach.deed)}'
    reason = shorten(one_line(safe_string(broken.text)), 300)
    cure = "" if breach.kind == EDIT else f"remove it, or waive this line with a comment on it: allow {broken.id}"
    return Finding(breach.where, breach.line, message, fact=broken.id, detail=reason, help=cure, level=level)
