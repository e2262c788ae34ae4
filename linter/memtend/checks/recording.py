"""Turning a fact's text into checks. A claim is kept only if it holds now, and only if the code leaves no doubt."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from memtend.checks import claims, config_files, items, secrecy, values, versions
from memtend.checks.claims import Mention, Statement
from memtend.checks.code import Code, is_secondary, is_source
from memtend.checks.drift import HOLDS, MOST_HOLDERS, verdict
from memtend.checks.items import DEFINES, EXISTS, PINS, SETS, USES, Check
from memtend.checks.sentences import WORD
from memtend.checks.stated_values import states
from memtend.checks.symbols import Config, Program
from memtend.core import layout
from memtend.core.statements import terms
from memtend.store import git

MOST_CHECKS = 10
LONGEST_VALUE = 80
# A name that more files than this define is not one thing.
_MOST_HOMES = 3
_MOST_LEXED = 8
# Branches, commands and settings of other tools, which some function may also be called.
_COMMONPLACE = re.compile(
    r"main|master|develop|dev|prod|production|staging|release|test|tests|build|lint|run|init|setup|install|start"
    r"|default|true|false|none|null|error|string|name|type|path|file|data|value|list|set|get|status|version|id",
    re.IGNORECASE,
)
_FILE_NAME = re.compile(r"\.(?:py|[jt]sx?|go|rs|rb|md|sh|json|ya?ml|toml|xml|properties|java|kt|cs|php|cpp|[ch])$")
# Words of a name that prose leaves out: DEFAULT_TIMEOUT_MS is "the timeout".
_UNSPOKEN = terms("default ms millis seconds secs minutes hours days bytes mb kb count num k")


def checks_for(texts: Sequence[str], code: Code) -> list[list[Check]]:
    """The checks of each text. The tree is searched once for all of them."""
    recorder = _Recorder(code)
    read = [claims.statements(text) for text in texts]
    waiting = [recorder.at_cited_files(statements) for statements in read]
    code.search([mention.name for fact in waiting for mention, _ in fact.unplaced])
    return [recorder.completed(fact) for fact in waiting]


def is_storable(check: Check) -> bool:
    """Whether it reads back from a footer as it is, and gives nothing away."""
    is_plain = check.item.isprintable() and len(check.value) <= LONGEST_VALUE and items.parse(check.item) == check
    return is_plain and not secrecy.holds_secret(check)


class _Fact:
    """The work on one text: its checks so far, and the names that no cited file explains."""

    def __init__(self) -> None:
        self.paths: list[str] = []
        self.checks: list[Check] = []
        # Each with its version, and the files that its sentence cites.
        self.dependencies: list[tuple[str, str, list[str]]] = []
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
        return fact

    def completed(self, fact: _Fact) -> list[Check]:
        # Names that are plainly code come first, since their files are where the plain words are looked for.
        for mention, statement in sorted(fact.unplaced, key=lambda each: not each[0].is_shaped):
            if not any(check.name == mention.name for check in fact.checks):
                fact.checks += self._anywhere(mention, statement, fact) or self._as_method(mention, statement, fact)
        for name, version, cited in fact.dependencies:
            fact.checks = _with_pin(fact.checks, self._pin(name, version, cited))
        covered = git.with_folders([check.path for check in fact.checks if not check.may_move])
        # The check of a member covers its class.
        owners = {(check.path, check.name.rpartition(".")[0]) for check in fact.checks}
        checks = [check for check in fact.checks if check.kind != DEFINES or (check.path, check.name) not in owners]
        checks += [Check(path) for path in fact.paths if path not in covered]
        kept = [check for check in dict.fromkeys(checks) if is_storable(check) and verdict(check, self._code) == HOLDS]
        order = (SETS, PINS, DEFINES, EXISTS, USES)
        return sorted(kept, key=lambda check: (order.index(check.kind), check.may_move))[:MOST_CHECKS]

    def _place(self, fact: _Fact, statement: Statement, files: list[str]) -> None:
        found = []
        for mention in _names(statement, capitalised=True):
            checks = [check for path in files if (check := self._claim(mention, path, statement, is_cited=True))]
            if checks:
                found.append(min(checks, key=lambda check: (SETS, DEFINES, USES).index(check.kind)))
            elif _could_be_anywhere(mention) and not self._is_denied(mention, files):
                fact.unplaced.append((mention, statement))
        if not any(check.kind == SETS for check in found):
            found += [check for path in files for check in self._described(statement, path)]
            fact.unplaced += [] if files else [(phrase, statement) for phrase in statement.phrases]
        fact.checks += found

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

    def _task(self, path: str, name: str) -> list[Check]:
        return [Check(path, DEFINES, name)] if self._is_code(path) and self._code.symbols(path).defines(name) else []

    def _pin(self, name: str, version: str, cited: list[str]) -> Check | None:
        for path in list(filter(versions.is_manifest, cited)) or self._code.manifests:
            for spelled, own in versions.given(self._code.text(path) or "", name):
                if versions.covers(version, own) and (path in cited or not is_secondary(path)):
                    return Check(path, PINS, spelled, version, may_move=path not in cited)
        return None

    def _as_method(self, mention: Mention, statement: Statement, fact: _Fact) -> list[Check]:
        """In `client.sendAll()` the first part may be any variable."""
        receiver, _, name = mention.name.rpartition(".")
        method = Mention(name, mention.is_marked)
        if not (mention.is_call and receiver[:1].islower() and method.is_shaped):
            return []
        return [check for check in self._anywhere(method, statement, fact) if check.kind == DEFINES]

    def _is_denied(self, mention: Mention, files: list[str]) -> bool:
        """Whether the text gives the name one value and these files another, so that it speaks of something else."""
        for path in files if mention.linked else []:
            found = self._code.symbols(path).values(mention.name)
            if found and not any(states(mention.near, value) for value in found):
                return True
        return False

    def _claim(self, mention: Mention, path: str, statement: Statement, is_cited: bool = False) -> Check | None:
        """The most that one file bears out."""
        symbols, name = self._code.symbols(path), mention.name
        for value in symbols.values(name) if mention.near else []:
            if states(mention.near, value) and _is_constant(value, mention, symbols):
                check = Check(path, SETS, _key(symbols, name, value, statement), value)
                return check if is_storable(check) else Check(path, DEFINES if symbols.defines(name) else USES, name)
        if self._is_denied(mention, [path]) or (mention.linked and not (mention.is_marked or mention.is_shaped)):
            return None
        if symbols.defines(name):
            is_code = mention.is_marked or mention.is_distinct or symbols.declares(name)
            return Check(path, DEFINES, name) if is_code else None
        is_code = mention.is_marked and (is_cited or mention.is_shaped) and not _COMMONPLACE.fullmatch(name)
        return Check(path, USES, name) if (is_code or "_" in name) and symbols.uses(name) else None

    def _described(self, statement: Statement, path: str) -> Iterator[Check]:
        """Values that a sentence gives in plain words, for names in a file that it cites."""
        pieces = [piece for piece in statement.pieces if piece.text not in statement.paths]
        if not any(map(claims.is_literal, pieces)):
            return
        symbols = self._code.symbols(path)
        spoken = terms(re.sub(r"\b(max|min)imum\b", r"\1", " ".join(piece.text for piece in pieces)))
        # "Since version 2.1" is history, where "the version is 2.1" is not.
        spoken -= set() if any(phrase.name == "version" for phrase in statement.phrases) else terms("version")
        for name in symbols.names():
            wanted = _terms(name) - _UNSPOKEN
            if len(name) > 2 and wanted and wanted <= spoken:
                stated = [value for value in symbols.values(name) if _has_digit(value) and states(pieces, value)]
                yield from (Check(path, SETS, _key(symbols, name, value, statement), value) for value in stated[:1])

    def _anywhere(self, mention: Mention, statement: Statement, fact: _Fact) -> list[Check]:
        """For a name with no path: the files that best fit the text, unless too many do."""
        context = [check.path for check in fact.checks]
        paths = [path for path in self._code.holders(mention.name) if _may_hold(mention, path, context)]
        folders = tuple(f"{path}/" for path in fact.paths)
        paths = [path for path in paths if path.startswith(folders)] or paths
        found = self._claims(mention, statement, paths, context)
        if not found or (all(check.kind != SETS for check in found) and self._is_denied(mention, paths[:_MOST_HOMES])):
            return []
        spoken = terms(" ".join(piece.text for piece in statement.pieces))

        def fit(check: Check) -> tuple[int, bool, bool, int]:
            rank = (USES, DEFINES, SETS).index(check.kind)
            return rank, not is_secondary(check.path), check.path in context, len(_terms(check.path) & spoken)

        best = max(map(fit, found))
        homes = [check._replace(may_move=True) for check in dict.fromkeys(found) if fit(check) == best]
        if len(homes) > 1 and homes[0].kind != USES and not (mention.is_distinct and len(homes) <= _MOST_HOMES):
            return []
        return homes[:1]

    def _likely(self, mention: Mention, paths: list[str], context: list[str]) -> list[str]:
        """A common name is pinned down only by the fact's other names, by a file of its own, or by its value."""
        paths = sorted(paths, key=lambda path: path not in context)
        likely = list(islice(self._code.definers(mention.name, paths), MOST_HOLDERS))
        if len(likely) <= _MOST_LEXED:
            return likely
        best = [path for path in likely if path in context or f"/{mention.name}." in f"/{path}"]
        best += [path for path in likely if mention.linked and mention.linked.text in (self._code.text(path) or "")]
        return list(dict.fromkeys(best + likely if mention.is_distinct else best))[:_MOST_LEXED]

    def _claims(self, mention: Mention, statement: Statement, paths: list[str], context: list[str]) -> list[Check]:
        """Files that only use the name count if none defines it."""
        likely = self._likely(mention, paths, context)
        found = [check for path in likely if (check := self._claim(mention, path, statement))]
        if mention.is_shaped and all(check.kind == USES for check in found):
            users = islice(filter(self._code.is_written, paths), _MOST_HOMES)
            found += [check for path in users if (check := self._claim(mention, path, statement))]
        return [check for check in found if self._is_telling(mention, check, check.path in context)]

    def _is_telling(self, mention: Mention, check: Check, is_in_context: bool) -> bool:
        """Whether a match in a file that the text does not cite is more than chance."""
        symbols = self._code.symbols(check.path)
        is_phrase = not mention.is_marked and not any(mention.name in piece.text for piece in mention.near)
        if check.kind == SETS:
            is_notable = mention.is_distinct or mention.name.isupper() or is_in_context
            return is_notable or (symbols.defines(mention.name) and not is_secondary(check.path))
        if is_phrase and mention.linked:
            return False
        if check.kind == USES or "." in mention.name or "_" in mention.name:
            return True
        if mention.is_shaped and (mention.is_marked or mention.is_call or mention.name[0].islower()):
            return True
        # In prose, a word in capitals is an acronym.
        is_notable = mention.is_marked if mention.name.isupper() else symbols.declares(mention.name)
        is_rare = mention.is_marked and len(self._code.holders(mention.name)) == 1
        return is_notable and not _COMMONPLACE.fullmatch(mention.name) and (is_rare or not is_secondary(check.path))


def _is_constant(value: str, mention: Mention, symbols: Program | Config) -> bool:
    """`cause = error` passes a variable on, and a sentence with both words gives it no value."""
    is_variable = isinstance(symbols, Program) and re.fullmatch(r"[a-z]+", value) and not values.literals(value)
    return not is_variable or any(piece.text == value and piece.kind != WORD for piece in mention.near)


def _with_pin(checks: list[Check], pin: Check | None) -> list[Check]:
    """A pin says more than that the manifest has the name, and no more than a value that it sets."""
    same = [check for check in checks if pin and check.path == pin.path and _terms(pin.name) <= _terms(check.name)]
    if not pin or any(check.kind == SETS for check in same):
        return checks
    return [*(check for check in checks if check not in same), pin]


def _names(statement: Statement, capitalised: bool = False) -> list[Mention]:
    """The mentions that are not paths. A capitalised word that opens the sentence is just a word."""
    opening = statement.pieces[0].text if statement.pieces else ""
    found = []
    for each in statement.mentions:
        is_word = not (each.is_marked or each.is_distinct)
        is_wanted = capitalised and (each.name != opening or each.name.isupper()) if is_word else True
        if is_wanted and not _FILE_NAME.search(each.name):
            found.append(each)
    return found


def _could_be_anywhere(mention: Mention) -> bool:
    is_constant = mention.name.isupper() and len(mention.name) > 3 and bool(mention.near)
    return len(mention.name) > 2 and (mention.is_marked or mention.is_distinct or is_constant)


def _may_hold(mention: Mention, path: str, context: list[str]) -> bool:
    """One plain word of prose is looked for only among the keys of config files."""
    is_plain = mention.name.islower() and mention.name.isalpha() and not (mention.is_marked or mention.is_call)
    return not is_plain or path in context or bool(config_files.format_of(path))


def _key(symbols: Program | Config, name: str, value: str, statement: Statement) -> str:
    """A key that a config file has several times is given in full, so that one does not stand in for another."""
    if not isinstance(symbols, Config) or len(matching := symbols.matching(name)) < 2:
        return name
    spoken = terms(" ".join(piece.text for piece in statement.pieces))
    keys = [key for key, own in matching if values.canonical(own) == values.canonical(value)]
    fits = [len(_terms(key) & spoken) for key in keys]
    best = keys[fits.index(max(fits))]
    return best if fits.count(max(fits)) == 1 and " " not in best else name


def _terms(name: str) -> set[str]:
    return terms(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))
