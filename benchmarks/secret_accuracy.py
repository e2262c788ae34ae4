"""Print the secret scanner's found and false-alarm rates on the model-labelled samples, or on the sets named."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from memtend.secrets.scanner import scan
from tests.secrets.samples import draws, is_covered, templates

DRAWS = 70
SETS = (
    "tokens",
    "syntax",
    "personal",
    "second-secrets",
    "third-secrets",
    "lookalikes",
    "second-lookalikes",
    "third-lookalikes",
)


def is_wrong(sample):
    spans = scan(sample.text)
    return not is_covered(sample, spans) if sample.secrets else bool(spans)


def main():
    for name in sys.argv[1:] or SETS:
        wrong = {template: sum(map(is_wrong, draws(name, template, DRAWS))) for template in templates(name)}
        total, errors = len(wrong) * DRAWS, sum(wrong.values())
        label, count = ("false alarms", errors) if "lookalikes" in name else ("found", total - errors)
        print(f"{name}: {len(wrong)} templates, {label} {count}/{total} ({count / total:.1%})")
        for template, times in wrong.items():
            if times:
                print(f"  {times:3} wrong: {template[:110]}")


if __name__ == "__main__":
    main()
