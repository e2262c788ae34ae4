"""Real agent clients, sealed from the network and driven by a scripted model. `make test-clients` runs these."""

import importlib.util
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from shlex import quote

import pytest

from tests.support import CHECKOUT, SHARED, Repo

DRIVER = SHARED / "tools/clients.py"
CLIENTS = ("claude", "codex", "gemini", "copilot", "opencode")


@pytest.fixture(scope="session")
def driver():
    if not DRIVER.is_file():
        pytest.skip("the driver, ../shared/tools/clients.py, is not here")
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        pytest.skip("the clients are fetched for Linux on x86-64")
    for program in ("npm", "node", "unshare", "ip"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    if subprocess.run(["unshare", "-n", "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a network namespace, so the clients cannot be sealed")
    spec = importlib.util.spec_from_file_location("clients", DRIVER)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="session")
def programs(driver):
    """The folder with the clients. They are fetched once; delete .clients/ for newer ones."""
    try:
        return driver.install(Path(os.environ.get("CLIENTS_FOLDER") or CHECKOUT / ".clients"))
    except subprocess.CalledProcessError:
        pytest.skip("npm could not fetch the clients")


class Agent:
    """One client, in a repository that `init` has wired for it."""

    def __init__(self, name, folder, driver, programs):
        self.name = name
        self.repo = Repo.create(folder / "shop", {"app.py": "print('shop')\n"})
        self.repo.ok("init", "--harness", name)
        self._folder = folder
        self._driver = driver
        self._programs = programs
        self.home = None  # if set, every session has this one

    def new_home(self):
        home = Path(tempfile.mkdtemp(prefix="home-", dir=self._folder))
        shutil.copy(Path.home() / ".gitconfig", home)
        # OpenCode tries to fetch a package before it loads any plugin, and would keep trying for a minute.
        (home / ".npmrc").write_text("offline=true\n")
        return home

    def session(self, *steps, prompt="Carry on.", tool_on_path=True):
        """The requests that the model was sent, as JSON texts. The one after a step holds its result."""
        return self._drive(self.name, steps, prompt, tool_on_path)

    def manage(self, command):
        """The status and output of a client's own command. It runs as a step of Claude Code, to be sealed too."""
        output, status = self._folder / "output", self._folder / "status"
        self._drive("claude", [["shell", f"sh -c {quote(f'({command}) >{output} 2>&1; echo $? >{status}')}"]])
        return int(status.read_text()), output.read_text()

    def _drive(self, client, steps, prompt="Carry on.", tool_on_path=True):
        home = self.home or self.new_home()
        folders = [str(self._programs), os.path.dirname(shutil.which("node")), "/usr/bin", "/bin"]
        if tool_on_path:
            folders.insert(0, os.path.dirname(sys.executable))
        seen = self._driver.drive(client, self.repo.path, home, prompt, list(steps), os.pathsep.join(folders))
        assert seen["exit"] == 0 and len(seen["requests"]) > len(steps), seen["output"]
        return seen["requests"]


@pytest.fixture(params=CLIENTS)
def agent(request, tmp_path, driver, programs):
    return Agent(request.param, tmp_path, driver, programs)
