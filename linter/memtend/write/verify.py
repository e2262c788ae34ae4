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
    """Refuse a memory with a file that cannot be read, since an id or a use could be in it."""
    for fault in memory.faults:
        if layout.in_memory(fault.path):
            raise Refusal(f"{fault.path}:{fault.line}: file {fault.message}; nothing was written", fault.help)


def verify(draft: Draft, clean_of: Collection[str] = ()) -> None:
    """Refuse a draft that is unsafe. `clean_of` names rules whose errors block it even if they are not new."""
    _refuse_oversized_files(draft)
    _refuse_lint_errors(draft, clean_of)
    _refuse_lost_or_changed_facts(draft)
    _refuse_new_secrets(draft)


def verify_merge(draft: Draft) -> None:
    """Warn of each fact that the merge should have kept and has not. A person may have taken it out on purpose."""
    for fact_id, path in draft.expected.items():
        if fact_id not in draft.memory.by_id:
            draft.warnings.append(
                f'"{fact_id}" is missing from {path} as it was settled; to start again: memtend resolve --force'
            )


def facts_in(memory: Memory, paths: Collection[str]) -> list[Fact]:
    return [fact for fact in (*memory.live, *memory.archived, *memory.file(layout.VISION).facts) if fact.path in paths]


def _refuse_oversized_files(draft: Draft) -> None:
    for path, data in draft.changes.items():
        if data and len(data) > limits.FILE_BYTES:
            raise Refusal(f"{path} would pass the limit of {limits.FILE_BYTES >> 20} MiB", "split it first")


def _refuse_lint_errors(draft: Draft, clean_of: Collection[str]) -> None:
    errors = [found for found in engine.check(Subject(draft.memory), engine.ERROR_RULES) if found.level == ERROR]
    for found in errors:
        if found.rule in clean_of:
            raise Refusal(f"mend this first: {_describe(found)}", found.help)
    for found in engine.introduced_errors(errors, draft.before):
        raise Refusal(f"this write would cause an error: {_describe(found)}", _UNTOUCHED)


def _describe(found: Finding) -> str:
    return f"{found.path}:{found.line}: {found.message} [{found.rule}]"


def _refuse_lost_or_changed_facts(draft: Draft) -> None:
    before, after = draft.before, draft.memory
    old, new = facts_in(before, draft.changes), facts_in(after, draft.changes)
    for fact in old:
        if fact.id not in after.by_id:
            raise Refusal(f'this write would lose "{fact.id}" ({fact.path}:{fact.line})', _UNTOUCHED)
    for fact in (*_unmatched(old, after), *_unmatched(new, before)):
        if fact.id not in draft.named:
            raise Refusal(f'this write would change "{fact.id}" ({fact.path}:{fact.line}), unasked', _UNTOUCHED)


def _unmatched(facts: Iterable[Fact], other: Memory) -> list[Fact]:
    """Those with no occurrence of the same wording and checkbox in the other memory."""
    occurrences: dict[str, list[Fact]] = {}
    for each in facts_in(other, set(other.paths)):
        occurrences.setdefault(each.id, []).append(each)
    return [fact for fact in facts if not any(_say_the_same(fact, each) for each in occurrences.get(fact.id, ()))]


def _say_the_same(first: Fact, second: Fact) -> bool:
    if first.checkbox != second.checkbox:
        return False
    return first.block == second.block or wording.same(first.text, second.text)


def _refuse_new_secrets(draft: Draft) -> None:
    kinds = _secret_kinds(draft.memory, draft.changes) - _secret_kinds(draft.before, draft.changes)
    if kinds:
        raise Refusal(f"this write would store a secret ({', '.join(kinds)})", "nothing was written; reword the text")


def _secret_kinds(memory: Memory, paths: Iterable[str]) -> Counter[str]:
    kinds: Counter[str] = Counter()
    for path in paths:
        if layout.in_memory(path):
            kinds.update(leak.kind for leak in leaks(memory, path))
    return kinds
