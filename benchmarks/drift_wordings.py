"""Drift on freely worded facts: python benchmarks/drift_wordings.py FOLDER

FOLDER holds a clone of each repository in drift_facts.txt, under the name that git gives it. Others are skipped.
"""

import argparse
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from cases_hooks import fact
from drift_accuracy import check_out

from memtend.checks import drift, items, recording
from memtend.checks.code import DiskCode
from memtend.core import layout
from memtend.core.memory import Memory
from memtend.core.snapshot import Overlay

FACTS = Path(__file__).with_name("drift_facts.txt")


def flagged(repo: Path, old: str, new: str, texts: list[str]) -> Iterator[bool]:
    with tempfile.TemporaryDirectory() as scratch:
        before, after = Path(scratch, "old"), Path(scratch, "new")
        check_out(repo, old, before)
        check_out(repo, new, after)
        fields = [items.field(own) or items.NONE for own in recording.checks_for(texts, DiskCode(str(before)))]
        blocks = "".join(fact(f"fact-{n}", text, {items.FIELD: fields[n]}) for n, text in enumerate(texts))
        memory = Memory(Overlay({layout.CONTINUITY: f"## Key Decisions\n\n{blocks}".encode()}))
        failed = drift.failures(memory.current, DiskCode(str(after)), cache=False)
    return (f"fact-{n}" in failed for n in range(len(texts)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    totals: Counter[str] = Counter()
    alarms: Counter[str] = Counter()
    for name, old, new, body in re.findall(r"(?m)^\[\S+/(\S+) (\S+) (\S+)\]\n((?:.+\n)+)", FACTS.read_text("utf-8")):
        if not (folder / name).is_dir():
            print(f"skipped {name}")
            continue
        rows = [line.split(" | ", 1) for line in body.splitlines()]
        for (label, text), is_flagged in zip(
            rows, flagged(folder / name, old, new, [row[1] for row in rows]), strict=True
        ):
            totals[label] += 1
            alarms[label] += is_flagged
            if is_flagged == (label == "true"):
                print(f"wrong ({name}, {label}): {text}")
    print(f"false facts noticed: {alarms['false']} of {totals['false']}")
    print(f"true facts flagged: {alarms['true']} of {totals['true']}")


if __name__ == "__main__":
    main()
