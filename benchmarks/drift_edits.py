"""Drift on small projects with planted edits: python benchmarks/drift_edits.py [FILE]...

The files in drift_edits/ are model-written and model-labelled. Each has projects that start with `=== NAME`, their
files after `--- PATH`, and their facts after `--- facts`. In a file, «LABEL¦OLD¦NEW» is an edit. A fact is
`LABELS | TEXT`: each edit with one of these labels must make it drift, and all the other edits together must not.
"""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from memtend.checks import drift, recording
from memtend.checks.code import DiskCode
from memtend.checks.items import Check

EDIT = re.compile(r"«(\w+)¦([^¦]*)¦([^»]*)»")


class Outcome(NamedTuple):
    """`edit` is the label that makes the fact false, or "" where it stays true."""

    edit: str
    is_flagged: bool
    text: str
    checks: list[Check]


def laid_out(root: Path, files: dict[str, str], labels: Collection[str]) -> DiskCode:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(EDIT.sub(lambda edit: edit[3 if edit[1] in labels else 2], text), "utf-8")
    return DiskCode(str(root))


def outcomes(project: str, root: Path) -> Iterator[Outcome]:
    files = dict(re.findall(r"(?ms)^--- (\S+)\n(.*?)(?=^--- |\Z)", project))
    facts = [line.split(" | ", 1) for line in files.pop("facts").splitlines() if line]
    edits = {edit[1] for edit in EDIT.finditer(project)}
    subprocess.run(["git", "init", "-q", root], check=True)
    texts = [text.replace("\\n", "\n") for _, text in facts]
    for (labels, text), checks in zip(facts, recording.checks_for(texts, laid_out(root, files, ())), strict=True):
        own = [label for label in labels.split(",") if label != "never"]
        assert edits >= set(own), f"no such edit: {labels}"
        for edit, applied in [*((label, {label}) for label in own), ("", edits - set(own))]:
            failed = drift.failing(checks, laid_out(root, files, applied), cache=False)
            yield Outcome(edit, bool(failed), text, [failure.check for failure in failed] or checks)


def score(path: Path) -> None:
    found = []
    for project in re.split(r"(?m)^=== .*\n", path.read_text("utf-8"))[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            found += outcomes(project, Path(scratch))
    for edit, is_flagged, text, checks in found:
        if is_flagged != bool(edit):
            print(f"  {f'missed {edit}' if edit else 'false alarm'}: {text} {[check.item for check in checks]}")
    false, true = ([each.is_flagged for each in found if bool(each.edit) == wanted] for wanted in (True, False))
    print(f"{path.name}: {sum(false)} of {len(false)} false facts noticed, {sum(true)} of {len(true)} true flagged")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    for path in parser.parse_args().files or sorted(Path(__file__).with_suffix("").glob("*.txt")):
        score(path)


if __name__ == "__main__":
    main()
