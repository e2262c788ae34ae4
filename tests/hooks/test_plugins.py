"""This repository as a plugin: the committed files, run as each harness runs them."""

import json
import runpy
import shutil
import time

import pytest

from memtend.harnesses.harness import with_settings
from memtend.setup import shipped
from tests.hooks.agents import DENIED, Claude, Codex, Cursor, Gemini, spooled, wire
from tests.support import CHECKOUT, CONTINUITY, Repo, continuity, fact

KINDS = (Claude, Codex, Gemini, Cursor)
MEMORY = continuity(
    fact("cents", "Amounts are whole cents.", scope="billing/**"),
    fact("no-force", "Others build on pushed commits.", tier="core", **{"forbid-command": "git push --force"}),
)


@pytest.fixture
def project(tmp_path):
    repo = Repo.create(tmp_path / "the shop", {CONTINUITY: MEMORY, "billing/tax.py": "RATE = 5\n"})
    repo.commit()
    time.sleep(0.02)  # past the file system's clock tick
    return repo


@pytest.fixture
def without_memtend(tmp_path):
    (folder := tmp_path / "system").mkdir()
    for name in ("git", "sh"):
        (folder / name).symlink_to(shutil.which(name))
    return {"PATH": str(folder)}


def with_plugin(kind, repo, env=None):
    """An agent whose hooks are the plugin's. It is installed under a path with a space."""
    harness = with_settings()[kind.name]
    installed = repo.path.parent / "my plugins" / kind.name
    shutil.copytree(CHECKOUT / harness.plugin.folder / "hooks", installed / "hooks", dirs_exist_ok=True)

    class Plugged(kind):
        def commands(self, event):
            entries = json.loads((installed / "hooks/hooks.json").read_text())["hooks"][self.events[event]]
            return [handler["command"] for entry in entries for handler in entry.get("hooks", [entry])]

    return Plugged(repo, in_shell=True, env={harness.plugin.variable: str(installed), **(env or {})})


def run_in(folder, agent, event):
    (command,) = agent.commands(event)
    result = Repo(folder).shell(shutil.which("sh"), "-c", command, stdin=agent.payload(event, {}), env=agent.env)
    assert (result.code, result.err) == (0, "")
    return result.out


def test_the_committed_files_are_what_the_vendors_modules_give():
    files = runpy.run_path(str(CHECKOUT / "plugins/generate.py"))["files"]()
    stale = [path for path, text in files.items() if (CHECKOUT / path).read_text("utf-8") != text]
    present = {path.relative_to(CHECKOUT).as_posix() for path in CHECKOUT.glob("plugins/*/*/*") if path.is_file()}
    assert (stale, present - files.keys()) == ([], set()), "run: make plugins"


@pytest.mark.parametrize("kind", KINDS)
def test_the_plugin_alone_briefs_delivers_denies_and_reminds(project, kind):
    agent = with_plugin(kind, project)
    assert "pushed commits" in agent.start()
    assert "whole cents" in "".join(agent.use(agent.read_call("billing/tax.py")))
    assert agent.before(agent.command_call("git push --force")).startswith(DENIED)
    agent.edit("billing/tax.py", "RATE = 6\n")
    assert "no log covers" in agent.stop()


@pytest.mark.parametrize("kind", KINDS)
def test_beside_the_repositorys_own_hooks_it_acts_once(project, kind):
    wire(project, kind.name)
    plugin, own = with_plugin(kind, project), kind(project)
    assert [bool(agent.start()) for agent in (plugin, own)] == [True, False]
    event, call = own.shell_call("python billing/tax.py && cat billing/tax.py", 0, "")
    told = [own.before(call), plugin.before(call), own.send(event, **call), plugin.send(event, **call)]
    assert "".join(told).count("whole cents") == 1
    assert len(spooled(project)) == 1


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("is_installed", [True, False])
def test_a_repository_with_no_memory_is_left_alone(project, without_memtend, kind, is_installed):
    inner = Repo.create(project.path / "vendor", {"app.py": "1\n"})  # the memory above it is not its own
    agent = with_plugin(kind, inner, None if is_installed else without_memtend)
    before = project.files()
    assert agent.start() + agent.ran("make") + agent.stop() == ""
    assert project.files() == before and not list(project.path.rglob(".memtend"))


def test_the_memory_of_the_clone_that_holds_the_plugin_is_not_served(project, tmp_path):
    agent = with_plugin(Cursor, Repo.create(tmp_path / "other", {"app.py": "1\n"}))
    assert run_in(project.path, agent, "start") == ""


@pytest.mark.parametrize("kind", KINDS)
def test_a_missing_memtend_is_told_of_at_the_start_only(project, without_memtend, kind):
    agent = with_plugin(kind, project, without_memtend)
    answer = json.loads(run_in(project.path / "billing", agent, "start"))
    shown = answer.pop("systemMessage", None)
    assert "pipx install" in agent.context("start", answer)
    assert shown == (None if kind is Cursor else agent.context("start", answer))
    assert agent.before(agent.command_call("git push --force")) + agent.stop() == ""


def test_the_clones_own_memtend_is_found(project, without_memtend):
    project.git("config", "memtend.path", shipped.location())
    assert "pushed commits" in with_plugin(Claude, project, without_memtend).start()
