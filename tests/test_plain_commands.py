import shlex
import time

import pytest

from tests.support import CONTINUITY, Repo, continuity, fact, logs


@pytest.mark.parametrize(
    "command",
    [
        *["lint", "lint --strict --no-cache", "lint --json --root .", "brief", "brief --task about"],
        *["recall about a-b", "recall --json a-b", "recall zebra"],
        *["add 'Shipped yesterday.'", "add --id c-d Text --kind stack --agent Codex --json", "add 'All about a-b.'"],
        *["add - --id c-d", "log - --status fine", "log Done --status -", "recall -", "brief --task -"],
        *["log Done", "log Done --used a-b,a-b --used a-b --status fine --agent Codex --json", "log Done --used x-y"],
    ],
)
def test_the_path_without_click_gives_what_the_full_command_gives(tmp_path, monkeypatch, command):
    monkeypatch.setattr(time, "time", lambda: 1_790_000_000.0)
    results = []
    for name, bypassed in (("plain", "memtend.cli.root.invoke"), ("full", "memtend.cli.plain.run")):
        repo = Repo.create(tmp_path / name, {CONTINUITY: continuity(fact("a-b")), **logs(12)})
        with monkeypatch.context() as patch:
            patch.setattr(bypassed, lambda *_: None)
            results.append((repo.run(*shlex.split(command), stdin=b"\xef\xbb\xbfAbout `it`.\r\n"), repo.files()))
    assert results[0] == results[1]
    assert results[0][0].out or results[0][0].err
