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
    question = _inputs(memory) if cache else ""
    known_question, answer = cache.notes.get(_NOTE, ("", ())) if cache else ("", ())
    if cache and known_question == question:
        return memory.with_fragments(Laid(*answer))

    from memtend.fragments import overlay  # a run that finds the result cached parses no fragment

    laid = overlay.lay(memory, paths)
    if cache and remember and not any(leaks(memory, path) for path in (*paths, *laid.files)):
        cache.notes[_NOTE] = [question, laid]
    return memory.with_fragments(laid)


def _inputs(memory: Memory) -> str:
    paths = [path for path in memory.paths if not path.startswith(layout.SESSIONS)]
    return fingerprint("\0".join([path + memory.digest(path) for path in paths]))
