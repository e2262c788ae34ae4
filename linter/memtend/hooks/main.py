"""The command line of hooks and of the merge driver. Each branch imports its own handler, to start quickly."""

import os
import sys
from contextlib import suppress

from memtend.core.errors import MemtendError, UsageError

_COMMIT_EVENTS = ("pre-commit", "pre-merge-commit", "post-commit")
_MERGE_EVENTS = ("post-merge", "post-rewrite")
_MERGE_FILE_USAGE = "usage: memtend merge-file BASE OURS THEIRS --path PATH"


class Arguments:
    """The one parser. `valued` options take a value, as `--name value` or `--name=value`; `flags` take none."""

    def __init__(self, arguments: list[str], valued: tuple[str, ...], flags: tuple[str, ...] = ()) -> None:
        self.words: list[str] = []
        self.options: dict[str, str] = {}
        self.unknown: list[str] = []
        rest = iter(arguments)
        for word in rest:
            name, equals, value = word.partition("=")
            if word == "--":
                self.words += rest
            elif word in flags or (name in valued and equals):
                self.options[name] = value
            elif name in valued:
                if (following := next(rest, None)) is None:
                    raise UsageError(f"{name} needs a value")
                self.options[name] = following
            elif word.startswith("-") and word != "-":
                self.unknown.append(word)
            else:
                self.words.append(word)


def run(arguments: list[str]) -> int:
    """`memtend hook`, given the arguments after those two words."""
    if arguments and arguments[0] in (*_COMMIT_EVENTS, *_MERGE_EVENTS):
        return _git_event(arguments[0], Arguments(arguments[1:], ("--root",)))
    _harness_event(arguments)
    return 0  # any other status can block the agent


def merge_file(arguments: list[str]) -> int:
    """`memtend merge-file`, given the arguments after those two words."""
    from memtend.hooks import merge_driver
    from memtend.merge import lines

    given = Arguments(arguments, ("--path", "--marker-size", "--root"), ("--dry-run", "--json"))
    if given.unknown:
        raise UsageError(f"option {given.unknown[0]} not recognized", _MERGE_FILE_USAGE)
    if len(given.words) != 3:
        raise UsageError(f"merge-file takes three files, not {len(given.words)}", _MERGE_FILE_USAGE)
    return merge_driver.merge_files(
        given.words,
        path=given.options.get("--path", given.words[1]),
        marker_size=given.options.get("--marker-size", str(lines.SIZE)),
        dry_run="--dry-run" in given.options,
        as_json="--json" in given.options,
    )


def _git_event(event: str, given: Arguments) -> int:
    from memtend.hooks import git_events
    from memtend.store import git

    root = given.options.get("--root")
    git.pin_work_tree(".")  # git starts a hook at the top
    if event in _MERGE_EVENTS:
        is_amend = event == "post-rewrite" and given.words[:1] == ["amend"]
        return 0 if is_amend else git_events.after_merge(root)
    if unexpected := given.unknown + given.words:
        raise UsageError(f'unexpected argument "{unexpected[0]}"', "the commit hooks take only --root PATH")
    if event == "post-commit":
        return git_events.after_commit(root)
    return git_events.before_commit(root, merging=event == "pre-merge-commit")


def _harness_event(arguments: list[str]) -> None:
    """Every failure becomes one line on standard error."""
    try:
        from memtend.hooks import agent_events

        # cmd.exe passes on the "; exit 0" that ends the wired command, so further words are no error.
        given = Arguments(arguments, ("--harness", "--root"), ("--plugin",))
        kind = given.words[0] if given.words else ""
        registered = given.options.get("--harness", "").rstrip(";")
        agent_events.handle(kind, registered, given.options.get("--root"), _complain, "--plugin" in given.options)
    except MemtendError as error:
        _complain(error)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (Exception, KeyboardInterrupt) as error:
        from memtend.store.hook_faults import reason

        _complain(MemtendError(f"the hook stopped: {reason(error)}", "run: memtend doctor"))


def _complain(error: MemtendError) -> None:
    with suppress(OSError):
        print(f"memtend: {error.message}" + (f"; {error.help}" if error.help else ""), file=sys.stderr)
