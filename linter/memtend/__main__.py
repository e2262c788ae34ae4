"""The entry points, and the one error boundary. What a hook does not need is imported where it is used."""

import gc
import os
import sys
from contextlib import suppress

from memtend.core.errors import MemtendError
from memtend.hooks import main as hooks


def main(program: str = "memtend") -> None:
    """The installed command. `python -m memtend` exits in the usual way, as a profiler needs."""
    # A short run makes many small objects and few cycles; collecting often is a tenth of it.
    gc.set_threshold(100_000)
    code = run(sys.argv[1:], program)
    # Taking the interpreter apart is up to a tenth of a run too, and nothing here waits for a finalizer.
    with suppress(OSError, AttributeError):  # a stream is closed, which the usual exit deals with
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)
    sys.exit(code)


def lint_main() -> None:
    main("memory-lint")


def run(arguments: list[str], program: str = "memtend") -> int:
    """Exit codes: 0 fine; 1 findings, a conflict or a refusal; 2 bad usage or no memory; 3 a bug."""
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace")
    try:
        return _dispatch(arguments, program)
    except MemtendError as error:
        _complain(error.message, error.help)
        return error.exit_code
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        _complain(f"{error.filename}: {error.strerror}" if error.filename else str(error), "")
        return 1
    except Exception as error:
        _complain(_crash_report(error), "please report it, with the command that you ran")
        return 3


def _dispatch(arguments: list[str], program: str) -> int:
    """Hooks and the merge driver go round click, which is slow to import and exits 2 on bad usage."""
    if program == "memtend" and not {"-h", "--help"} & set(arguments):
        match arguments:
            case ["hook", *rest]:
                return hooks.run(rest)
            case ["merge-file", *rest]:
                return hooks.merge_file(rest)
    from memtend.cli.root import invoke

    return invoke(arguments, program)


def _complain(message: str, help: str) -> None:
    """A message may repeat an argument, and an argument may be a secret."""
    from memtend.core.text import printable
    from memtend.secrets.scanner import redact

    text = f"memtend: {message}\n  help: {help}" if help else f"memtend: {message}"
    print(printable(redact(text, personal=False)[0]), file=sys.stderr)


def _crash_report(error: Exception) -> str:
    """Where it happened, without the exception's own text, which could quote the memory."""
    from traceback import extract_tb

    from memtend import __version__

    frames = [f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in extract_tb(error.__traceback__)]
    return f"a bug in memtend {__version__}: {type(error).__name__} at {' < '.join(frames[:-7:-1])}"


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
