"""Which facts no longer hold. Hooks call this, so a file that has not changed is neither read nor lexed."""

import time
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from memtend.checks import items
from memtend.checks.items import DEFINES, EXISTS, SETS, USES, Check
from memtend.core.facts import Fact
from memtend.store.cache import Cache, fingerprint
from memtend.store.workspace import Workspace

if TYPE_CHECKING:
    from memtend.checks.code import Code

# What is there in place of what a check says. A verdict is one of these, or HOLDS; OTHER_VALUE is followed by it.
HOLDS, NO_FILE, NO_NAME, ONLY_COMMENT, ONLY_USED, OTHER_VALUE = "", "file", "name", "comment", "used", "="
# How long a caller that must answer at once spends on files that are not cached. The next call goes on from there.
PATIENCE_SECONDS = 1.0
# A name that is in more files than this is looked for only in the likeliest.
MOST_HOLDERS = 40

_NOTE = "drift"
_REMAINS = {ONLY_COMMENT: "; only a comment names it", ONLY_USED: ", though it still mentions it"}


class Failure(NamedTuple):
    check: Check
    verdict: str

    @property
    def value(self) -> str:
        """What the name is set to now, if that is what is wrong."""
        return self.verdict.partition(OTHER_VALUE)[2]

    @property
    def message(self) -> str:
        path, kind, name, value, _ = self.check
        if self.verdict == NO_FILE:
            return f"{path}, which {'used' if kind == USES else 'held'} {name}, is gone" if name else f"{path} is gone"
        if self.value:
            return f"{name} in {path} is now {self.value}, not {value}"
        return f"{path} no longer {kind} {name}{_REMAINS.get(self.verdict, '')}"


def drifted(
    workspace: Workspace, paths: Collection[str] | None = None, seconds: float | None = PATIENCE_SECONDS
) -> dict[str, list[Failure]]:
    """The current facts that the work tree makes false, by id. With `paths`, only checks on those files are run.

    Files that cannot be lexed within `seconds` are taken to hold for now. None waits for all of them.
    """
    facts = checked(workspace.memory.current)
    if not facts:
        return {}
    from memtend.checks.code import DiskCode  # most memories that a hook opens need none of it

    return failures(facts, DiskCode(workspace.root), workspace.cache, paths, seconds)


def checked(facts: Iterable[Fact]) -> list[Fact]:
    return [fact for fact in facts if items.FIELD in fact.fields]


def failures(
    facts: Iterable[Fact],
    code: "Code",
    cache: Cache | None = None,
    paths: Collection[str] | None = None,
    seconds: float | None = None,
) -> dict[str, list[Failure]]:
    """`drifted` for any facts and any tree."""
    checks = {fact.id: items.checks_of(fact) for fact in facts}
    wanted = [check for own in checks.values() for check in own]
    if paths is not None:
        wanted = _touching(wanted, paths)
    judge = _Judge(code, cache.notes.get(_NOTE, {}) if cache else {}, seconds)
    verdicts = judge.verdicts(wanted)
    if cache:
        cache.notes[_NOTE] = judge.notes({check.path for own in checks.values() for check in own})
    found = {}
    for fact_id, own in checks.items():
        if failed := [Failure(check, verdicts[check]) for check in own if verdicts.get(check)]:
            found[fact_id] = failed
    return found


def verdict(check: Check, code: "Code") -> str:
    """How a check fares in its own file. What cannot be read raises no alarm."""
    text = code.text(check.path) if check.name else None
    if text is None:
        return HOLDS if code.exists(check.path) else NO_FILE
    from memtend.checks.symbols import word  # not needed while the answers are cached

    symbols = code.symbols(check.path)
    if check.kind == SETS and (found := symbols.values(check.name)):
        return _value_verdict(check, found)
    if check.kind == DEFINES and symbols.defines(check.name):
        return HOLDS
    if symbols.uses(check.name):
        return HOLDS if check.kind == USES else ONLY_USED
    return ONLY_COMMENT if word(check.name).search(text) else NO_NAME


def other_homes(check: Check, code: "Code") -> Iterable[str]:
    """The other files in which a check holds. A test's copy of a name does not stand in for the real one."""
    from memtend.checks.code import is_secondary

    for path in code.holders(check.name)[:MOST_HOLDERS]:
        is_candidate = path != check.path and (is_secondary(check.path) or not is_secondary(path))
        if is_candidate and code.text(path) and verdict(check._replace(path=path), code) == HOLDS:
            yield path


def _value_verdict(check: Check, found: list[str]) -> str:
    from memtend.checks import secrecy, values

    if values.canonical(check.value) in map(values.canonical, found):
        return HOLDS
    return OTHER_VALUE + secrecy.shown(check.name, found[0])


def _touching(checks: list[Check], paths: Collection[str]) -> list[Check]:
    """The checks on these files, or on a folder above one of them."""
    from memtend.store.git import with_folders

    touched = with_folders(list(paths))
    return [check for check in checks if check.path in touched]


class _Judge:
    """Gives verdicts, and remembers them for each file as [stamp, digest of its text, verdicts by check].

    A check is known by its fingerprint, since one that was typed by hand may hold a secret.
    """

    def __init__(self, code: "Code", notes: dict[str, Any], seconds: float | None) -> None:
        self._code = code
        self._old = notes
        self._new: dict[str, Any] = {}
        self._deadline = None if seconds is None else time.monotonic() + seconds

    def notes(self, paths: set[str]) -> dict[str, Any]:
        return {path: note for path, note in (self._old | self._new).items() if path in paths}

    def verdicts(self, checks: list[Check]) -> dict[Check, str]:
        found = {check: self._at_home(check) for check in checks}
        # Another value in its own file is drift, whatever other files say.
        lost = [check for check, said in found.items() if check.may_move and said and not said.startswith(OTHER_VALUE)]
        unknown = [check for check in lost if self._last_search(check)[:1] != [self._code.whole_stamp or None]]
        if unknown and not self._is_late():
            self._code.search([check.name for check in unknown])
        for check in lost:
            if self._has_moved(check, must_search=check in unknown):
                found[check] = HOLDS
        return found

    def _at_home(self, check: Check) -> str:
        if check.kind == EXISTS:
            return verdict(check, self._code)
        known, key = self._known(check.path), fingerprint(check.item)
        if key not in known:
            if self._is_late() and check.name.rpartition(".")[2] in (self._code.text(check.path) or ""):
                return HOLDS
            known[key] = verdict(check, self._code)
        return str(known[key])

    def _last_search(self, check: Check) -> list[Any]:
        """The stamp of the whole tree when it was last searched for this check, and whether it was found."""
        return list(self._known(check.path).get(f"~{fingerprint(check.item)}", []))

    def _has_moved(self, check: Check, must_search: bool) -> bool:
        if must_search:
            if self._is_late():
                return self._last_search(check)[1:] != [False]
            answer = [self._code.whole_stamp, any(other_homes(check, self._code))]
            self._known(check.path)[f"~{fingerprint(check.item)}"] = answer
        return bool(self._last_search(check)[1])

    def _known(self, path: str) -> dict[str, Any]:
        if path not in self._new:
            stamp = self._code.stamp(path)
            old_stamp, digest, known = self._old.get(path, ("", "", {}))
            if not stamp or stamp != old_stamp:
                text = self._code.text(path)
                now = str(self._code.exists(path)) if text is None else fingerprint(text)
                digest, known = now, known if now == digest else {}
            self._new[path] = [stamp, digest, dict(known)]
        verdicts: dict[str, Any] = self._new[path][2]
        return verdicts

    def _is_late(self) -> bool:
        return self._deadline is not None and time.monotonic() > self._deadline
