"""Catches and false alarms of the contradiction test: python benchmarks/contradiction_accuracy.py"""

from pathlib import Path

from memtend.checks.contradictions import conflict


def main() -> None:
    lines = Path(__file__).with_name("contradiction_pairs.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split(" | ") for line in lines if not line.startswith("#")]
    for wanted in ("conflict", "compatible"):
        pairs = [(first, second) for label, first, second in rows if label == wanted]
        wrong = [pair for pair in pairs if bool(conflict(*pair)) != (wanted == "conflict")]
        print(f"{wanted}: {len(pairs) - len(wrong)} of {len(pairs)} right")
        for pair in wrong:
            print(f"  wrong: {' | '.join(pair)}")


if __name__ == "__main__":
    main()
