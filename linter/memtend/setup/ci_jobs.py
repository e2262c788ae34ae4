"""The CI job and the request template for each forge, and the source that the job installs memtend from."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from typing import Any, Literal, NamedTuple

import yaml

from memtend.core import layout, policy
from memtend.core.errors import Refusal, UsageError
from memtend.core.text import Source
from memtend.setup import markers, shipped
from memtend.setup.changes import Changes
from memtend.setup.managed import RECORD, Managed
from memtend.sources import below
from memtend.store import history

GITLAB_ROOT = ".gitlab-ci.yml"

# A remote's host and path, from "https://user@host:443/team/app.git" or "git@host:team/app.git".
_ADDRESS = re.compile(r"(?:[\w+]+://(?:[^/]*@)?|[\w.-]+@)([\w.-]+)(?::\d+(?=/))?[:/]/?([\w./~%-]+?)(?:\.git)?/?")
# Nothing that a shell, YAML or a forge's own templating would act on inside single quotes.
_SOURCE = re.compile(r"[\w./][\w+:/@.~%=#&? -]{0,500}")
_SCP_URL = re.compile(r"(?P<host>\w+@[\w.-]+):(?!/)(?P<path>.+)")  # git@host:team/memtend.git
# The URL of a repository, and not of a wheel or an archive.
_GIT_URL = re.compile(r"ssh://|https?://(?!.*\.(?:whl|tar\.gz|zip)(?:$|[#?]))|file://.*\.git(?:$|@)")
_CREDENTIAL = re.compile(r"https?://[^/]*@|://[^/@]*:[^/@]*@")
_SOURCE_FORMS = (
    "give a git URL such as git+https://HOST/OWNER/memtend.git@TAG, or the URL or path of a wheel or checkout"
)

_STALE_SOURCE = (
    "CI still installs what --from named, and an older memtend there enforces no rule; "
    "if that needs to change: memtend init --from SOURCE"
)
_MOST_INCLUDES = 150  # GitLab's own limit
# A GitLab rule that holds in a merge request, such as `$CI_PIPELINE_SOURCE == "merge_request_event"`.
_FOR_REQUESTS = re.compile(
    r"""==\s*["']merge_request_event|merge_request_event["']\s*=="""
    r"|\$CI_MERGE_REQUEST_\w+\b(?!\s*(?:==\s*null|!=\s*[\"'$]|!~))"
)
_NOT_JOBS = ("include", "stages", "variables", "default", "image", "services", "cache", "workflow")

_GitLabConfig = dict[str, Any]


class Forge(NamedTuple):
    host: str  # a pattern for the remote's host
    sign: str  # a file that shows the forge when the host's name does not
    job: str
    template: str
    template_folders: tuple[str, ...]  # where a team's own request template may be


FORGES = {
    "github": Forge(
        host=r"github|\.ghe\.com",
        sign=".github/workflows",
        job=".github/workflows/agent-memory.yml",
        template=".github/pull_request_template.md",
        template_folders=(".github", "docs", ""),
    ),
    "gitlab": Forge(
        host="gitlab",
        sign=GITLAB_ROOT,
        job=".gitlab/agent-memory-ci.yml",
        template=".gitlab/merge_request_templates/Default.md",
        template_folders=(".gitlab",),
    ),
    "azure": Forge(
        host=r"dev\.azure\.com|visualstudio\.com",
        sign="azure-pipelines.yml",
        job=".azuredevops/agent-memory-ci.yml",
        template=".azuredevops/pull_request_template.md",
        template_folders=(".azuredevops", ".vsts", "docs", ""),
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
    """`given` and `source` are the values of --forge and --from."""
    changes = managed.changes
    _choose_forges(managed, given, address)
    names = chosen_forges(managed)
    choose_source(managed, source, bool(names))
    if managed.forges is None and (managed.is_first or source):
        changes.notes.append(f"No CI job, as no remote is on a known forge: memtend init --forge {'|'.join(FORGES)}")
    for name in names:
        with changes.optional():
            _install_job(managed, name)
    if "gitlab" not in names:
        uninstall(changes)


def uninstall(changes: Changes) -> None:
    """Take our line out of GitLab's root file. The jobs themselves go with the other managed files."""
    markers.remove_item(changes, GITLAB_ROOT, ["include"])


def chosen_forges(managed: Managed) -> list[str]:
    return [name for name in FORGES if name in (managed.forges or ())]


def _choose_forges(managed: Managed, given: Sequence[str], address: str) -> None:
    if "none" in given and set(given) != {"none"}:
        raise UsageError("--forge none was given with another forge", "name the forges that should have a job, or none")
    if given:
        managed.forges = [name for name in FORGES if name in given]
    elif managed.forges is None:
        managed.forges = detect(managed.changes, address) or None


def detect(changes: Changes, address: str) -> list[str]:
    host = address.partition("/")[0].lower()
    if by_host := [name for name, forge in FORGES.items() if re.search(forge.host, host)]:
        return by_host
    return [name for name, forge in FORGES.items() if _has_sign(changes, forge)]


def _has_sign(changes: Changes, forge: Forge) -> bool:
    """A folder that is only planned counts, or the next run would find it and change more."""
    return changes.exists(forge.sign) or changes.exists(forge.job) or bool(changes.names(forge.sign))


def choose_source(managed: Managed, given: str | None, has_job: bool) -> None:
    if given is not None:
        managed.source = _checked_source(given)
        managed.source_given = True
    elif managed.source_given and managed.is_upgrade and has_job:
        managed.changes.todo += [] if _STALE_SOURCE in managed.changes.todo else [_STALE_SOURCE]
    elif _may_change_source(managed) and (installed := _installed_source()):
        is_local = installed.startswith("git+file:")
        if has_job or (managed.is_first and not is_local):
            managed.source = installed
    if managed.source:
        try:
            managed.source = _checked_source(managed.source)
        except UsageError as error:
            raise Refusal(f"{RECORD}: {error.message}", "set another with: memtend init --from SOURCE") from None


def _may_change_source(managed: Managed) -> bool:
    """The recorded source stays until an upgrade, so that each teammate's init does not rewrite the job."""
    if managed.source_given:
        return False
    has_job = any(forge.job in managed.recorded for forge in FORGES.values())
    return managed.is_first or managed.is_upgrade or not has_job


def _checked_source(given: str) -> str:
    """SOURCE as pip takes it. A bare name is refused: whoever holds it in a registry would run in the job."""
    source = given.strip()
    if scp := _SCP_URL.fullmatch(source):
        source = f"git+ssh://{scp['host']}/{scp['path']}"
    elif _GIT_URL.match(source):
        source = f"git+{source}"
    if _CREDENTIAL.search(source):
        raise UsageError(
            "the source holds a user name or password, and would be committed",
            "leave out --from, and put the whole URL in a secret CI variable named MEMTEND_SOURCE",
        )
    if not _SOURCE.fullmatch(source):
        raise UsageError(f'"{given}" cannot be written into a CI job as a source', _SOURCE_FORMS)
    if "/" not in source and source != "." and not source.endswith((".whl", ".tar.gz")):
        raise UsageError(f'"{given}" is a bare name, and memtend is in no package registry', _SOURCE_FORMS)
    return source


def _installed_source() -> str:
    """The git URL and commit that this copy was installed from, or ""."""
    with suppress(PackageNotFoundError, ValueError, KeyError, UsageError):
        origin = json.loads(distribution("memtend").read_text("direct_url.json") or "{}")
        if origin["vcs_info"]["vcs"] == "git":
            folder = f"#subdirectory={origin['subdirectory']}" if origin.get("subdirectory") else ""
            return _checked_source(f"git+{origin['url']}@{origin['vcs_info']['commit_id']}{folder}")
    return ""


def _install_job(managed: Managed, name: str) -> None:
    changes, forge = managed.changes, FORGES[name]
    is_new = not changes.exists(forge.job)
    managed.install(forge.job, _job_text(changes, name, managed.source))
    if is_new and not _has_request_template(changes, forge):
        managed.install(forge.template, shipped.render("request.md"))
    else:
        managed.keep(forge.template)
    if forge.job in changes.after:
        changes.todo += [task for task in _advice(name, managed.source, is_new) if task not in changes.todo]
    if name == "gitlab" and is_new and _has_fragments(changes):
        changes.notes.append("For a scheduled review, add a pipeline schedule and the CI/CD variable MEMTEND_TOKEN.")
    if name == "gitlab" and forge.job not in changes.peek(GITLAB_ROOT):
        _include_in_gitlab(changes, forge.job)


def _job_text(changes: Changes, name: str, source: str) -> str:
    script = shipped.render("ci.sh", source=source, forge=name).rstrip()
    review = shipped.render("review.sh", source=source, forge=name).rstrip() if _has_fragments(changes) else ""
    if name != "gitlab":
        return shipped.render(f"{name}.yml", script=script, review=review)
    # A job in a stage that the pipeline does not list would make the whole pipeline invalid.
    stages = markers.yaml_scalars(changes.peek(GITLAB_ROOT), ["stages"])
    stage = "test" if not stages or "test" in stages else ".pre"
    return shipped.render("gitlab.yml", script=script, review=review, stage=stage, pipelines=_gitlab_pipelines(changes))


def _has_fragments(changes: Changes) -> bool:
    """In this memory or in a package's. A memory that is about to be seeded will have them."""
    if not (changes.exists(layout.POLICY) or changes.exists(layout.CONTINUITY)):
        return policy.SEEDED.fragments
    paths = [layout.POLICY, *(f"{package}/{layout.POLICY}" for package in below.find(changes.root))]
    return any(policy.parse(Source(changes.peek(path))).values.get("fragments") for path in paths)


def _has_request_template(changes: Changes, forge: Forge) -> bool:
    for folder in forge.template_folders:
        for name in changes.names(folder):
            if name.lower().startswith(("pull_request_template", "merge_request_template")):
                return True
    return False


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


def _include_in_gitlab(changes: Changes, job: str) -> None:
    if not changes.exists(GITLAB_ROOT):
        changes.notes.append(
            f"Creating {GITLAB_ROOT} turns Auto DevOps off. If the project uses it, add"
            ' "- template: Auto-DevOps.gitlab-ci.yml" under "include" there, and run memtend init again.'
        )
    markers.add_item(changes, GITLAB_ROOT, ["include"], f"- local: /{job}")


def _gitlab_pipelines(changes: Changes) -> Literal["workflow", "requests", "branches"]:
    """Which pipelines a GitLab project has, so that our job joins them and starts no second one for a push.

    `workflow`: the project's own rules decide. `requests`: it has merge request pipelines, or no job but ours.
    A merge request pipeline that held our job alone would stand in for the project's tests when the request is merged.
    """
    has_jobs = False
    configs = list(_gitlab_configs(changes))
    if any(_field(config.get("workflow"), "rules") for config in configs):
        return "workflow"
    for config in configs:
        jobs = [job for name, job in config.items() if name not in _NOT_JOBS]
        if any(map(_runs_for_requests, jobs)):
            return "requests"
        if jobs or _includes_unseen_jobs(changes, config):
            has_jobs = True
    return "branches" if has_jobs else "requests"


def _gitlab_configs(changes: Changes) -> Iterator[_GitLabConfig]:
    """The root file, and the files of this repository that it includes, apart from our own job."""
    waiting, seen = [GITLAB_ROOT], {FORGES["gitlab"].job, ""}
    while waiting and len(seen) < _MOST_INCLUDES:
        path = waiting.pop()
        if path in seen:
            continue
        seen.add(path)
        documents = []
        with suppress(yaml.YAMLError, RecursionError):
            # This loader makes only strings, lists and mappings, and passes over GitLab's tags.
            documents = list(yaml.load_all(changes.peek(path), yaml.BaseLoader))
        if documents and isinstance(documents[-1], dict):
            waiting += _includes(documents[-1])
            yield documents[-1]


def _includes_unseen_jobs(changes: Changes, config: _GitLabConfig) -> bool:
    paths = [path for path in _includes(config) if path != FORGES["gitlab"].job]
    return any(not path or not changes.exists(path) for path in paths)


def _includes(config: _GitLabConfig) -> list[str]:
    """The path of each included file, or "" for one from a template or another project."""
    paths = []
    for include in _items(config.get("include")):
        path = include if isinstance(include, str) else _field(include, "local")
        paths.append(path.lstrip("/") if isinstance(path, str) else "")
    return paths


def _runs_for_requests(job: object) -> bool:
    only = _field(job, "only")
    if "merge_requests" in _items(_field(only, "refs") or only):
        return True
    # A bare list is a set of rules that jobs share by an anchor.
    rules = job if isinstance(job, list) else _items(_field(job, "rules"))
    conditions = (_field(rule, "if") for rule in rules if _field(rule, "when") != "never")
    return any(isinstance(condition, str) and _FOR_REQUESTS.search(condition) for condition in conditions)


def _field(value: object, key: str) -> object:
    return value.get(key) if isinstance(value, dict) else None


def _items(value: object) -> list[object]:
    if isinstance(value, list):
        return value
    return [value] if value else []
