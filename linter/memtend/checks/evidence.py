"""What one file bears out of what a sentence says."""

import re
from collections.abc import Iterator

from memtend.checks import claims, config_files, items, secrecy, values
from memtend.checks.claims import Mention, Statement
from memtend.checks.code import Code
from memtend.checks.items import DEFINES, HAS, SETS, USES, Check
from memtend.checks.sentences import CODE, QUOTED, WORD, Piece
from memtend.checks.stated_values import states
from memtend.checks.symbols import Config, Program
from memtend.core.statements import terms
from memtend.core.text import pattern

LONGEST_VALUE = 80
# Branches, commands and settings of other tools, which some function may also be called.
COMMONPLACE = pattern(
    r"main|master|develop|dev|prod|production|staging|release|test|tests|build|lint|run|init|setup|install|start"
    r"|default|true|false|none|null|error|string|name|type|path|file|data|value|list|set|get|status|version|id",
    re.IGNORECASE,
)
# Words of a name that prose leaves out: DEFAULT_TIMEOUT_MS is "the timeout".
_UNSPOKEN = terms("default ms millis seconds secs minutes hours days bytes mb kb count num k")


def is_storable(check: Check) -> bool:
    """Whether it reads back from a footer as it is, and gives nothing away."""
    is_plain = check.item.isprintable() and len(check.value) <= LONGEST_VALUE and items.parse(check.item) == check
    return is_plain and not secrecy.holds_secret(check)


def borne_out(code: Code, mention: Mention, path: str, statement: Statement, is_cited: bool = False) -> Check | None:
    """The most that one file bears out."""
    symbols, name = code.symbols(path), mention.name
    # "Stripe's PAGE_SIZE" is not ours, unless the file has to do with Stripe.
    if not is_cited and mention.possessor and mention.possessor.lower() not in f"{path} {code.text(path)}".lower():
        return None
    for value in symbols.values(name) if mention.near else []:
        if states(mention.near, value) and _is_constant(value, mention, symbols):
            check = Check(path, SETS, _key(symbols, name, value, statement), value)
            return check if is_storable(check) else Check(path, DEFINES if symbols.defines(name) else USES, name)
    return None if is_denied(code, mention, [path]) else _named(symbols, mention, path, is_cited)


def _named(symbols: Program | Config, mention: Mention, path: str, is_cited: bool) -> Check | None:
    """That a file has the name, if the text plainly means a name by it."""
    name = mention.name
    if mention.linked and not (mention.is_marked or mention.is_shaped):
        return None
    if symbols.defines(name):
        is_code = mention.is_marked or mention.is_distinct or symbols.declares(name)
        return Check(path, DEFINES, name) if is_code else None
    is_code = mention.is_marked and (is_cited or mention.is_shaped) and not COMMONPLACE().fullmatch(name)
    return Check(path, USES, name) if (is_code or "_" in name) and symbols.uses(name) else None


def is_denied(code: Code, mention: Mention, files: list[str]) -> bool:
    """Whether the text gives the name one value and these files another, so that it speaks of something else."""
    for path in files if mention.linked else []:
        found = code.symbols(path).values(mention.name)
        if found and not any(states(mention.near, value) for value in found):
            return True
    return False


def described(code: Code, statement: Statement, path: str) -> Iterator[Check]:
    """Values that a sentence gives in plain words, for names in a file that it cites."""
    pieces = [piece for piece in statement.pieces if piece.text not in statement.paths]
    if not any(map(claims.is_literal, pieces)):
        return
    symbols = code.symbols(path)
    spoken = _spoken(pieces)
    # "Since version 2.1" is history, where "the version is 2.1" is not.
    spoken -= set() if any(phrase.name == "version" for phrase in statement.phrases) else terms("version")
    for name in symbols.names():
        wanted = name_terms(name) - _UNSPOKEN
        if len(name) > 2 and wanted and wanted <= spoken:
            stated = [value for value in symbols.values(name) if _has_digit(value) and states(pieces, value)]
            yield from (Check(path, SETS, _key(symbols, name, value, statement), value) for value in stated[:1])


def members(code: Code, statement: Statement, owner: Check) -> Iterator[Check]:
    """Values that a sentence gives in plain words to the parts of a name: "`retryPolicy` makes 3 attempts"."""
    symbols, pieces = code.symbols(owner.path), statement.pieces
    spoken = _spoken([piece for piece in pieces if piece.kind == WORD and piece.text != owner.name])
    for name in symbols.names():
        wanted, member = name_terms(name) - _UNSPOKEN, f"{owner.name}.{name}"
        if len(name) > 2 and wanted and wanted <= spoken:
            stated = [value for value in symbols.values(member) if _stands_beside(pieces, wanted, value)]
            yield from (owner._replace(kind=SETS, name=member, value=value) for value in stated[:1])


def quoted(code: Code, statement: Statement, path: str) -> Iterator[Check]:
    """What a sentence quotes from a file with no name beside it: a config value, a string, or the file's one word."""
    symbols, content = code.symbols(path), code.text(path) or ""
    for piece in statement.pieces:
        text, is_marked = piece.text, piece.kind in (CODE, QUOTED) and not piece.text.isalnum()
        if claims.is_literal(piece) and text == content.strip().removeprefix("v"):
            yield Check(path, HAS, value=content.strip())
        elif is_marked and isinstance(symbols, Config):
            value = config_files.spelled(text)
            keys = {key.rpartition(".")[2] for key in symbols.keys_with(value)}
            yield from (
                Check(path, SETS, key, value) for key in keys if len(keys) == len(set(symbols.values(key))) == 1
            )
        elif is_marked and re.search(r"[/-]", text) and (f'"{text}"' in content or f"'{text}'" in content):
            yield Check(path, USES, text)


def _stands_beside(pieces: list[Piece], name: set[str], value: str) -> bool:
    """Whether a value is given right by its name. `INPUT = "input"` is no news, and any sentence may have the word."""
    if not (values.literals(value) == [values.canonical(value)] or value[0].isdigit()) or terms(value) & name:
        return False
    reach = 3 if value[0].isdigit() else 1
    places = [position for position, piece in enumerate(pieces) if name_terms(piece.text) & name]
    return any(states(pieces[max(0, place - reach) : place + reach + 1], value) for place in places)


def _spoken(pieces: list[Piece]) -> set[str]:
    return terms(re.sub(r"\b(max|min)imum\b", r"\1 \g<0>", " ".join(piece.text for piece in pieces)))


def name_terms(name: str) -> set[str]:
    return terms(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def _is_constant(value: str, mention: Mention, symbols: Program | Config) -> bool:
    """`cause = error` passes a variable on, and a sentence with both words gives it no value."""
    is_variable = isinstance(symbols, Program) and re.fullmatch(r"[a-z]+", value) and not values.literals(value)
    return (
        not is_variable
        or mention.name.isupper()
        or any(piece.text == value and piece.kind != WORD for piece in mention.near)
    )


def _key(symbols: Program | Config, name: str, value: str, statement: Statement) -> str:
    """A name that a file sets several times is given with its owner, so that one does not stand in for another."""
    if isinstance(symbols, Program):
        times = symbols.times_set(name)
        keys = [f"{each.name}.{name}" for each in statement.mentions if each.name != name and times > 1]
        return next((key for key in keys if symbols.times_set(key) < times and value in symbols.values(key)), name)
    if len(matching := symbols.matching(name)) < 2:
        return name
    spoken = terms(" ".join(piece.text for piece in statement.pieces))
    keys = [key for key, own in matching if values.canonical(own) == values.canonical(value)]
    fits = [len(name_terms(key) & spoken) for key in keys]
    best = keys[fits.index(max(fits))]
    return best if fits.count(max(fits)) == 1 and " " not in best else name


def _has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))
