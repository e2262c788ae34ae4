import json
import os
import re
import sys
import zipfile

import pytest
import yaml

from memtend.setup import cloud
from tests.support import fake_token

SOURCE = "git+https://example.com/acme/memtend.git@v2"
STEPS, ENVIRONMENT = ".github/workflows/copilot-setup-steps.yml", ".cursor/environment.json"
LINE = cloud.command(SOURCE, with_mcp=False)
WORKFLOW = "on: workflow_dispatch\njobs:\n  copilot-setup-steps:\n    runs-on: ubuntu-latest\n    steps:\n"


def steps(repo):
    return yaml.safe_load(repo.read(STEPS).lstrip("\ufeff"))["jobs"]["copilot-setup-steps"]["steps"]


def test_each_vendor_gets_its_file_or_a_line_to_paste(empty):
    out = empty.ok("init", "--cloud", "--from", SOURCE).out
    assert "Claude Code on the web and Codex cloud" in out and LINE in out and f'"{SOURCE}"' in LINE
    assert steps(empty) == [{"uses": "actions/checkout@v6"}, {"name": "Install memtend", "run": f"{LINE}\n"}]
    assert json.loads(empty.read(ENVIRONMENT)) == {"install": LINE}
    before = empty.files()
    assert {".cursor/hooks.json", ".github/hooks/memtend.json"} <= before.keys()
    assert LINE in empty.ok("init", "--cloud").out
    assert empty.ok("init").out.startswith("Nothing to change.") and empty.files() == before
    empty.ok("uninstall")
    assert not {STEPS, ENVIRONMENT} & empty.files().keys()


@pytest.mark.parametrize(
    "workflow",
    [
        f"{WORKFLOW}      - run: npm ci\n",
        f"{WORKFLOW}    - run: npm ci\n",
        f"{WORKFLOW}      - run: |\n          npm ci\n\n    timeout-minutes: 5 # slow\n",
        f"\ufeff{WORKFLOW}      - run: npm ci # first\n".replace("\n", "\r\n"),
    ],
    ids=["plain", "no indent", "more keys", "windows"],
)
def test_the_teams_files_are_extended_renewed_and_given_back(empty, workflow):
    files = {STEPS: workflow, ENVIRONMENT: '{\n    "install": "cd web && npm ci # all",\n    "start": "make up"\n}\n'}
    empty.write(files).ok("init", "--cloud", "--from", "git+https://example.com/old.git")
    empty.ok("init", "--from", SOURCE)
    assert [step["run"].strip() for step in steps(empty)] == ["npm ci", LINE]
    assert json.loads(empty.read(ENVIRONMENT)) == {"install": f"{LINE}; cd web && npm ci # all", "start": "make up"}
    empty.ok("uninstall")
    assert {path: empty.read(path) for path in files} == files


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (STEPS, "jobs: ["),
        (STEPS, "jobs:\n  other: {}\n"),
        (ENVIRONMENT, "// ours\n{}"),
        (ENVIRONMENT, '{"install": 1}'),
    ],
)
def test_a_file_that_cannot_be_edited_is_left_with_what_to_add(empty, path, text):
    out = empty.write({path: text}).ok("init", "--cloud", "--from", SOURCE).out
    assert empty.read(path) == text and re.search(rf"- {path} .*{re.escape(LINE)}", out)


def test_only_the_named_vendors_and_those_on_the_forge_are_served(empty):
    out = empty.ok("init", "--cloud", "--harness", "claude", "--from", SOURCE).out
    assert f"memtend[mcp] @ {SOURCE}" in out and "Codex" not in out and ENVIRONMENT not in empty.files()
    empty.git("remote", "add", "origin", "https://gitlab.com/acme/shop.git")
    empty.ok("init", "--cloud")
    assert ENVIRONMENT in empty.files() and STEPS not in empty.files()


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--from", "memtend"),
        ("--from", "./a'; touch x; '"),
        ("--from", "./$(touch x)"),
        ("--from", f"https://me:{fake_token()}@example.com/a.git"),
        ("--from", SOURCE, "--harness", "gemini"),
    ],
    ids=["no source", "bare name", "quote", "substitution", "credential", "no hosted agent"],
)
def test_bad_usage_writes_nothing(empty, monkeypatch, options):
    monkeypatch.setattr("memtend.setup.ci_jobs._installed_source", lambda: "")
    assert empty.run("init", "--cloud", *options).code == 2
    assert empty.files() == {}


def test_the_line_installs_from_the_source_and_activates_the_clone(empty, tmp_path):
    """The wheel is a stand-in, so that no index is needed."""
    wheel, info, home = tmp_path / "my wheels/memtend-9-py3-none-any.whl", "memtend-9.dist-info", tmp_path / "a home"
    wheel.parent.mkdir()
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("stand_in.py", "import sys\ndef main(): print('ran', *sys.argv[1:])\n")
        archive.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: memtend\nVersion: 9\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/entry_points.txt", "[console_scripts]\nmemtend = stand_in:main\n")
        archive.writestr(f"{info}/RECORD", "")
    empty.write({".agent/memtend.json": "{}"})
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    environment = {"HOME": str(home), "PATH": path, "PIP_NO_INDEX": "1"}
    result = empty.shell("sh", "-c", cloud.command(str(wheel), with_mcp=False), env=environment)
    assert (result.code, result.out) == (0, "ran init\n"), result
    assert empty.shell(home / ".local/bin/memtend", "brief").out == "ran brief\n"
