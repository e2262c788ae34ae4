"""The command that a CI job runs."""

import os

import click

from memtend.cli.common import (
    example,
    json_option,
    root_option,
    say,
    say_json,
)
from memtend.core.errors import UsageError
from memtend.lint.ci import breaks_a_rule, detect_forge
from memtend.lint.ci import check as check_ci
from memtend.lint.forges import FORMATS
from memtend.lint.outcome import Outcome, describe, inert
from memtend.store import files
from memtend.store.packages import find_for_change

FORGES = ("github", "gitlab", "azure")


@click.command(epilog=example("memtend ci --forge github"))
@click.option("--forge", type=click.Choice(FORGES), help="Whose variables to read. By default, detected.")
@click.option("--strict", is_flag=True, help="Fail on errors and warnings, as AGENT_MEMORY_STRICT=1 does.")
@click.option("--report", type=click.Path(dir_okay=False), help="Also write a GitLab Code Quality report here.")
@json_option
@root_option
def ci(forge: str | None, strict: bool, report: str | None, as_json: bool, root: str | None) -> int:
    """Check the commits of this CI job's push or request.

    It fails when a rule that binds is broken. On all else it only advises, unless it is strict.
    """
    forge = forge or detect_forge(os.environ)
    strict = strict or os.environ.get("AGENT_MEMORY_STRICT") == "1"
    if report and not os.path.isdir(os.path.dirname(report) or "."):
        raise UsageError(f"the folder for {report} does not exist", "create it, or name another file")
    span, outcome = check_ci(find_for_change(root), forge, os.environ)
    if report:
        files.replace(report, FORMATS["gitlab"](outcome.findings).encode())
    if as_json:
        say_json(outcome.as_json() | {"base": span.base or None, "head": span.head})
    else:
        _say_ci(outcome, forge, strict)
    return int(outcome.fails(strict=True) if strict else breaks_a_rule(outcome))


def _say_ci(outcome: Outcome, forge: str | None, strict: bool) -> None:
    has_annotations = forge in ("github", "azure")
    lines = [FORMATS[str(forge)](outcome.findings)] if has_annotations else list(describe(outcome.findings))
    lines += map(inert, [*outcome.all_notices, outcome.summary])
    click.echo("\n".join(filter(None, lines)))
    if outcome.fails(strict=True) and not (strict or breaks_a_rule(outcome)):
        say("This job only advises. To make it fail, set the CI variable AGENT_MEMORY_STRICT to 1.")
