import io
import sys

import pytest

from memtend.store import progress


def shown(monkeypatch, is_terminal=True, term="xterm", quiet_seconds=0, stop_at=None):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setenv("TERM", term)
    monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
    monkeypatch.setattr(sys, "stderr", stream)
    seen = []
    for item in progress.track(range(1200), "Reading logs"):
        if item == stop_at:
            break
        seen.append(item)
    assert seen == list(range(stop_at or 1200))
    return stream.getvalue()


@pytest.mark.parametrize("stop_at", [None, 5])
def test_a_terminal_gets_a_line_that_is_cleared_afterwards(monkeypatch, stop_at):
    text = shown(monkeypatch, stop_at=stop_at)
    assert text.startswith("\r\x1b[KReading logs: 1 of 1,200")
    assert text.endswith("\r\x1b[K")


@pytest.mark.parametrize("setting", [{"is_terminal": False}, {"term": "dumb"}, {"quiet_seconds": 3600}])
def test_a_pipe_a_dumb_terminal_and_quick_work_get_nothing(monkeypatch, setting):
    assert shown(monkeypatch, **setting) == ""
