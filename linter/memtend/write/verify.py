"""The proof, before anything is written, that a planned write loses and forges nothing."""

from collections import Counter
from collections.abc import Collection, Iterable

from memtend.core import layout, limits, wording
from memtend.core.errors import Refusal
from memtend.core.facts import Fact
from memtend.core.memory import Memory
from memtend.lint import engine
from memtend.lint.rule import ERROR, Finding, Subject
from memtend.secrets.screening import leaks
from memtend.write.draft import Draft

_UNTOUCHED = "nothing was written; memtend lint shows whether that file needs mending first"


def require_readable(memory: Memory) -> None:
    """An id or a use could be hiding in a file that cannot be read."""
    for fault in memory.faults:
        if layout.in_memory(fault.path):
            raise Refusal(f"{fault.path}:{fault.line}: file {fault.message}; nothing was written", fault.help)


def verify(draft: Draft, clean_of: Collection[str] = ()) -> None:
    """Refuse a draft that is unsafe. `clean_of` names rules whose errors block it even if they are not new."""
    before, after = draft.before, draft.memory
    for path, data in draft.changes.items():
        if data and len(data) > limits.FILE_BYTES:
            raise Refusal(f"{path} would pass the limit of {limits.FILE_BYTES >> 20} MiB", "split it first")
    errors = [found for found in engine.check(Subject(after), engine.ERROR_RULES) if found.level == ERROR]
    for found in errors:
        if found.rule in clean_of:
            raise Refusal(f"mend this first: {_describe(found)}", found.help)
    for found in engine.introduced_errors(errors, before):
        raise Refusal(f"this write would cause an error: {_describe(found)}", _UNTOUCHED)

    old, new = facts_in(before, draft.changes), facts_in(after, draft.changes)
    for fact in old:
        if fact.id not in after.by_id:
            raise Refusal(f'this write would lose "{fact.id}" ({fact.path}:{fact.line})', _UNTOUCHED)
    for fact in (*_unmatched(old, after), *_unmatched(new, before)):
        if fact.id not in draft.named:
            raise Refusal(f'this write would change "{fact.id}" ({fact.path}:{fact.line}), unasked', _UNTOUCHED)
    if kinds := _leaks(after, draft.changes) - _leaks(before, draft.changes):
        raise Refusal(f"this write would store a secret ({', '.join(kinds)})", "nothing was written; reword the text")


def facts_in(memory: Memory, paths: Collection[str]) -> list[Fact]:
    return [fact for fact in (*memory.live, *memory.archived, *memory.file(layout.VISION).facts) if fact.path in paths]


def _unmatched(facts: Iterable[Fact], other: Memory) -> list[Fact]:
    """Those with no occurrence of the same wording and checkbox in the other memory."""
    occurrences: dict[str, list[Fact]] = {}
    for each in facts_in(other, set(other.paths)):
        occurrences.setdefault(each.id, []).append(each)

    def agree(first: Fact, second: Fact) -> bool:
        return first.checkbox == second.checkbox and (
            first.block == second.block or wording.same(first.text, second.text)
        )

    return [fact for fact in facts if not any(agree(fact, each) for each in occurrences.get(fact.id, ()))]


def _leaks(memory: Memory, paths: Iterable[str]) -> Counter[str]:
    return Counter(leak.kind for path in paths if layout.in_memory(path) for leak in leaks(memory, path))


def _describe(found: Finding) -> str:
    return f"{found.path}:{found.line}: {found.message} [{found.rule}]"
