"""Laying the waiting fragments over a memory that was just loaded, with the result remembered between runs."""

from memtend.core import layout
from memtend.core.laid import Laid
from memtend.core.memory import Memory
from memtend.secrets.screening import leaks
from memtend.store.cache import Cache
from memtend.store.cache_folder import fingerprint

_NOTE = "fragments"


def with_fragments(memory: Memory, cache: Cache | None = None, remember: bool = False) -> Memory:
    """The cache holds one result, so only the work tree's is worth the `remember`."""
    paths = [path for path in memory.paths if path.startswith(layout.FRAGMENTS) and layout.is_fragment(path)]
    # Laying them over a continuity that is missing would hide that it is.
    if not paths or not memory.digest(layout.CONTINUITY):
        if cache and remember:
            cache.notes.pop(_NOTE, None)
        return memory
    laid = _lay_cached(memory, paths, cache, remember) if cache else _lay(memory, paths)
    return memory.with_fragments(laid)


def _lay_cached(memory: Memory, paths: list[str], cache: Cache, remember: bool) -> Laid:
    inputs = _inputs(memory)
    known_inputs, known = cache.notes.get(_NOTE, ("", ()))
    if known_inputs == inputs:
        return Laid(*known)
    laid = _lay(memory, paths)
    if remember and not any(leaks(memory, path) for path in (*paths, *laid.files)):
        cache.notes[_NOTE] = [inputs, laid]
    return laid


def _lay(memory: Memory, paths: list[str]) -> Laid:
    from memtend.fragments import overlay  # a run that finds the result cached parses no fragment

    return overlay.lay(memory, paths)


def _inputs(memory: Memory) -> str:
    paths = [path for path in memory.paths if not path.startswith(layout.SESSIONS)]
    return fingerprint("\0".join([path + memory.digest(path) for path in paths]))
