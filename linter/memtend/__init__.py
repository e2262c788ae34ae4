"""Shared memory for coding agents, kept as markdown in git.

The names in `__all__` are the public API; everything else is private. They load on first use,
because hooks import this package on every prompt and commit.
"""

__version__ = "0.2.0"
__all__ = ["MemtendError", "ProjectMemory", "Refusal", "UsageError", "open_memory"]

from memtend.core.errors import MemtendError, Refusal, UsageError

TYPE_CHECKING = False  # importing typing for this would cost every hook a few milliseconds
if TYPE_CHECKING:
    from memtend.api import ProjectMemory, open_memory


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'memtend' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("memtend.api"), name)
