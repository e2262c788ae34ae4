"""The CI job and the request template for each forge."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memtend.core.errors import Refusal, UsageError
from memtend.setup import gitlab_pipelines, shipped, tool, yaml_items
from memtend.setup.changes import Changes
from memtend.setup.managed import RECORD, Managed
from memtend.store import history

GITLAB_ROOT = ".gitlab-ci.yml"
_ADDRESS = re.compile(r"(?:[\w+]+://(?:[^/]*@)?|[\w.-]+@)([\w.-]+)(?::\d+(?=/))?[:/]/?([\w./~%-]+?)(?:\.git)?/?")


class Forge(NamedTuple):
    """`sign` is a file that gives it away when the host's name does not. `requests` is where templates may be."""

    host: str
    sign: str
    job: str
    template: str
    requests: tuple[str, ...]


FORGES = {
    "github": Forge(
        r"github|\.ghe\.com",
        ".github/workflows",
        ".github/workflows/agent-memory.yml",
        ".github/pull_request_template.md",
        (".github", "docs", ""),
    ),
    "gitlab": Forge(
        "gitlab", GITLAB_ROOT, ".gitlab/agent-memory-ci.yml", ".gitlab/merge_request_templates/Default.md", (".gitlab",)
    ),
    "azure": Forge(
        r"dev\.azure\.com|visualstudio\.com",
        "azure-pipelines.yml",
        ".azuredevops/agent-memory-ci.yml",
        ".azuredevops/pull_request_template.md",
        (".azuredevops", ".vsts", "docs", ""),
    ),
}


def remote_address(root: str) -> str:
    """HOST/PATH of origin, else of the first remote, without any credential; "" for none or a local one."""
    with history.repository(root) as repo:
        remotes = sorted(repo.remotes if repo else [], key=lambda remote: remote.name != "origin")
        url = str(remotes[0].config_reader.get_value("url", "")) if remotes else ""
    address = _ADDRESS.fullmatch(url[:1000])
    return f"{address[1]}/{address[2]}" if address else ""


def install(managed: Managed, given: Sequence[str], source: str | None, address: str) -> None:
    changes = managed.changes
    if "none" in given and set(given) != {"none"}:
        raise UsageError("--forge none was given with another forge", "name the forges that should have a job, or none")
    if given:
        managed.forges = [name for name in FORGES if name in given]
    elif managed.forges is None:
        managed.forges = _detect(changes, address) or None
    names = [name for name in FORGES if name in (managed.forges or ())]
    _choose_source(managed, source, bool(names))
    if managed.forges is None and (managed.is_first or source):
        changes.notes.append(f"No CI job, as no remote is on a known forge: memtend init --forge {'|'.join(FORGES)}")
    for name in names:
        with changes.optional():
            _install_job(managed, name)
    if "gitlab" not in names:
        uninstall(changes)


def uninstall(changes: Changes) -> None:
    """The jobs themselves are managed files."""
    yaml_items.remove(changes, GITLAB_ROOT, ["include"])


def _detect(changes: Changes, address: str) -> list[str]:
    by_host = [name for name, forge in FORGES.items() if re.search(forge.host, address.partition("/")[0].lower())]
    return by_host or [
        name for name, forge in FORGES.items() if changes.exists(forge.sign) or changes.exists(forge.job)
    ]


def _choose_source(managed: Managed, given: str | None, has_job: bool) -> None:
    """The recorded source stays until an upgrade, so that each teammate's init does not rewrite the job."""
    if given is not None:
        managed.source, managed.source_given = tool.checked_source(given), True
    elif not managed.source_given and (managed.is_first or managed.is_upgrade or not _has_recorded_job(managed)):
        installed = tool.installed_source()
        if installed and (has_job or (managed.is_first and not installed.startswith("git+file:"))):
            managed.source = installed
    try:
        managed.source = managed.source and tool.checked_source(managed.source)
    except UsageError as error:
        raise Refusal(f"{RECORD}: {error.message}", "set another with: memtend init --from SOURCE") from None


def _has_recorded_job(managed: Managed) -> bool:
    return any(forge.job in managed.recorded for forge in FORGES.values())


def _install_job(managed: Managed, name: str) -> None:
    changes, forge = managed.changes, FORGES[name]
    is_new = not changes.exists(forge.job)
    # A job in a stage that the pipeline does not list would make the whole pipeline invalid.
    stages = yaml_items.scalars(changes.peek(GITLAB_ROOT), ["stages"])
    stage = "test" if not stages or "test" in stages else ".pre"
    script = shipped.render("ci.sh", source=managed.source, forge=name).rstrip()
    pipelines = gitlab_pipelines.in_use(changes, GITLAB_ROOT, forge.job) if name == "gitlab" else ""
    managed.install(forge.job, shipped.render(f"{name}.yml", script=script, stage=stage, pipelines=pipelines))
    if is_new and not _has_request_template(changes, forge):
        managed.install(forge.template, shipped.render("request.md"))
    else:
        managed.keep(forge.template)
    if forge.job in changes.after:
        changes.todo += [task for task in _advice(name, managed.source, is_new) if task not in changes.todo]
    if name == "gitlab" and forge.job not in changes.peek(GITLAB_ROOT):
        _include(changes, forge.job)


def _include(changes: Changes, job: str) -> None:
    if not changes.exists(GITLAB_ROOT):
        changes.notes.append(
            f"Creating {GITLAB_ROOT} turns Auto DevOps off. If the project uses it, add"
            ' "- template: Auto-DevOps.gitlab-ci.yml" under "include" there, and run memtend init again.'
        )
    yaml_items.add(changes, GITLAB_ROOT, ["include"], f"- local: /{job}")


def _has_request_template(changes: Changes, forge: Forge) -> bool:
    names = (name.lower() for folder in forge.requests for name in changes.names(folder))
    return any(name.startswith(("pull_request_template", "merge_request_template")) for name in names)


def _advice(name: str, source: str, is_new: bool) -> list[str]:
    advice = []
    if not source:
        advice.append(
            "tell CI where to get memtend: set the CI variable MEMTEND_SOURCE to its git URL,"
            " or run: memtend init --from git+URL"
        )
    elif source.startswith(("/", "file:", "git+file:")):
        advice.append(f"CI installs memtend from {source}; if runners cannot reach that: memtend init --from git+URL")
    if name == "azure" and is_new:
        advice.append(f"create a pipeline from {FORGES[name].job}, and add it to the branch's build validation")
    return advice
