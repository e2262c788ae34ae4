"""`memtend merge-file`, as git runs it: once for each file, so it loads neither click nor a repository."""

import os
import sys
from collections.abc import Sequence
from getopt import GetoptError, gnu_getopt

from memtend.core.errors import Unreadable, UsageError
from memtend.core.text import printable
from memtend.merge import markers
from memtend.merge.files import merge
from memtend.store import files

_LONGEST_MARKER = 1000
_USAGE = "usage: memtend merge-file BASE OURS THEIRS --path PATH"


def run(arguments: list[str]) -> int:
    try:
        pairs, names = gnu_getopt(arguments, "", ["path=", "marker-size=", "root=", "dry-run", "json"])
    except GetoptError as error:
        raise UsageError(error.msg, _USAGE) from None
    if len(names) != 3:
        raise UsageError(f"merge-file takes three files, not {len(names)}", _USAGE)
    options = dict(pairs)
    path, size = options.get("--path", names[1]), options.get("--marker-size", str(markers.SIZE))
    return merge_files(names, path, size, "--dry-run" in options, "--json" in options)


def merge_files(names: Sequence[str], path: str, marker_size: str, dry_run: bool, as_json: bool) -> int:
    """`names` are the base, ours and theirs. The result replaces ours."""
    if not (marker_size.isascii() and marker_size.isdigit() and 0 < int(marker_size[:9]) <= _LONGEST_MARKER):
        raise UsageError(f'--marker-size "{marker_size}" is not a number from 1 to {_LONGEST_MARKER}')
    base, ours, theirs = map(_read, names)
    merged = merge(path, base, ours, theirs, int(marker_size))
    shown = ""
    if dry_run:
        from memtend.write.writer import diff

        shown = diff({path: ours}, {path: merged.data})
    elif merged.data != ours:
        _write(os.path.realpath(names[1]), merged.data)
    conflicts = []
    if merged.clashes:
        from memtend.merge import messages

        conflicts = [messages.as_json(path, clash) for clash in merged.clashes]
        if not as_json:
            print("\n".join(map(messages.describe, conflicts)), file=sys.stderr)
    if as_json:
        import json

        print(json.dumps({"path": path, "conflicts": conflicts, "dry_run": dry_run, "diff": shown}, indent=2))
    elif shown:
        print(printable(shown))
    return int(bool(conflicts))


def _read(name: str) -> bytes:
    try:
        return b"" if name == os.devnull else files.read_regular(os.path.realpath(name))
    except Unreadable as error:
        raise UsageError(f"{name} {error.message}", error.help) from None


def _write(location: str, data: bytes) -> None:
    mode = os.stat(location).st_mode
    files.replace(location, data)
    files.set_mode(location, mode)
