"""Facts against the code: 500 checked facts in a tree of 20,000 files."""

import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import memories
from case import Case, forget, numbers, restore
from cases_hooks import fact

from memtend.core import layout

FILES, FACTS = 20_000, 500
WORDINGS = (
    "`LIMIT_{n}` in `{path}` is {n}.",
    "Orders of kind {n} go through `handle_{n}` (see `{path}`).",
    "Use `handle_{n}()` for queue {n}.",
    "LIMIT_{n} is set to {n} for the warehouse.",
)
GUARD = "sh .githooks/pre-commit"


def cases(scratch: Path, _source: Path) -> Iterator[Case]:
    repo = checked_project(scratch / "large")
    label = "500 checked facts: "
    yield Case(f"{label}lint, warm", 3, repo, "memtend lint")
    yield Case(f"{label}lint, cold", None, repo, "memtend lint", prepare=forget, most_runs=3)
    yield Case(f"{label}pre-commit hook, code that no fact is about", 2, repo, GUARD, prepare=stage_edit(FACTS))
    yield Case(f"{label}pre-commit hook, code that a fact is about", 2, repo, GUARD, prepare=stage_edit(0))
    memories.commit(repo)
    for name, text in (("with a path", WORDINGS[0]), ("with no path", WORDINGS[3])):
        command = f"memtend add '{text.format(n=7001, path=path_of(7001))}'"
        yield Case(f"{label}add, {name}", 10, repo, command, prepare=restore, most_runs=7)


def path_of(number: int) -> str:
    return f"src/area{number % 200}/part{number}.py"


def module(number: int) -> str:
    steps = "".join(f"def step_{n}(order):\n    return order.total * {n}  # in cents\n\n\n" for n in range(30))
    return f"LIMIT_{number} = {number}\n\n\n{steps}def handle_{number}(order):\n    return step_1(order)\n"


def checked_project(repo: Path) -> Path:
    for number in range(FILES):
        path = repo / path_of(number)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(module(number))
    memories.git(repo, "init", "-q", "-b", "main")
    memtend(repo, "init")
    texts = [WORDINGS[n % len(WORDINGS)].format(n=n, path=path_of(n)) for n in range(FACTS)]
    with (repo / layout.CONTINUITY).open("a", encoding="utf-8") as file:
        file.write("\n## More\n\n" + "".join(fact(f"part-{n}", text) for n, text in enumerate(texts)))
    if f"{FACTS} holding" not in memtend(repo, "verify", "--record"):
        raise SystemExit("not every fact was given a check")
    memories.commit(repo)
    return repo


def memtend(repo: Path, *arguments: str) -> str:
    return subprocess.run(["memtend", *arguments], cwd=repo, check=True, capture_output=True, text=True).stdout


def stage_edit(number: int) -> Callable[[Path], None]:
    def prepare(repo: Path) -> None:
        (repo / path_of(number)).write_text(f"{module(number)}RUN = {next(numbers)}\n")
        memories.git(repo, "add", path_of(number))

    return prepare
