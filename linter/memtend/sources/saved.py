"""What was found of the other memories, kept until a file that it came from changes.

Every tool hook asks for the `summary`, so the code that finds and reads memories is imported only when it is needed.
"""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from memtend.sources.other import Found, Other, Problem
from memtend.store import hook_cache, nesting, paged, watch
from memtend.store.cache_folder import code_version, fingerprint

_SUMMARY, _INHERITED, _SIBLINGS = "sources.summary", "sources.inherited", "sources.siblings"
# What says where git's settings and the user's preferences are.
_VARIABLES = ("GIT_CONFIG", "HOME", "USERPROFILE", "XDG_CONFIG_HOME", "APPDATA")


class Summary(NamedTuple):
    """`version` changes with what the others say, and is "" if there are none. `learned` keys their lessons."""

    version: str
    learned: list[str]
    has_problems: bool
    watched: watch.Watched


def summary(root: str) -> Summary:
    if (row := _load(root, _SUMMARY)) and watch.holds((known := Summary(*row)).watched):
        return known
    found = everything(root)
    content = [(each.kind, each.name, each.base, each.items, each.rules, each.retired) for each in found.others]
    learned = [key for each in found.others for key in each.learned]
    fresh = Summary(fingerprint(json.dumps(content)) if content else "", learned, bool(found.problems), found.watched)
    _save(root, _SUMMARY, fresh)
    return fresh


def everything(root: str, use_cache: bool = True) -> Found:
    """Inherited memories, then the user's own facts, then other work trees' copies of this memory and those above."""
    from memtend.sources import personal

    parts = [inherited(root, use_cache), personal.find(root)]
    parts += [_siblings(each, use_cache) for each in (root, *nesting.memories_above(root))]
    whole = Found([], [], {})
    for part in parts:
        whole.others.extend(part.others)
        whole.problems.extend(part.problems)
        for location, stamp in part.watched.items():
            whole.watched.setdefault(location, stamp)  # of two stamps, the earlier is the safe one
    return whole


def inherited(root: str, use_cache: bool = True) -> Found:
    def find(earlier: Sequence[Other]) -> Found:
        from memtend.sources import inherited

        return inherited.find(root, earlier)

    return _kept(root, _INHERITED, find) if use_cache else find(())


def _siblings(root: str, use_cache: bool) -> Found:
    def find(earlier: Sequence[Other]) -> Found:
        from memtend.sources import siblings

        return siblings.find(root, earlier, use_cache)

    return _kept(root, _SIBLINGS, find) if use_cache else find(())


def _kept(root: str, name: str, find: Callable[[Sequence[Other]], Found]) -> Found:
    """`find` is given what was found before, so that it need not read again a memory that has not changed."""
    others, problems, watched = _load(root, name) or ([], [], None)
    earlier = [Other(*row) for row in others]
    if watched and watch.holds(watched):
        return Found(earlier, [Problem(*row) for row in problems], watched)
    found = find(earlier)
    _save(root, name, found)
    return found


def _load(root: str, name: str) -> Any:
    with suppress(paged.Damaged):
        return hook_cache.ask(root, name, _stamp(root), lambda values: values[name])
    return None


def _save(root: str, name: str, value: object) -> None:
    hook_cache.save(root, name, _stamp(root), {name: value})


def _stamp(root: str) -> str:
    variables = sorted((name, os.environ[name]) for name in os.environ if name.startswith(_VARIABLES))
    return f"{code_version()} {fingerprint(ascii((root, os.stat(root).st_ino, variables)))}"
