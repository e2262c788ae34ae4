"""Turning a planned write into a fragment, so that a branch only adds files and any forge can merge it."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from itertools import chain

from memtend.core import layout, state
from memtend.core.errors import Refusal
from memtend.core.memory import Memory
from memtend.fragments import format, merging, overlay, pages
from memtend.fragments.format import Change, FactChange, PageChange, StateChange, Version
from memtend.secrets.screening import leaks
from memtend.write import quoting, verify
from memtend.write.draft import Draft
from memtend.write.session_log import unique_name


def as_fragment(draft: Draft, may_have_landed: Callable[[str], bool] = lambda _: True) -> dict[str, bytes | None]:
    """The files to write in place of the draft's: one fragment for what branches share, and the others as they are."""
    before = draft.before
    if not before.has(layout.CONTINUITY):
        return dict(draft.changes)  # there is nothing to lay a fragment over
    of_pages = _page_changes(draft, may_have_landed)
    files = {path: data for path, data in draft.changes.items() if not (_is_folded_into(path) or path in of_pages)}
    changes = [*_fact_changes(draft), *_state_changes(before, draft.memory), *chain(*of_pages.values())]
    if changes:
        path = _new_path(draft)
        files[path] = format.render(quoting.quoted_line(draft.agent), changes).encode()
        _prove(draft, before.changed({path: files[path]}), path)
    warn_of_shared(draft, [path for path in files if path in layout.SINGLE_FILES], may_have_landed)
    return files


def warn_of_shared(draft: Draft, paths: Iterable[str], may_have_landed: Callable[[str], bool]) -> None:
    """Say which of these files a branch is about to change, though other branches may have them too."""
    changed = [path for path in paths if draft.before.has(path)]
    if changed and draft.before.is_off_default and (shared := ", ".join(filter(may_have_landed, changed))):
        draft.warnings.append(f"no fragment can hold this change to {shared}, so it may conflict on a forge")


def _is_folded_into(path: str) -> bool:
    return layout.holds_facts(path) or path == layout.INDEX


def _page_changes(draft: Draft, may_have_landed: Callable[[str], bool]) -> dict[str, list[PageChange]]:
    """By path. On the branch that starts a memory the pages are written in place, since agents read them as files."""
    before = draft.before
    paths = [path for path in draft.changes if format.is_import_page(path)]
    if not (paths and before.is_off_default and may_have_landed(layout.CONTINUITY)):
        paths = [path for path in paths if path in before.laid.files]
    return {
        path: list(pages.changes(path, before.source(path).text, draft.memory.source(path).text))
        for path in paths
        if path != layout.INSTRUCTIONS or before.has(path)
    }


def _fact_changes(draft: Draft) -> Iterator[Change]:
    """New facts first, as a reader would want them."""
    before, after = draft.before, draft.memory
    touched = {fact.id for fact in verify.facts_in(after, draft.changes) if fact.path != layout.VISION}
    for fact in sorted(map(after.by_id.__getitem__, sorted(touched)), key=lambda fact: fact.id in before.by_id):
        old = before.by_id.get(fact.id)
        if old is None:
            yield FactChange(None, Version.of(fact))
        elif (old.path, old.section, old.block) != (fact.path, fact.section, fact.block):
            was, now = Version.of(old), Version.of(fact)
            if not merging.is_unchanged(was, now):
                yield FactChange(was, now)


def _state_changes(before: Memory, after: Memory) -> Iterator[Change]:
    for entry in after.state:
        old = before.state_entry(entry.key)
        if entry == after.state_entry(entry.key) and (old is None or old.value != entry.value):
            was = state.as_stored(before.continuity, old) if old else ""
            yield StateChange(entry.key, was, state.as_stored(after.continuity, entry))


def _new_path(draft: Draft) -> str:
    """Fragments apply in the order of their names, so it follows all that are here, whatever the clock says."""
    moment = draft.now.replace(tzinfo=None)
    for path in reversed(draft.before.laid.fragments):
        try:
            moment = max(moment, datetime.strptime(layout.stem(path)[:17], "%Y-%m-%d-%H%M%S") + timedelta(seconds=1))
        except (ValueError, OverflowError):
            continue  # named by hand
        break
    return f"{layout.FRAGMENTS}{unique_name(moment)}.md"


def _prove(draft: Draft, with_fragment: Memory, path: str) -> None:
    """Refuse a fragment that would not give what was planned, or that would copy a secret."""
    if leaks(with_fragment, path):
        raise Refusal("a fragment would copy a secret that this fact holds", "take it out first: memtend redact")
    laid = overlay.lay(with_fragment, [path])
    result = with_fragment.with_fragments(laid)
    for page in laid.files.keys() & filter(format.is_import_page, draft.changes):
        if not set(draft.memory.source(page).text.split("\n")) <= set(result.source(page).text.split("\n")):
            raise Refusal(f"the change to {page} cannot be written as a fragment", "make it on the default branch")
    for fact in verify.facts_in(draft.memory, draft.changes):
        got = result.by_id.get(fact.id)
        is_planned = fact is draft.memory.by_id[fact.id] and fact.path != layout.VISION
        if laid.faults or (is_planned and not (got and (got.block == fact.block or merging.says_the_same(got, fact)))):
            cure = "nothing was written; memtend lint shows whether it needs mending first"
            raise Refusal(f'the change to "{fact.id}" cannot be written as a fragment', cure)
