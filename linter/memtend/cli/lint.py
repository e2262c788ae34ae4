"""`memtend lint`, which is also `memory-lint`.

A plain run has a speed limit, so what only an option needs is imported where it is used.
"""

from collections.abc import Sequence

import click

from memtend import __version__
from memtend.cli.common import (
    agent_option,
    dry_run_option,
    example,
    json_option,
    open_workspace,
    paint,
    root_option,
    say,
    say_json,
    say_receipt,
)
from memtend.core.errors import UsageError
from memtend.lint import engine, run
from memtend.lint.outcome import Outcome
from memtend.lint.rule import Rule
from memtend.store import git
from memtend.store.packages import find_for_change
from memtend.store.root import find_project, find_root
from memtend.store.workspace import Workspace


def _complete_rule(_ctx: click.Context, _parameter: click.Parameter, incomplete: str) -> list[str]:
    return [name for name in engine.RULES if name.startswith(incomplete)]


@click.command(epilog=example("memtend lint --strict", "memtend lint --range origin/main --format github"))
@click.argument("operands", nargs=-1, metavar="[HEAD | FILE...]")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--staged", is_flag=True, help="Check what is about to be committed.")
@click.option("--range", "base", metavar="BASE [HEAD]", help="Check the commits since HEAD left BASE.")
@click.option("--scan-files", is_flag=True, help="Scan each FILE for credentials instead; any finding fails.")
@click.option("--format", "form", type=click.Choice(["text", "json", "github", "gitlab", "azure", "sarif"]))
@json_option
@click.option("--select", metavar="RULES", multiple=True, shell_complete=_complete_rule, help="Run only these rules.")
@click.option("--ignore", metavar="RULES", multiple=True, shell_complete=_complete_rule, help="Skip these rules.")
@click.option("--explain", metavar="RULE", shell_complete=_complete_rule, help="Describe a rule, with samples.")
@click.option("--fix", is_flag=True, help="First mend the findings that need no judgement.")
@dry_run_option
@agent_option
@click.option("--verbose", "-v", is_flag=True, help="List every note instead of counting repeats.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
@root_option
@click.version_option(__version__, message="memtend %(version)s")
def lint(
    operands: tuple[str, ...],
    strict: bool,
    staged: bool,
    base: str | None,
    scan_files: bool,
    form: str | None,
    as_json: bool,
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    explain: str | None,
    fix: bool,
    dry_run: bool,
    agent: str | None,
    verbose: bool,
    no_cache: bool,
    root: str | None,
) -> int:
    """Find what is wrong with the memory.

    Errors exit 1; warnings do under --strict; notes never do. RULES are separated by commas.
    """
    if explain is not None:
        from memtend.lint import manual

        say(manual.explain(engine.rule_named(explain.strip("[]"))))
        return 0
    _check_usage(operands, staged, base, scan_files, fix)
    rules = engine.choose(_names(select), _names(ignore))
    form = _output_format(form, as_json)
    fixes = _fix(find_root(root), agent, dry_run, rules, form) if fix else {}
    if scan_files:
        outcome = run.scan_files(find_project(root), operands, rules)
    else:
        outcome = _lint_memory(root, not no_cache, staged, base, operands, rules)
    if form == "json":
        say_json(outcome.as_json() | fixes)
    else:
        _print(outcome, form, not (verbose or select), None if scan_files else find_for_change(root))
    return int(outcome.fails(strict or scan_files))


def _check_usage(operands: Sequence[str], staged: bool, base: str | None, scan_files: bool, fix: bool) -> None:
    has_range = base is not None
    if [staged, has_range, scan_files, fix].count(True) > 1:
        raise UsageError("--staged, --range, --scan-files and --fix exclude each other", "give one of them")
    if scan_files and not operands:
        raise UsageError("--scan-files needs at least one file")
    most_operands = 1 if has_range else 0
    if not scan_files and len(operands) > most_operands:
        cure = "name a repository with --root, files with --scan-files"
        raise UsageError(f'unexpected argument "{operands[-1]}"', cure)


def _output_format(form: str | None, as_json: bool) -> str:
    if as_json:
        return "json"
    return form or "text"


def _names(lists: Sequence[str]) -> list[str]:
    return [name.strip("[]") for name in " ".join(lists).replace(",", " ").split()]


def _fix(root: str, agent: str | None, dry_run: bool, rules: list[Rule], form: str) -> dict[str, object]:
    from memtend.write import repairs
    from memtend.write.writer import Writer

    names = [rule.id for rule in rules]
    receipt = repairs.fix(Writer(root, agent, dry_run), names)
    if form != "json":
        say_receipt(receipt, as_json=False, err=form != "text")
    return {"fix": receipt.as_json()}


def _lint_memory(
    root: str | None, cache: bool, staged: bool, base: str | None, head: Sequence[str], rules: list[Rule]
) -> Outcome:
    if base is None and not staged:
        with open_workspace(root, cache) as workspace:
            return run.lint_work_tree(workspace, rules)
    from memtend.lint import monorepo

    ends = None if base is None else git.range_ends(base, *head)

    def lint_change(location: str) -> Outcome:
        with Workspace(location, cache) as workspace:
            return run.lint_range(workspace, *ends, rules) if ends else run.lint_staged(workspace, rules)

    top = find_for_change(root)
    git.require_repository(top)
    paths = git.range_paths(top, *ends) if ends else git.split(git.run(top, "diff", "--cached", *git.CHANGED_NAMES))
    return monorepo.lint_each(top, paths, lint_change)


def _print(outcome: Outcome, form: str, fold: bool, root: str | None) -> None:
    if form == "text":
        click.echo(outcome.as_text(fold, paint))
        return
    from memtend.lint.forges import FORMATS

    # Forges want paths from the top of the repository, and the memory may be in a sub-folder.
    prefix = git.line(root, "rev-parse", "--show-prefix") if root else ""
    if text := FORMATS[form]([found._replace(path=prefix + found.path) for found in outcome.findings]):
        click.echo(text)
    click.echo(outcome.closing, err=form in ("gitlab", "sarif"))
