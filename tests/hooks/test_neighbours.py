"""Two sessions in one work tree: each answers for its own changes."""

import time

import pytest

from tests.hooks.agents import ALL, Claude


def tick():
    time.sleep(0.05)  # past the file system's clock tick


@pytest.fixture
def project(repo):
    repo.commit({"app.py": "1\n", "lib.py": "1\n", "build.sh": "echo 2 > app.py\n"})
    tick()
    return repo


def begin(project, kind=Claude):
    sessions = kind(project, "writer"), Claude(project, "reader")
    for agent in sessions:
        agent.start()
        agent.prompt("hello")
    tick()
    return sessions


def log(agent):
    tick()
    agent.repo.ok("log", "Counted on.", "--agent", agent.session)
    agent.ran("memtend log -")
    tick()


@pytest.mark.parametrize("kind", ALL)
@pytest.mark.parametrize("command", ["", "echo 2 > app.py", "sh build.sh", "git rm -q app.py"])
def test_only_the_session_that_edited_is_reminded(project, kind, command):
    writer, reader = begin(project, kind)
    reader.run("cat app.py")
    writer.run(command) if command else writer.edit("app.py", "2\n")
    reader.ran("make build")
    assert reader.stop() == ""
    assert "1 tracked file" in writer.stop()


def test_a_command_that_has_not_ended_is_not_blamed_on_a_neighbour(project):
    writer, reader = begin(project)
    project.write({"app.py": "2\n"})
    assert reader.stop() == ""
    reader.ran("pytest")
    writer.ran("sh build.sh")
    assert (reader.stop(), bool(writer.stop())) == ("", True)


def test_each_is_reminded_of_its_own_files_and_a_neighbours_log_covers_nothing(project):
    first, second = begin(project)
    first.edit("app.py", "2\n")
    tick()
    second.edit("lib.py", "2\n")
    log(second)
    assert second.stop() == ""
    assert "1 tracked file" in first.stop()


@pytest.mark.parametrize("has_logged", [False, True])
def test_a_file_that_a_neighbour_edits_later_counts_from_ones_own_edit(project, has_logged):
    first, second = begin(project)
    first.edit("app.py", "2\n")
    log(first) if has_logged else tick()
    second.edit("app.py", "3\n")
    assert (bool(first.stop()), bool(second.stop())) == (not has_logged, True)


def test_a_neighbour_at_rest_takes_no_change_away(project):
    writer, reader = begin(project)
    reader.stop()
    tick()
    project.write({"app.py": "2\n"})
    assert (reader.stop(), bool(writer.stop())) == ("", True)
