"""Precision and recall of proposals on the model-labelled traces: python benchmarks/lessons.py"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.learn import traces


def main() -> None:
    for path in sorted(traces.FOLDER.glob("*.txt")):
        batch = traces.parse(path.read_text(encoding="utf-8"))
        right, wrong, missed = traces.score(batch)
        made, wanted = right + len(wrong), right + len(missed)
        print(f"{path.stem}: {len(batch)} traces, {sum(not trace.labels for trace in batch)} with nothing to learn")
        precision, recall = right / max(made, 1), right / wanted
        print(f"  precision {right}/{made} = {precision:.2f}, recall {right}/{wanted} = {recall:.2f}")
        for label, lines in (("wrong", wrong), ("missed", missed)):
            for line in lines:
                print(f"  {label}: {line}")


if __name__ == "__main__":
    main()
