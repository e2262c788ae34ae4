"""Finding the file that is meant, for a name that a fact gives with no path."""

from collections.abc import Iterator
from itertools import islice

from memtend.checks import config_files
from memtend.checks.claims import Mention, Statement
from memtend.checks.code import Code, is_secondary
from memtend.checks.drift import MOST_HOLDERS
from memtend.checks.evidence import COMMONPLACE, borne_out, is_denied, name_terms
from memtend.checks.items import DEFINES, SETS, USES, Check
from memtend.checks.sentences import WORD
from memtend.checks.symbols import Config
from memtend.core.statements import terms
from memtend.core.text import pattern

# A name that more files than this define is not one thing.
_MOST_HOMES = 3
_MOST_LEXED = 8
# Prose spells these like a class.
_PRODUCTS = pattern(
    r"Git[HL]\w+|\w+(?:SQL|DB|MQ|QL|OS|AI|API|JS)|(?:Java|Type)Script|WebSockets?|OAuth\d?|PayPal|YouTube|LinkedIn"
    r"|PowerShell|SQLite|SendGrid|Cloud(?:Front|Watch)|BigQuery|OpenTelemetry"
)


def find(code: Code, mention: Mention, statement: Statement, context: list[str], cited: list[str]) -> list[Check]:
    """At most one check. `context` is the files of the fact's other checks, and `cited` the paths in its text."""
    if found := _anywhere(code, mention, statement, context, cited):
        return found
    for other in _respellings(mention):
        if found := [check for check in _anywhere(code, other, statement, context, cited) if _is_firm(check)]:
            return found
    return []


def _respellings(mention: Mention) -> Iterator[Mention]:
    # Go's `flag` and others are given an option without its dashes.
    if mention.name.startswith("--") and (mention.linked or "-" in mention.name[2:]):
        yield mention._replace(name=mention.name[2:], is_call=True)
    # In `client.sendAll()` the first part may be any variable, and is often named after its class.
    receiver, _, name = mention.name.rpartition(".")
    if receiver[:1].islower() and receiver.isalpha() and (mention.is_marked or mention.is_call):
        yield mention._replace(name=f"{receiver[0].upper()}{receiver[1:]}.{name}")
    method = Mention(name, mention.is_marked)
    if mention.is_call and receiver[:1].islower() and method.is_shaped:
        yield method


def _is_firm(check: Check) -> bool:
    return check.kind != USES or "-" in check.name


def _anywhere(code: Code, mention: Mention, statement: Statement, context: list[str], cited: list[str]) -> list[Check]:
    """The file that best fits the text, unless too many fit as well."""
    paths = [path for path in code.holders(mention.name) if _may_hold(mention, path, context)]
    folders = tuple(f"{path}/" for path in cited)
    paths = [path for path in paths if path.startswith(folders)] or paths
    found = _claims(code, mention, statement, paths, context)
    if not found or (all(check.kind != SETS for check in found) and is_denied(code, mention, paths[:_MOST_HOMES])):
        return []
    homes = _fittest(found, statement, context)
    if len(homes) > 1 and homes[0].kind != USES and not (mention.is_distinct and len(homes) <= _MOST_HOMES):
        return []
    return homes[:1]


def _fittest(found: list[Check], statement: Statement, context: list[str]) -> list[Check]:
    spoken = terms(" ".join(piece.text for piece in statement.pieces))

    def fit(check: Check) -> tuple[int, bool, bool, int]:
        rank = (USES, DEFINES, SETS).index(check.kind)
        return rank, not is_secondary(check.path), check.path in context, len(name_terms(check.path) & spoken)

    best = max(map(fit, found))
    return [check._replace(may_move=True) for check in dict.fromkeys(found) if fit(check) == best]


def _likely(code: Code, mention: Mention, paths: list[str], context: list[str]) -> list[str]:
    """A common name is pinned down only by the fact's other names, by a file of its own, or by its value."""
    paths = sorted(paths, key=lambda path: path not in context)
    likely = list(islice(code.definers(mention.name, paths), MOST_HOLDERS))
    if len(likely) <= _MOST_LEXED:
        return likely
    if own := [path for path in likely if f"/{mention.name}." in f"/{path}" and not mention.linked]:
        return own[:_MOST_LEXED]
    best = [path for path in likely if path in context]
    best += [path for path in likely if mention.linked and mention.linked.text in (code.text(path) or "")]
    return list(dict.fromkeys(best + likely if mention.is_distinct else best))[:_MOST_LEXED]


def _claims(code: Code, mention: Mention, statement: Statement, paths: list[str], context: list[str]) -> list[Check]:
    """Files that only use the name count if none defines it."""
    likely = _likely(code, mention, paths, context)
    found = [check for path in likely if (check := borne_out(code, mention, path, statement))]
    if mention.is_shaped and all(check.kind == USES for check in found):
        users = islice(filter(code.is_written, paths), _MOST_HOMES)
        found += [check for path in users if (check := borne_out(code, mention, path, statement))]
    return [
        check
        for check in found
        if _is_telling(code, mention, check, check.path in context) or _is_of_its_kind(code, mention, check, statement)
    ]


def _is_of_its_kind(code: Code, mention: Mention, check: Check, statement: Statement) -> bool:
    """Whether the sentence names the table that a key is in, as in "the `deploy` job"."""
    symbols = code.symbols(check.path)
    if not (mention.is_marked and isinstance(symbols, Config)) or is_secondary(check.path):
        return False
    tables = [key.split(".")[-2] for key, _ in symbols.matching(check.name) if "." in key]
    return bool(terms(" ".join(tables)) & terms(" ".join(each.text for each in statement.pieces if each.kind == WORD)))


def _is_telling(code: Code, mention: Mention, check: Check, is_in_context: bool) -> bool:
    """Whether a match in a file that the text does not cite is more than chance."""
    if check.kind == SETS:
        return is_in_context or _is_telling_value(code, mention, check.path)
    if mention.linked and not mention.is_marked and not any(mention.name in piece.text for piece in mention.near):
        return False  # the name may have been made from plain words
    if check.kind == USES or "." in mention.name or "_" in mention.name:
        return True
    return _is_telling_shape(mention, check.path) or _is_telling_word(code, mention, check.path)


def _is_telling_value(code: Code, mention: Mention, path: str) -> bool:
    if mention.is_distinct or mention.name.isupper():
        return True
    is_stated = mention.is_marked and mention.linked is not None
    return (is_stated or code.symbols(path).defines(mention.name)) and not is_secondary(path)


def _is_telling_shape(mention: Mention, path: str) -> bool:
    is_code = mention.is_marked or mention.is_call or mention.name[0].islower()
    return mention.is_shaped and (is_code or not (is_secondary(path) or _PRODUCTS().fullmatch(mention.name)))


def _is_telling_word(code: Code, mention: Mention, path: str) -> bool:
    if mention.is_shaped or COMMONPLACE().fullmatch(mention.name):
        return False
    # In prose, a word in capitals is an acronym.
    is_notable = mention.is_marked if mention.name.isupper() else code.symbols(path).declares(mention.name)
    is_notable |= mention.is_marked and mention.name.istitle()
    is_rare = mention.is_marked and len(code.holders(mention.name)) == 1
    return is_notable and (is_rare or not is_secondary(path))


def _may_hold(mention: Mention, path: str, context: list[str]) -> bool:
    """One plain word of prose is looked for only among the keys of config files."""
    is_plain = mention.name.islower() and mention.name.isalpha() and not (mention.is_marked or mention.is_call)
    return not is_plain or path in context or bool(config_files.format_of(path))
