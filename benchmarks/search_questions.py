"""Score `recall` and the prompt hook on prompts that avoid the facts' own words, beside grep and BM25.

Each line of QUESTIONS is {"q": PROMPT, "ids": [ID, ...]}, with no ids if no fact bears on the prompt.
Search goes by meaning too if `memtend embed` has turned that on.
"""

import argparse
import json
from pathlib import Path
from statistics import mean

from baselines import BASELINES

from memtend.recall import serve
from memtend.store.workspace import Workspace


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a checkout that has a memory")
    parser.add_argument("questions", type=Path)
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.questions.read_text("utf-8").splitlines() if line.strip()]
    answerable = {row["q"]: set(row["ids"]) for row in rows if row["ids"]}
    others = [row["q"] for row in rows if not row["ids"]]
    print(f"{len(answerable)} prompts with an answer, {len(others)} without")

    with Workspace(str(options.repository.resolve())) as workspace:
        methods = {**BASELINES, "memtend": lambda _, prompt: [each["id"] for each in serve.recall(workspace, prompt)]}
        for name, rank in methods.items():
            hits = [bool(right & set(rank(workspace.memory, prompt)[:5])) for prompt, right in answerable.items()]
            print(f"{name}: hit@5 {mean(hits):.2f}")
        named = [bool(right & set(serve.relevant(workspace, prompt).shown)) for prompt, right in answerable.items()]
        spoke = [bool(serve.relevant(workspace, prompt).shown) for prompt in others]
    print(f"prompt hook: names a right fact for {sum(named)} of {len(named)}; speaks on {sum(spoke)} of {len(spoke)}")


if __name__ == "__main__":
    main()
