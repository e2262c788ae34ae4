"""Checking one change against every memory that it touches, and telling the result as one list."""

from collections.abc import Callable, Mapping, Sequence

from memtend.core import layout
from memtend.lint.outcome import Outcome
from memtend.lint.rule import LEVELS, Finding
from memtend.lint.rules.binding import forbidden
from memtend.lint.rules.change import missing_log
from memtend.lint.rules.safety import secret_material
from memtend.store import packages
from memtend.store.root import has_memory
from memtend.store.workspace import Workspace


def lint_each(root: str, paths: Sequence[str], lint: Callable[[str], Outcome]) -> Outcome:
    """`paths` are those that changed, and `lint` checks the change at one root."""
    own = lint(root)
    if not has_memory(root):
        # Only its packages have one. It is still the root that scans configuration files.
        own = own._replace(findings=[found for found in own.findings if _is_config_secret(found)])
    below = {package: lint(packages.root_of(root, package)) for package in packages.holding(root, paths)}
    if not below:
        return own
    outcomes = {"": own, **below}
    findings = joined(root, {package: outcome.findings for package, outcome in outcomes.items()})
    return Outcome(
        sorted(_one_log_for_all(findings, paths), key=lambda found: LEVELS.index(found.level)),
        live=sum(outcome.live for outcome in outcomes.values()),
        archived=sum(outcome.archived for outcome in outcomes.values()),
        sessions=sum(outcome.sessions for outcome in outcomes.values()),
        notices=[*own.notices, f"Also checked the memory of: {', '.join(below)}"],
    )


def joined(root: str, by_package: Mapping[str, Sequence[Finding]]) -> list[Finding]:
    """Each finding once, with its path from the root. Outer packages come first, and "" is the root itself."""
    findings: list[Finding] = []
    for package, own in by_package.items():
        findings = _not_overruled(root, package, findings)
        told = set(map(_place, findings))
        # The root has scanned every configuration file, and its list of waivers is the one that counts.
        moved = [_from_root(package, found) for found in own if not (package and _is_config_secret(found))]
        findings += [found for found in moved if _place(found) not in told]
    return findings


def _not_overruled(root: str, package: str, outer: list[Finding]) -> list[Finding]:
    """Nearer wins: an outer rule does not bind in a package that has superseded it, or has a fact with its id."""
    breaches = [found for found in outer if found.rule == forbidden.id and found.path.startswith(package)]
    if not breaches:
        return outer
    with Workspace(packages.root_of(root, package)) as workspace:
        replaced = {*workspace.memory.successors, *(fact.id for fact in workspace.memory.live)}
    overruled = {found for found in breaches if found.fact in replaced}
    return [found for found in outer if found not in overruled]


def _one_log_for_all(findings: list[Finding], paths: Sequence[str]) -> list[Finding]:
    """Work needs a log in some memory, and not in each that it touches."""
    missing = [found for found in findings if found.rule == missing_log.id]
    ends = [layout.from_memory_on(path) for path in paths]
    needs_log = not any(map(layout.is_log, ends)) and not all(ends)
    kept = missing[-1:] if needs_log else []
    return [found for found in findings if found.rule != missing_log.id] + kept


def _from_root(package: str, found: Finding) -> Finding:
    cure = f"in {package}, {found.help}" if package and "memtend " in found.help else found.help
    return found._replace(path=package + found.path, help=cure)


def _is_config_secret(found: Finding) -> bool:
    return found.rule == secret_material.id and not layout.belongs(found.path)


def _place(found: Finding) -> tuple[object, ...]:
    return found.rule, found.path, found.line, found.column, found.fact
