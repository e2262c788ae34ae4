"""Which facts no longer hold. Hooks call this, so a file that has not changed is neither read nor lexed."""

import time
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from memtend.checks import items
from memtend.checks.code import Code, DiskCode, is_secondary
from memtend.checks.items import DEFINES, EXISTS, HAS, PINS, SETS, USES, Check
from memtend.checks.verdict_cache import VerdictCache
from memtend.core.facts import Fact
from memtend.store import git
from memtend.store.cache import fingerprint

if TYPE_CHECKING:
    from memtend.store.workspace import Workspace

# A verdict is one of these. OTHER_VALUE is followed by the value.
HOLDS, NO_FILE, NO_NAME, ONLY_COMMENT, ONLY_USED, OTHER_VALUE = "", "file", "name", "comment", "used", "="
# How long a caller that must answer at once spends on files that are not cached. The next call goes on from there.
PATIENCE_SECONDS = 1.0
# A name that is in more files than this is looked for only in the likeliest.
MOST_HOLDERS = 40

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
            return f"{path}, which had {name}, is gone" if name else f"{path} is gone"
        if self.value or kind == HAS:
            from memtend.checks import secrecy  # a check that was typed by hand may hold a secret

            old = secrecy.shown(name, value)
            return f"{name} in {path} is now {self.value}, not {old}" if name else f"{path} has lost the line: {old}"
        return f"{path} no longer {kind} {name}{_REMAINS.get(self.verdict, '')}"


def drifted(
    workspace: "Workspace", paths: Collection[str] | None = None, seconds: float | None = PATIENCE_SECONDS
) -> dict[str, list[Failure]]:
    """The current facts that the work tree makes false, by id. With `paths`, only checks on those files are run.

    Files that cannot be lexed within `seconds` are taken to hold for now. None waits for all of them.
    """
    return failures(workspace.memory.current, DiskCode(workspace.root), paths, workspace.cache is not None, seconds)


def failures(
    facts: Iterable[Fact],
    code: Code,
    paths: Collection[str] | None = None,
    cache: bool = True,
    seconds: float | None = None,
) -> dict[str, list[Failure]]:
    """`drifted` for any facts and any tree."""
    checks = {fact: items.checks_of(fact) for fact in facts if items.FIELD in fact.fields}
    wanted = _checks_at(paths, [check for own in checks.values() for check in own])
    failed = {failure.check: failure for failure in failing(wanted, code, cache, seconds)}
    found = {}
    for fact, own in checks.items():
        false = [failed[each] for each in own if each in failed and not _has_only_moved(fact, failed[each], code)]
        if false:
            found[fact.id] = false
    return found


def failing(checks: Collection[Check], code: Code, cache: bool = True, seconds: float | None = None) -> list[Failure]:
    if not checks:
        return []
    remembered = VerdictCache(code, cache)
    verdicts = _Judge(code, remembered, seconds).verdicts(checks)
    remembered.save()
    return [Failure(check, said) for check, said in verdicts.items() if said]


def verdict(check: Check, code: Code) -> str:
    """How a check fares in its own file. What cannot be read raises no alarm."""
    text = code.text(check.path) if check.kind != EXISTS else None
    if text is None:
        return HOLDS if code.exists(check.path) else NO_FILE
    if check.kind == HAS:
        return HOLDS if check.value in map(items.bare_line, text.split("\n")) else NO_NAME
    return _version_verdict(check, text) if check.kind == PINS else _name_verdict(check, code, text)


def _name_verdict(check: Check, code: Code, text: str) -> str:
    from memtend.checks import config_files  # not needed while the answers are cached
    from memtend.checks.symbols import Program, word

    symbols = code.symbols(check.path)
    if check.kind == SETS and (found := symbols.values(check.name)):
        is_unknown = isinstance(symbols, Program) and symbols.is_set_elsewhere(check.name, check.value)
        return HOLDS if is_unknown else _value_verdict(check, found)
    if check.kind == DEFINES and symbols.defines(check.name):
        return HOLDS
    if isinstance(symbols, Program) and config_files.format_of(check.path):  # it does not parse, as in mid-edit
        return HOLDS if symbols.uses(check.name.rpartition(".")[2]) else NO_NAME
    if symbols.uses(check.name):
        return HOLDS if check.kind == USES else ONLY_USED
    return ONLY_COMMENT if word(check.name).search(text) else NO_NAME


def other_homes(check: Check, code: Code) -> Iterator[str]:
    """The other files in which a check holds. A test's copy of a name does not stand in for the real one."""
    paths = code.manifests if check.kind == PINS else code.holders(check.name)
    paths = [path for path in paths if path != check.path and (is_secondary(check.path) or not is_secondary(path))]
    likely = code.definers(check.name, paths) if check.kind in (DEFINES, SETS) else filter(code.is_written, paths)
    for path in islice(likely, MOST_HOLDERS):
        if verdict(check._replace(path=path), code) == HOLDS:
            yield path


def _checks_at(paths: Collection[str] | None, checks: list[Check]) -> list[Check]:
    """Those of these paths, or of folders that hold them. None stands for every path."""
    if paths is None or not checks:
        return checks
    touched = git.with_folders(list(paths))
    return [check for check in checks if check.path in touched]


def _has_only_moved(fact: Fact, failure: Failure, code: Code) -> bool:
    """A fact that says `net.py` is still true when src/net.py has become lib/net.py."""
    path = failure.check.path
    folder, _, file_name = path.rpartition("/")
    if failure.verdict != NO_FILE or not folder or file_name not in fact.text or f"/{file_name}" in fact.text:
        return False
    namesakes = (other for other in code.paths if f"/{other}".endswith(f"/{file_name}"))
    return any(verdict(failure.check._replace(path=other), code) == HOLDS for other in namesakes)


def _value_verdict(check: Check, found: list[str]) -> str:
    from memtend.checks import secrecy, values  # not needed while the answers are cached

    if any(values.same(check.value, value) for value in found):
        return HOLDS
    return OTHER_VALUE + secrecy.shown(check.name, found[0])


def _version_verdict(check: Check, text: str) -> str:
    """A dependency whose version is now given by a variable or a catalogue may well have kept it."""
    from memtend.checks import versions  # not needed while the answers are cached

    found = [version for _, version in versions.given(text, check.name)]
    if not found:
        return HOLDS if versions.is_named(text, check.name) else NO_NAME
    return HOLDS if any(versions.covers(check.value, version) for version in found) else OTHER_VALUE + found[0]


class _Judge:
    """The cache knows a check by its fingerprint, since one that was typed by hand may hold a secret."""

    def __init__(self, code: Code, cache: VerdictCache, seconds: float | None) -> None:
        self._code = code
        self._cache = cache
        self._deadline = None if seconds is None else time.monotonic() + seconds

    def verdicts(self, checks: Iterable[Check]) -> dict[Check, str]:
        found = {check: self._at_home(check) for check in checks}
        # Another value in its own file is drift, whatever other files say.
        lost = [check for check, said in found.items() if check.may_move and said and not said.startswith(OTHER_VALUE)]
        self._search([check for check in lost if not self._is_searched(check)])
        for check in lost:
            _, is_elsewhere = self._last_search(check)
            if is_elsewhere:
                found[check] = HOLDS
        return found

    def _at_home(self, check: Check) -> str:
        if check.kind == EXISTS:
            return verdict(check, self._code)
        known, key = self._cache.answers(check.path), fingerprint(check.item)
        if key not in known:
            if self._is_late() and check.name.rpartition(".")[2] in (self._code.text(check.path) or ""):
                return HOLDS
            known[key] = verdict(check, self._code)
        return str(known[key])

    def _last_search(self, check: Check) -> tuple[str, bool]:
        """The stamp of the whole tree when it was last searched for this check, and whether it was found."""
        stamp, is_elsewhere = self._cache.answers(check.path).get(f"~{fingerprint(check.item)}", ("", True))
        return stamp, is_elsewhere

    def _is_searched(self, check: Check) -> bool:
        stamp, _ = self._last_search(check)
        return bool(stamp) and stamp == self._code.whole_stamp

    def _search(self, checks: list[Check]) -> None:
        if not checks or self._is_late():
            return
        stamp = self._code.whole_stamp
        self._code.search([check.name for check in checks])
        for check in checks:
            is_elsewhere = any(other_homes(check, self._code))
            self._cache.answers(check.path)[f"~{fingerprint(check.item)}"] = [stamp, is_elsewhere]
            if self._is_late():
                break

    def _is_late(self) -> bool:
        return self._deadline is not None and time.monotonic() > self._deadline
