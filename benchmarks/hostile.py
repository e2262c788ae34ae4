"""Lint files that are built to be slow, each under a cap on memory and time. Needs a POSIX system.

Each is tried at two sizes. A ratio near 5 between them is linear growth; quadratic would be 25.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from memtend.core import layout

SECONDS, BYTES = 120, 2 * 2**30
FOOTER = "<!-- id: a-b | created: 2026-03-02 | last_used: 2026-03-02 | uses: 1 | tier: working -->"
UNITS = [
    *["Zm9v_-Yg9", "a.", "secret-", "password=", " ", "(", "()", "`", "[", "<!--", "<!-- id:", "*", "|", "a, ", "> "],
    *["\n", "- a\n", "# a\n", "```\n", "<!-- a -->\n", "serves: a-b, ", "1. "],
]
PLACES = {
    layout.CONTINUITY: f"## Project State\n- **last_review:** x\n## Facts\n- Text {{}}\n  {FOOTER}\n",
    f"{layout.SESSIONS}2026-03-02-100000.md": "# Session\n**Agent:** a\n## Memory References\n- Referenced: {}\n",
    layout.POLICY: "- archive_window: {}\n",
    layout.INDEX: "- a-b — {}\n",
    f"{layout.SKILLS}/a/SKILL.md": "---\nname: {}\n---\n",
}


def lint(path: str, text: str) -> float:
    """Seconds taken, or infinity if lint crashed or hit a cap."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in {layout.CONTINUITY: "", path: text}.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(content, "utf-8")
        started = time.perf_counter()
        try:
            done = subprocess.run(
                [os.path.join(os.path.dirname(sys.executable), "memory-lint"), "--no-cache", "--root", folder],
                capture_output=True,
                timeout=SECONDS,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES)),
            )
        except subprocess.TimeoutExpired:
            return float("inf")
        return time.perf_counter() - started if done.returncode in (0, 1) else float("inf")


def main(size: int) -> int:
    worst = 0.0
    for path, template in PLACES.items():
        for unit in UNITS:
            small = lint(path, template.format(unit * (size // 5 // len(unit))))
            large = lint(path, template.format(unit * (size // len(unit))))
            worst = max(worst, large)
            print(f"{path:40}{unit!r:18}{small:6.2f} s{large:7.2f} s{large / small:6.1f}x", flush=True)
    print(f"slowest: {worst:.1f} s; a 17 MiB file is refused in {lint(layout.CONTINUITY, 'a' * 17 * 2**20):.2f} s")
    return int(worst > SECONDS)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 5_000_000))
