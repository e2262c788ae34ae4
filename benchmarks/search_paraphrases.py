"""How often `add` names the fact that a new sentence repeats, contradicts or merely relates to. Nothing is written.

Each line of PAIRS is {"id": ID, "kind": LABEL, "text": SENTENCE}. It is tried on each memory that has that id.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from memtend import open_memory
from memtend.core.memory import Memory
from memtend.store.work_tree import WorkTree


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("repositories", type=Path, nargs="+", help="checkouts that have a memory")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.pairs.read_text("utf-8").splitlines() if line.strip()]
    named = defaultdict(list)
    for repository in options.repositories:
        ids, memory = Memory(WorkTree(str(repository))).by_id, open_memory(repository, dry_run=True)
        for row in rows:
            if row["id"] in ids:
                similar = memory.add(row["text"])["similar"]
                named[row["kind"]].append(any(each["id"] == row["id"] for each in similar))
    for kind, answers in named.items():
        print(f"{kind}: the fact is named for {sum(answers)} of {len(answers)}")


if __name__ == "__main__":
    main()
