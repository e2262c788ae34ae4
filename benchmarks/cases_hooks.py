"""The hooks that run at every tool call: facts on touch, and rules."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import memories
from case import Case, event, numbers

from memtend.core import footer, layout

FIELDS = {"created": "2026-01-01", "last_used": "2026-01-01", "uses": "1", "tier": "working"}
BEFORE, AFTER = "memtend hook before-tool --harness claude", "memtend hook tool --harness claude"
KNOWN, PLAIN = "billing/tax.py", "plain.py"
RULE_SHAPES = (
    {"forbid-command": "tool{} deploy --force"},
    {"forbid-command": "git push remote{}"},
    {"forbid-text": "legacy_call{}("},
    {"forbid-edit": "generated{}/**"},
)


def cases(scratch: Path, source: Path) -> Iterator[Case]:
    cents = fact("whole-cents", f"Amounts in `{KNOWN}` are whole cents.")
    real = wired(source, scratch / "real", cents)
    many = "".join(fact(f"part-{n}", f"`area{n % 100}/part{n}.py` drains queue {n} first.") for n in range(10_000))
    large = wired(source, scratch / "large", cents + many)
    for label, repo in (("", real), ("10,000 facts: ", large)):
        require_answer(repo, AFTER, after("Read", file_path=KNOWN), "whole-cents")
        yield Case(f"{label}tool hook, a read with nothing to show", 1, repo, AFTER, after("Read", file_path=PLAIN))
        yield Case(
            f"{label}tool hook, `cat` with nothing to show", 1, repo, AFTER, after("Bash", command=f"cat {PLAIN}")
        )
        yield Case(f"{label}tool hook, a read with a fact", 1.5, repo, AFTER, after("Read", file_path=KNOWN))
        first = f"{label}tool hook, the first after memory changes"
        yield Case(first, None, repo, AFTER, after("Read", file_path=KNOWN), prepare=add_fact, most_runs=3)

    command = event("PreToolUse", tool_name="Bash", tool_input={"command": "make test-{n} && git push origin main"})
    change = {"file_path": PLAIN, "old_string": "RATE = 5", "new_string": "RATE = {n}"}
    edit = event("PreToolUse", tool_name="Edit", tool_input=change)
    forbidden = event("PreToolUse", tool_name="Bash", tool_input={"command": "cd billing && git push remote1"})
    ruled = wired(source, scratch / "ruled", "".join(map(rule, range(200))))
    require_answer(ruled, BEFORE, forbidden, "rule-1 ")
    for label, limit, repo in (("no rules", 0.9, real), ("200 rules", 1.2, ruled)):
        yield Case(f"before-tool, a command, {label}", limit, repo, BEFORE, command)
        yield Case(f"before-tool, an edit, {label}", limit, repo, BEFORE, edit)
    yield Case("before-tool, a denial, 200 rules", 1.2, ruled, BEFORE, forbidden)


def after(tool: str, **arguments: str) -> str:
    return event("PostToolUse", tool_name=tool, tool_input=arguments, tool_response={"stdout": "RATE = 5"})


def fact(name: str, text: str, fields: dict[str, str] | None = None) -> str:
    return f"- {text}\n  {footer.render({'id': name, **FIELDS, **(fields or {})})}\n"


def add_fact(repo: Path) -> None:
    with (repo / layout.CONTINUITY).open("a", encoding="utf-8") as file:
        file.write(fact(f"later-{next(numbers)}", "It came later."))


def rule(number: int) -> str:
    shape = RULE_SHAPES[number % len(RULE_SHAPES)]
    return fact(f"rule-{number}", f"Way {number} is closed.", {key: each.format(number) for key, each in shape.items()})


def wired(source: Path, target: Path, facts: str) -> Path:
    repo = memories.clone(source, target)
    subprocess.run(["memtend", "init", "--harness", "claude"], cwd=repo, check=True, capture_output=True)
    for path in (KNOWN, PLAIN):
        (repo / path).parent.mkdir(exist_ok=True)
        (repo / path).write_text("RATE = 5\n" + "".join(f"def step_{n}():\n    return {n}\n" for n in range(150)))
    with (repo / layout.CONTINUITY).open("a", encoding="utf-8") as file:
        file.write(f"\n## More\n\n{facts}")
    memories.commit(repo)
    return repo


def require_answer(repo: Path, hook: str, payload: str, answer: str) -> None:
    """A hook exits 0 whatever happens, so a row could otherwise time a failure."""
    done = subprocess.run(hook.split(), cwd=repo, input=payload, capture_output=True, text=True)
    if answer not in done.stdout or done.stderr:
        raise SystemExit(f"{hook} did not answer with {answer}: {done.stderr}")
