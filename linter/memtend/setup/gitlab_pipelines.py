"""Which pipelines a GitLab project has, so that our job joins them and starts no second one for a push.

A merge request pipeline that held our job alone would also stand in for the project's tests when the request is merged.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

import yaml

from memtend.setup.changes import Changes

_MOST_INCLUDES = 150  # GitLab's own limit
_FOR_REQUESTS = re.compile(
    r"""==\s*["']merge_request_event|merge_request_event["']\s*=="""
    r"|\$CI_MERGE_REQUEST_\w+\b(?!\s*(?:==\s*null|!=\s*[\"'$]|!~))"
)
_NOT_JOBS = ("include", "stages", "variables", "default", "image", "services", "cache", "workflow")

Config = dict[str, Any]


def in_use(changes: Changes, root_file: str, our_job: str) -> Literal["workflow", "requests", "branches"]:
    """`workflow`: the project's own rules decide. `requests`: it has merge request pipelines, or no job but ours."""
    configs = list(_configs(changes, root_file, our_job))
    if any(_field(config.get("workflow"), "rules") for config in configs):
        return "workflow"
    jobs = [job for config in configs for name, job in config.items() if name not in _NOT_JOBS]
    includes = [path for config in configs for path in _includes(config)]
    has_unseen_jobs = any(not changes.exists(path) for path in includes if path != our_job) or "" in includes
    if any(map(_runs_for_requests, jobs)) or not (jobs or has_unseen_jobs):
        return "requests"
    return "branches"


def _configs(changes: Changes, root_file: str, our_job: str) -> Iterator[Config]:
    """The root file, and the files of this repository that it includes."""
    waiting, seen = [root_file], {our_job, ""}
    while waiting and len(seen) < _MOST_INCLUDES:
        if (path := waiting.pop()) in seen:
            continue
        seen.add(path)
        documents = []
        with suppress(yaml.YAMLError, RecursionError):
            # This loader makes only strings, lists and mappings, and passes over GitLab's tags.
            documents = list(yaml.load_all(changes.peek(path), yaml.BaseLoader))
        if documents and isinstance(config := documents[-1], dict):
            waiting += _includes(config)
            yield config


def _includes(config: Config) -> list[str]:
    """The path of each, or "" for one from a template or another project."""
    paths = (each if isinstance(each, str) else _field(each, "local") for each in _items(config.get("include")))
    return [path.lstrip("/") if isinstance(path, str) else "" for path in paths]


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
