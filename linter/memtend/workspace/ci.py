"""The check that a CI job runs."""

from memtend.install import ci_range
from memtend.install.ci_range import Environment, Range
from memtend.lint.finding import LEVELS
from memtend.lint.outcome import Outcome
from memtend.lint.rules import change
from memtend.store import git
from memtend.workspace import checking
from memtend.workspace.reading import Workspace


def check(root: str, forge: str, environment: Environment) -> tuple[Range, Outcome]:
    span = ci_range.choose(root, ci_range.event_of(forge, environment))
    with Workspace(root, cache=False) as workspace:
        if span.base:
            outcome = checking.lint_range(workspace, span.base, span.head)
            notices = [f"Checked {span.base[:10]}..{span.head[:10]}, from {span.reason}."]
        else:
            outcome, notices = _without_base(workspace, span.head)
    return span, outcome._replace(notices=[*notices, *outcome.notices])


def _without_base(workspace: Workspace, head: str) -> tuple[Outcome, list[str]]:
    """Every file is scanned, since any could be new. The rules about change can see only the last commit."""
    outcome = checking.lint_range(workspace, "", head, [rule for rule in checking.ALL if rule not in change.RULES])
    notices = [f"No commit to start from, so every file at {head[:10]} was checked."]
    if parent := git.commit_id(workspace.root, f"{head}^"):
        findings = [*outcome.findings, *checking.lint_range(workspace, parent, head, change.RULES).findings]
        outcome = outcome._replace(findings=sorted(findings, key=lambda found: LEVELS.index(found.level)))
        notices.append("Lost facts and missing logs were looked for in the last commit only.")
    elif git.line(workspace.root, "rev-parse", "--is-shallow-repository") == "true":
        notices.append("This clone is shallow, so lost facts and missing logs were NOT looked for; fetch its history.")
    return outcome, notices
