import pytest

from tests.support import CONTINUITY, continuity, fact, logs


@pytest.mark.parametrize(
    "command",
    [
        "lint",
        "lint --strict --no-cache",
        "lint --json --root .",
        "brief",
        "recall about a-b",
        "recall --json a-b",
        "recall zebra",
    ],
)
def test_the_path_without_click_gives_what_the_full_command_gives(repo, monkeypatch, command):
    repo.write({CONTINUITY: continuity(fact("a-b")), **logs(12)})
    with monkeypatch.context() as patch:
        patch.setattr("memtend.cli.root.invoke", None)
        plain = repo.run(*command.split())
    monkeypatch.setattr("memtend.cli.plain.run", lambda *_: None)
    assert plain == repo.run(*command.split())
    assert plain.out or plain.err
