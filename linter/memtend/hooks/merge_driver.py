"""`memtend merge-file`, which git runs once for each file. What a clean merge does not need is imported late."""

import os
import sys
from collections.abc import Sequence

from memtend.core.errors import Unreadable, UsageError
from memtend.core.text import printable
from memtend.merge.files import merge
from memtend.store import files

_LONGEST_MARKER = 1000


def merge_files(names: Sequence[str], path: str, marker_size: str, dry_run: bool, as_json: bool) -> int:
    """`names` are the base, ours and theirs. The result replaces ours."""
    size = _marker_size(marker_size)
    base, ours, theirs = map(_read, names)
    merged = merge(path, base, ours, theirs, size)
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
    return 1 if conflicts else 0


def _marker_size(given: str) -> int:
    if not (given.isascii() and given.isdigit() and 0 < int(given[:9]) <= _LONGEST_MARKER):
        raise UsageError(f'--marker-size "{given}" is not a number from 1 to {_LONGEST_MARKER}')
    return int(given)


def _read(name: str) -> bytes:
    try:
        return b"" if name == os.devnull else files.read_regular(os.path.realpath(name))
    except Unreadable as error:
        raise UsageError(f"{name} {error.message}", error.help) from None


def _write(location: str, data: bytes) -> None:
    mode = os.stat(location).st_mode
    files.replace(location, data)
    files.set_mode(location, mode)
