"""A memory in which 1,000 fragments wait for a review."""

import random
import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import memories
from case import QUERY, Case, event, forget, restore

from memtend.core import footer, layout, threads
from memtend.core.memory import Memory
from memtend.fragments import format, merging
from memtend.fragments.format import FactChange, Version
from memtend.store.work_tree import WorkTree
from memtend.write.session_log import unique_name

FRAGMENTS = 1000
SECTIONS = ("Key Decisions", "Conventions", "Failure Lessons")


def cases(scratch: Path, source: Path) -> Iterator[Case]:
    repo = with_fragments(memories.clone(source, scratch / "waiting"))
    name = f"{FRAGMENTS:,} fragments"
    yield Case(f"{name}: lint, warm", 3, repo, "memory-lint")
    yield Case(f"{name}: brief", 3, repo, "memtend brief")
    yield Case(f"{name}: recall", None, repo, f"memtend recall '{QUERY}'", most_runs=5)
    prompt = event("UserPromptSubmit", prompt=QUERY)
    yield Case(f"{name}: prompt hook", None, repo, "memtend hook prompt --harness claude", prompt, most_runs=5)
    yield Case(f"{name}: add", None, repo, "memtend add 'Queue {n} is drained first.'", prepare=restore, most_runs=3)
    yield Case(f"{name}: fold", 40, repo, "memtend review", prepare=restore, most_runs=3)
    restore(repo)
    yield Case(f"{name}: lint, filling an empty cache", None, repo, "memory-lint", prepare=forget, most_runs=3)


def with_fragments(repo: Path) -> Path:
    """Six in ten add a fact, one opens a thread, two update one and one supersedes a fact. Every fourth has a log."""
    subprocess.run(["memtend", "migrate", "--fragments"], cwd=repo, check=True, capture_output=True)
    memory, draw = Memory(WorkTree(str(repo))), random.Random(1)
    words = sorted({word for fact in memory.live for word in fact.text.split() if word.isalpha() and word.islower()})
    moment = datetime.fromisoformat(memory.logs[-1].date).replace(tzinfo=UTC) + timedelta(days=1)
    (repo / layout.FRAGMENTS).mkdir(exist_ok=True)
    added: list[Version] = []
    for number in range(FRAGMENTS):
        moment += timedelta(minutes=1)
        text = f"{' '.join(draw.sample(words, 14)).capitalize()}."
        changes = _changes(number, text, f"{moment:%Y-%m-%d}", added)
        added.append(changes[0].now)
        name = unique_name(moment)
        (repo / f"{layout.FRAGMENTS}{name}.md").write_text(format.render("Codex", changes), "utf-8")
        if number % 4 == 3:
            used = ", ".join(dict.fromkeys(each.fact.id for each in added[-4:]))
            log = f"# Session ({moment:%Y-%m-%dT%H:%M:%S}.000Z)\n\n**Agent:** Codex\n\n{text}\n\n"
            (repo / layout.log_path(name)).write_text(f"{log}## Memory References\n\n- Created: {used}\n", "utf-8")
    memories.commit(repo)
    return repo


def _changes(number: int, text: str, date: str, earlier: list[Version]) -> list[FactChange]:
    fields = footer.new_fields(f"change-{number}", date)
    turn = number % 10
    if turn in (7, 8):
        thread = earlier[-1]
        block = thread.block.replace("  <!--", f"  {threads.UPDATE} {date}: {text}\n\n  <!--")
        return [FactChange(thread, thread._replace(fact=format.parse_block(block)))]
    if turn == 6:
        block = f"- [ ] {text}\n\n  {footer.render(fields)}\n"
        return [FactChange(None, Version(format.parse_block(block), format.THREADS))]
    if turn == 9:
        fields["supersedes"] = earlier[-9].fact.id
    new = Version(format.parse_block(f"- {text}\n  {footer.render(fields)}\n"), SECTIONS[number % len(SECTIONS)])
    if turn < 9:
        return [FactChange(None, new)]
    old = earlier[-9]
    retired = merging.with_footer(old.fact, old.fact, {"tier": "superseded", "superseded-by": new.fact.id})
    return [FactChange(None, new), FactChange(old, old._replace(fact=retired))]
