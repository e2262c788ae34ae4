"""Fuzz one target with atheris: python fuzz/run.py TARGET [libFuzzer options, such as -max_total_time=60]

A failing input is saved as crash-* in the working directory. Give its path as an option to run it again.
"""

import os
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["memtend"]):
    from targets import TARGETS

if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
    sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
target = TARGETS[sys.argv[1]]
scratch = Path(tempfile.mkdtemp())
os.environ["HOME"] = os.environ["MEMTEND_CACHE_DIR"] = tempfile.mkdtemp()
for number, seed in enumerate(target.inputs()):
    (scratch / str(number)).write_bytes(seed)
replaying = any(os.path.isfile(option) for option in sys.argv[2:])
words = Path(__file__).with_name("words.txt")
options = ["-timeout=10", f"-dict={words}", *sys.argv[2:], *([] if replaying else [str(scratch)])]
atheris.Setup([sys.argv[0], *options], target.check)
atheris.Fuzz()
