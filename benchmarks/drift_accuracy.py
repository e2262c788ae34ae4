"""How many false facts are noticed, and how many true ones flagged: python benchmarks/drift_accuracy.py REPO OLD NEW

Facts about the code at OLD are made from the templates below, and checked against NEW with some planted edits. What
is true is decided by crude patterns that share nothing with memtend, so read the listed errors before believing them.
"""

import argparse
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from memtend.checks import drift, recording
from memtend.checks.code import DiskCode

HASH_COMMENTS = (".py", ".rb", ".sh")
ENDINGS = (*HASH_COMMENTS, ".js", ".ts", ".java", ".kt", ".go", ".rs", ".c", ".h", ".cc", ".cs", ".php")
DEFINITION = re.compile(
    r"(?m)^[ \t]*(?:[a-z]+ )*(?:def|class|fn|fun|func|function|interface|enum) "
    r"(?:\(\w+ \*?\w+\) )?(\w{7,})\b(?![.:]\w|::)"
    r"|^[ \t]*(?:public|private|static) (?:[\w<>\[\]*]+ )+\*?(\w{7,})\(|^(\w{7,})\(\) \{"
)
CONSTANT = re.compile(
    r"""(?m)^[ \t]*(?:(?:\w+ )*(\w{7,})(?:: [\w&]+)? = |#define (\w{7,}) +)(\d{1,9}|["'][\w./-]{3,30}["']);?$"""
)
ABOUT_A_NAME = (
    "`{name}` in `{path}` is the one place for this.",
    "All callers go through {name} in {path}.",
    "{path} defines {name}(), which is not thread-safe.",
    "Never bypass `{name}`; it lives in `{file}`.",
    "See `{path}::{name}` before changing the flow.",
    "Prefer `{name}()` to rolling your own.",
    "The work is done by {name}() these days.",
    "Don't hand-roll this, call `{name}` instead.",
)
ABOUT_A_VALUE = (
    "{name} is set to {value} in {path}.",
    "`{name}` defaults to {value}.",
    "We keep {name} at {bare} because of the load balancer.",
    "`{file}` has `{name} = {value}`.",
    "It is {value} (`{name}`), not 987.",
    "{name}={bare}, agreed with the team.",
    "The value of `{name}` in `{path}` is currently `{bare}`.",
)
ASIDES = (
    "Do not use `{name}` in new code.",
    "We plan to remove `{name}` from `{path}`.",
    "`{name}` is deprecated.",
    "Avoid {name}(), it is slow.",
    "Write it inline rather than calling `{name}`.",
    "`{name}` will be replaced once the rewrite lands.",
    "In the billing service, which is another repo, {name} is 31337.",
)
FALSE, TRUE = ("gone", "moved", "renamed", "changed"), ("kept", "respaced", "aside")
PER_KIND = 40


class Case(NamedTuple):
    kind: str
    name: str
    path: str
    value: str = ""


def check_out(repo: Path, commit: str, folder: Path) -> dict[str, str]:
    folder.mkdir()
    archive = subprocess.run(["git", "-C", repo, "archive", commit], capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    paths = [path for path in sorted(folder.rglob("*")) if path.suffix in ENDINGS and path.is_file()]
    subprocess.run(["git", "init", "-q", folder], check=True)
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8", "replace") for path in paths}


def single(files: dict[str, str], pattern: re.Pattern[str]) -> dict[str, tuple[str, str]]:
    """The path and last group of each name that the pattern finds just once, outside block comments and docstrings."""
    found = []
    for path, text in files.items():
        for match in pattern.finditer(re.sub(r'(?ms)^\s*/\*.*?\*/|""".*?"""', "", text)):
            groups = [group for group in match.groups() if group]
            found.append((groups[0], path, groups[-1]))
    counts = Counter(name for name, _, _ in found)
    return {name: (path, last) for name, path, last in found if counts[name] == 1}


def choose(old: dict[str, str], new: dict[str, str], dice: random.Random) -> list[Case]:
    words, later = set(re.findall(r"\w+", "\n".join(new.values()))), single(new, DEFINITION)
    cases = []
    for name, (path, _) in single(old, DEFINITION).items():
        home = later.get(name, ("", ""))[0]
        if name not in words:
            cases.append(Case(dice.choice(["gone", "aside"]), name, path))
        elif home == path:
            cases.append(Case(dice.choice(["kept", "kept", "renamed"]), name, path))
        elif home and name not in new.get(path, "") and Path(home).name != Path(path).name:
            cases.append(Case("moved", name, path))
    later = single(new, CONSTANT)
    for name, (path, value) in single(old, CONSTANT).items():
        if later.get(name) == (path, value) and re.search(r"_|[a-z][A-Z]", name):
            cases.append(Case(dice.choice(["changed", "respaced"]), name, path, value))
    dice.shuffle(cases)
    return [case for kind in FALSE + TRUE for case in [each for each in cases if each.kind == kind][:PER_KIND]]


def word(case: Case, files: dict[str, str], dice: random.Random) -> str:
    file_name = Path(case.path).name
    templates = ASIDES if case.kind == "aside" else ABOUT_A_VALUE if case.value else ABOUT_A_NAME
    if case.kind == "moved":
        templates = tuple(each for each in templates if "{path}" in each or "{file}" in each)
    if sum(Path(path).name == file_name for path in files) > 1:
        file_name = case.path
    return dice.choice(templates).format(**case._asdict(), file=file_name, bare=case.value.strip("\"'"))


def plant(case: Case, files: dict[str, str]) -> None:
    mark = "#" if case.path.endswith(HASH_COMMENTS) else "//"
    if case.kind == "renamed":
        for path in [path for path, text in files.items() if case.name in text]:
            files[path] = re.sub(rf"\b{case.name}\b", f"{case.name}V2", files[path])
        files[case.path] += f"\n{mark} {case.name}() was here.\n"
    elif case.value:
        value = case.value if case.kind == "respaced" else f"{case.value}1" if case.value.isdigit() else '"zzz"'
        place = rf"(\b{case.name}(?:: [\w&]+)?(?: =)?) +{re.escape(case.value)}"
        files[case.path] = re.sub(place, lambda match: f"{match[1]}   {value}", files[case.path])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=Path)
    parser.add_argument("old")
    parser.add_argument("new")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    dice = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        before, after = Path(scratch, "old"), Path(scratch, "new")
        old, new = check_out(options.repo, options.old, before), check_out(options.repo, options.new, after)
        cases = choose(old, new, dice)
        texts = [word(case, old, dice) for case in cases]
        recorded = recording.checks_for(texts, DiskCode(str(before)))
        for case in cases:
            plant(case, new)
        for path, text in new.items():
            (after / path).write_text(text, "utf-8")
        failed = drift.failing([check for own in recorded for check in own], DiskCode(str(after)), cache=False)
    messages = {failure.check: failure.message for failure in failed}
    flagged: Counter[str] = Counter()
    for case, text, checks in zip(cases, texts, recorded, strict=True):
        said = [messages[check] for check in checks if check in messages]
        flagged[case.kind] += bool(said)
        if bool(said) != (case.kind in FALSE):
            print(f"wrong ({case.kind}, {case.path}): {text} {said or [check.item for check in checks]}")
    totals = Counter(case.kind for case in cases)
    for label, kinds in (("false facts noticed", FALSE), ("true facts flagged", TRUE)):
        parts = ", ".join(f"{kind} {flagged[kind]}/{totals[kind]}" for kind in kinds)
        print(f"{label}: {sum(flagged[kind] for kind in kinds)} of {sum(totals[kind] for kind in kinds)} ({parts})")


if __name__ == "__main__":
    main()
