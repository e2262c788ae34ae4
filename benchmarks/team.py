"""Simulate a team: five clones share one memory through real git, with the merge driver and without it.

Each session records through the Python API and commits. Clones pull and push at random, three by merge and two by
rebase. When git stops, `resolve` runs; what that leaves needs a person, who is played by `resolve --keep-both`.
A ledger of everything written, kept apart from the product, says which clashes are true and whether anything is lost.
Exits 1 if something is lost, a person is troubled for no true clash, or the final memory has an error.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from memtend.api import ProjectMemory
from memtend.core.memory import Memory
from memtend.merge.resolve import resolve
from memtend.setup import merge_driver
from memtend.store.work_tree import WorkTree
from memtend.write import repairs
from memtend.write.writer import Writer

CLONES, REBASING = 5, 2
START = datetime(2026, 3, 2, 9, tzinfo=UTC).timestamp()
HOURS_APART = 5
CONTESTED = 4  # closes and supersessions pick among this few, so that true clashes happen
KINDS = ("decision", "decision", "convention", "stack", "failure", "procedure")
WORDS = "queue cache retry index schema token worker bucket router ledger export sweep quota shard replica".split()  # noqa: SIM905
CONTINUITY = """\
# Continuity

## Project State

- **project:** shop
- **status:** beta
- **last_review:** (none yet)

## Stack & Tools

## Architectural Invariants

- Money is stored in whole cents.
  <!-- id: whole-cents | created: 2026-03-01 | last_used: 2026-03-01 | uses: 1 | tier: core -->

## Key Decisions

## Conventions
"""
ROWS = {
    "merges": "Pulls where both sides had new commits",
    "stopped": "  git stopped",
    "person": "  a person was needed after `memtend resolve`",
    "true": "Clashes put to a person that were true",
    "false": "Clashes put to a person that were not",
    "missed": "True clashes that nobody was shown",
    "mended": "Pulls after which `lint --fix` mended something",
    "written": "Facts, thread lines and logs written",
    "lost": "  lost",
    "errors": "Lint errors at the end",
}


def git(clone: Path, *arguments: str, check: bool = True) -> bool:
    done = subprocess.run(["git", *arguments], cwd=clone, capture_output=True, text=True)
    if check and done.returncode:
        raise RuntimeError(f"git {' '.join(arguments)} failed in {clone}: {done.stdout}{done.stderr}")
    return not done.returncode


class Team:
    def __init__(self, folder: Path, with_driver: bool, seed: int) -> None:
        self.random = random.Random(seed)
        self.now = START
        self.tally: Counter[str] = Counter()
        self.ids: list[str] = []
        self.sentences: list[str] = []
        # The commands refuse to end a fact twice, so two endings were made in ignorance of each other.
        self.endings: Counter[tuple[str, str]] = Counter()
        self.shown: set[str] = set()
        self.clones = [folder / f"clone-{number}" for number in range(CLONES)]
        self._found(folder, with_driver)

    def _found(self, folder: Path, with_driver: bool) -> None:
        first = folder / "first"
        (first / "memory").mkdir(parents=True)
        (first / "memory/continuity.md").write_text(CONTINUITY)
        (first / ".gitattributes").write_text("".join(f"{line}\n" for line in merge_driver.ATTRIBUTES))
        git(first, "init", "-q", "--initial-branch=main")
        commit(first)
        git(folder, "clone", "-q", "--bare", "first", "origin")
        for clone in self.clones:
            git(folder, "clone", "-q", "origin", clone.name)
            if with_driver:
                merge_driver.activate(str(clone))

    def run(self, sessions: int) -> Counter[str]:
        for _ in range(sessions):
            # Now and then two sessions begin in the same second.
            self.now += 0 if self.random.random() < 0.05 else HOURS_APART * 3600
            clone = self.random.choice(self.clones)
            pulls, pushes = self.random.random() < 0.5, self.random.random() < 0.6
            if pulls:
                self.pull(clone)
            self.work(clone, random.Random(self.random.random()))
            if pushes:
                self.publish(clone)
        for clone in self.clones:
            self.publish(clone)
        self.audit(self.clones[-1])
        return self.tally

    def writer(self, clone: Path) -> Writer:
        return Writer(str(clone), clone.name, now=self.now)

    def sentence(self, dice: random.Random) -> str:
        self.sentences.append(f"Point {len(self.sentences)} concerns the {' '.join(dice.sample(WORDS, 4))}.")
        return self.sentences[-1]

    def work(self, clone: Path, dice: random.Random) -> None:
        api = ProjectMemory(self.writer(clone))
        current = sorted(Memory(WorkTree(str(clone))).current, key=lambda fact: fact.id)
        facts = [fact.id for fact in current if not fact.is_thread and fact.tier != "core"]
        threads = [fact.id for fact in current if fact.is_thread]
        if dice.random() < 0.6:
            self.ids.append(api.add(self.sentence(dice), kind=dice.choice(KINDS))["id"])
        if dice.random() < 0.35:
            self.ids.append(api.open_thread(self.sentence(dice))["id"])
        if threads and dice.random() < 0.4:
            api.update_thread(dice.choice(threads), self.sentence(dice))
        if threads and dice.random() < 0.25:
            api.close_thread(thread := dice.choice(threads[:CONTESTED]), self.sentence(dice))
            self.endings[thread, "closed"] += 1
        if facts and dice.random() < 0.2:
            self.ids.append(api.supersede(old := dice.choice(facts[:CONTESTED]), self.sentence(dice))["id"])
            self.endings[old, "superseded"] += 1
        api.log(self.sentence(dice), used=dice.sample(facts, min(len(facts), dice.randrange(3))))
        api.review(if_due=True)
        commit(clone)

    def publish(self, clone: Path) -> None:
        self.pull(clone)
        git(clone, "push", "-q")

    def pull(self, clone: Path) -> None:
        git(clone, "fetch", "-q")
        if git(clone, "merge", "-q", "--ff-only", "origin/main", check=False):
            return
        verb = "rebase" if self.clones.index(clone) < REBASING else "merge"
        events = {"merges"}
        done = git(clone, verb, "origin/main", check=False)
        while not done:
            events.add("stopped")
            result = resolve(self.writer(clone)).result
            if not (result["resolved"] or result["conflicts"]):
                raise RuntimeError(f"git {verb} stopped in {clone}, and not for a conflict in memory")
            if result["conflicts"]:
                events.add("person")
                self.decide(clone, result["conflicts"])
            git(clone, "add", "-A")
            done = git(clone, verb, "--continue", check=False)
        mechanical = [rule for rule in repairs.FIXES if rule != "stale-metadata"]
        if repairs.fix(self.writer(clone), mechanical).changed:
            events.add("mended")
            commit(clone)
        self.tally.update(events)

    def decide(self, clone: Path, conflicts: list[dict]) -> None:
        for conflict in conflicts:
            is_true = conflict["fact"] in self.clashing()
            self.tally["true" if is_true else "false"] += 1
            self.shown.add(conflict["fact"])
            if not is_true:
                print(f"not a true clash: {conflict}", file=sys.stderr)
        if left := resolve(self.writer(clone), keep_both=True).result["conflicts"]:
            raise RuntimeError(f"--keep-both left a conflict in {clone}: {left}")

    def clashing(self) -> set[str]:
        return {fact_id for (fact_id, _), times in self.endings.items() if times > 1}

    def audit(self, clone: Path) -> None:
        """Read as plain text, so that the check shares no parser with what it checks."""
        text = "\n".join(path.read_text() for path in (clone / "memory").rglob("*.md") if path.name != "INDEX.md")
        wanted = [*(f"<!-- id: {fact_id} |" for fact_id in self.ids), *self.sentences]
        errors = [each for each in ProjectMemory(self.writer(clone)).lint()["findings"] if each["level"] == "error"]
        self.tally["written"] = len(self.sentences)
        self.tally["lost"] = sum(each not in text for each in wanted)
        self.tally["errors"] = len(errors)
        # Two reviews' own threads can both be closed without a clash: the outcome is a formality.
        upkeep = ("close-stalled-threads", "reverify-invariants")
        self.tally["missed"] = sum(not each.startswith(upkeep) for each in self.clashing() - self.shown)


def commit(clone: Path) -> None:
    git(clone, "add", "-A")
    git(clone, "commit", "-q", "-m", "Work")


def isolate(home: Path) -> None:
    """Neither the machine's git settings nor its cache take part."""
    (home / "gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n")
    os.environ |= {
        "GIT_CONFIG_GLOBAL": str(home / "gitconfig"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_EDITOR": "true",
        "MEMTEND_CACHE_DIR": str(home / "cache"),
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sessions", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        isolate(Path(scratch))
        teams = [Team(Path(scratch, name), name == "driver", options.seed) for name in ("driver", "plain")]
        tallies = [team.run(options.sessions) for team in teams]
    print(f"{f'{CLONES} clones, {options.sessions} sessions, seed {options.seed}':50}{'driver':>8}{'no driver':>11}")
    for key, label in ROWS.items():
        print(f"{label:50}{tallies[0][key]:8}{tallies[1][key]:11}")
    return int(any(tally[key] for tally in tallies for key in ("lost", "false", "missed", "errors")))


if __name__ == "__main__":
    sys.exit(main())
