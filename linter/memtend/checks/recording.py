"""Turning a fact's text into checks. A claim is kept only if it holds now, and only if the code leaves no doubt."""

from collections.abc import Sequence
from functools import cached_property

from memtend.checks import claims, uncited, versions
from memtend.checks.claims import Mention, Statement
from memtend.checks.code import Code, is_secondary, is_source
from memtend.checks.drift import HOLDS, verdict
from memtend.checks.evidence import borne_out, described, is_denied, is_storable, members, name_terms, quoted
from memtend.checks.items import DEFINES, EXISTS, HAS, PINS, SETS, USES, Check
from memtend.core import layout
from memtend.core.text import pattern
from memtend.store import git

MOST_CHECKS = 10
_MOST_TASK_FILES = 20
_FILE_NAME = pattern(r"\.(?:py|[jt]sx?|go|rs|rb|md|sh|json|ya?ml|toml|xml|properties|java|kt|cs|php|cpp|[ch])$")


def checks_for(texts: Sequence[str], code: Code) -> list[list[Check]]:
    """The checks of each text. The tree is searched once for all of them."""
    recorder = _Recorder(code)
    read = [claims.statements(text) for text in texts]
    waiting = [recorder.at_cited_files(statements) for statements in read]
    code.search([mention.name for fact in waiting for mention, _ in fact.unplaced])
    return [recorder.completed(fact) for fact in waiting]


class _Fact:
    """The work on one text: its checks so far, and the names that no cited file explains."""

    def __init__(self) -> None:
        self.paths: list[str] = []
        self.checks: list[Check] = []
        # Each with its version, and the files that its sentence cites.
        self.dependencies: list[tuple[str, str, list[str]]] = []
        self.libraries: list[str] = []
        self.unplaced: list[tuple[Mention, Statement]] = []


class _Recorder:
    def __init__(self, code: Code) -> None:
        self._code = code

    def at_cited_files(self, statements: list[Statement]) -> _Fact:
        fact = _Fact()
        cited = [self._resolved(statement.paths) for statement in statements]
        # A sentence such as "See `net.py`." says where the names of the other sentences are.
        shared = [path for each, paths in zip(statements, cited, strict=True) if not _names(each) for path in paths]
        for statement, paths in zip(statements, cited, strict=True):
            fact.paths += paths
            files = [path for path in dict.fromkeys(paths + shared) if self._is_code(path)]
            self._place(fact, statement, files)
            fact.checks += [check for name, task in statement.tasks for check in self._task(name, task)]
            fact.dependencies += [(name, version, paths) for name, version in claims.dependencies(statement)]
            fact.libraries += claims.libraries(statement)
        return fact

    def completed(self, fact: _Fact) -> list[Check]:
        self._place_uncited(fact)
        self._add_dependencies(fact)
        checks = _covering(list(filter(is_storable, fact.checks)), fact.paths)
        kept = [check for check in checks if is_storable(check) and verdict(check, self._code) == HOLDS]
        order = (SETS, PINS, HAS, DEFINES, EXISTS, USES)
        return sorted(kept, key=lambda check: (order.index(check.kind), check.may_move))[:MOST_CHECKS]

    def _place_uncited(self, fact: _Fact) -> None:
        # Names that are plainly code come first, since their files are where the plain words are looked for.
        for mention, statement in sorted(fact.unplaced, key=lambda each: not each[0].is_shaped):
            if not any(check.name == mention.name for check in fact.checks):
                context = [check.path for check in fact.checks]
                found = uncited.find(self._code, mention, statement, context, fact.paths)
                fact.checks += found + self._of_members(found, statement)

    def _add_dependencies(self, fact: _Fact) -> None:
        for name, version, cited in fact.dependencies:
            fact.checks = _with_pin(fact.checks, self._pin(name, version, cited))
        for name in fact.libraries:
            if not any(name.lower() in check.name.lower() for check in fact.checks):
                fact.checks += self._library(name)

    def _place(self, fact: _Fact, statement: Statement, files: list[str]) -> None:
        found = []
        for mention in _names(statement, capitalised=True):
            checks = [
                check for path in files if (check := borne_out(self._code, mention, path, statement, is_cited=True))
            ]
            if checks:
                found.append(min(checks, key=lambda check: (SETS, DEFINES, USES).index(check.kind)))
            elif _could_be_anywhere(mention) and not is_denied(self._code, mention, files):
                fact.unplaced.append((mention, statement))
        found += self._of_members(found, statement)
        if not any(check.kind == SETS for check in found):
            found += [check for path in files for check in quoted(self._code, statement, path)]
            found += [check for path in files for check in described(self._code, statement, path)]
            fact.unplaced += [] if files else [(phrase, statement) for phrase in statement.phrases]
        fact.checks += found

    def _of_members(self, found: list[Check], statement: Statement) -> list[Check]:
        """Only for the parts that the sentence does not name outright."""
        named = {mention.name for mention in statement.mentions if mention.is_marked or mention.is_distinct}
        parts = [part for owner in found if owner.kind == DEFINES for part in members(self._code, statement, owner)]
        return [part for part in parts if part.name.rpartition(".")[2] not in named]

    @cached_property
    def _by_file_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in git.with_folders(self._code.paths):
            found.setdefault(path.rpartition("/")[2], []).append(path)
        return found

    def _resolved(self, citations: list[str]) -> list[str]:
        """A citation is a whole path, or the end of just one. The memory's own files come and go."""
        found = []
        for citation in (each.rstrip("/") for each in citations):
            same_name = self._by_file_name.get(citation.rpartition("/")[2], [])
            paths = [citation] if citation in same_name else [p for p in same_name if p.endswith(f"/{citation}")]
            if len(paths) == 1 and not layout.in_memory(f"{paths[0]}/") and self._code.exists(paths[0]):
                found.append(paths[0])
        return found

    def _is_code(self, path: str) -> bool:
        return is_source(path) and bool(self._code.text(path))

    def _task(self, file_name: str, name: str) -> list[Check]:
        """In the file at the root, or else in the only one that has it."""
        paths = filter(self._is_code, sorted(self._by_file_name.get(file_name, []), key=len)[:_MOST_TASK_FILES])
        found = [path for path in paths if self._code.symbols(path).defines(name)]
        return [Check(path, DEFINES, name) for path in found if path == file_name or len(found) == 1]

    def _library(self, name: str) -> list[Check]:
        for path in self._code.manifests:
            if not is_secondary(path) and (given := versions.given(self._code.text(path) or "", name)):
                return [Check(path, USES, given[0][0], may_move=True)]
        return []

    def _pin(self, name: str, version: str, cited: list[str]) -> Check | None:
        for path in list(filter(versions.is_manifest, cited)) or self._code.manifests:
            for spelled, own in versions.given(self._code.text(path) or "", name):
                if versions.covers(version, own) and (path in cited or not is_secondary(path)):
                    return Check(path, PINS, spelled, version, may_move=path not in cited)
        return None


def _covering(checks: list[Check], paths: list[str]) -> list[Check]:
    """Each claim once. The check of a member covers its class, and that of a name its file."""
    covered = git.with_folders([check.path for check in checks if not check.may_move])
    owners = {(check.path, check.name.rpartition(".")[0]) for check in checks}
    kept = [check for check in checks if check.kind != DEFINES or (check.path, check.name) not in owners]
    return list(dict.fromkeys(kept + [Check(path) for path in paths if path not in covered]))


def _with_pin(checks: list[Check], pin: Check | None) -> list[Check]:
    """A pin says more than that the manifest has the name, and no more than a value that it sets."""
    same = [
        check for check in checks if pin and check.path == pin.path and name_terms(pin.name) <= name_terms(check.name)
    ]
    if not pin or any(check.kind == SETS and (check in same or check.value == pin.value) for check in checks):
        return checks
    return [*(check for check in checks if check not in same), pin]


def _names(statement: Statement, capitalised: bool = False) -> list[Mention]:
    """The mentions that are not paths. A capitalised word that opens the sentence is just a word."""
    opening = statement.pieces[0].text if statement.pieces else ""
    found = []
    for each in statement.mentions:
        is_word = not (each.is_marked or each.is_distinct)
        is_wanted = capitalised and (each.name != opening or each.name.isupper()) if is_word else True
        if is_wanted and not _FILE_NAME().search(each.name):
            found.append(each)
    return found


def _could_be_anywhere(mention: Mention) -> bool:
    is_constant = mention.name.isupper() and len(mention.name) > 3 and bool(mention.near)
    return len(mention.name) > 2 and (mention.is_marked or mention.is_distinct or is_constant)
