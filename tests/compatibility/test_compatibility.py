"""What a release offered keeps working, and what it wrote keeps opening."""

import json
import shutil

import pytest

from tests.compatibility import surface
from tests.support import Repo


def test_the_public_surface(tmp_path):
    found, recorded = surface.surface(tmp_path / "repo"), surface.recorded()
    assert sorted(recorded - found) == [], "these were released, and must keep working"
    assert sorted(found - recorded) == [], "record these with: python -m tests.compatibility.surface"


@pytest.fixture
def stored(tmp_path):
    return Repo.create(shutil.copytree(surface.HERE / "format-1", tmp_path / "repo"))


def test_format_1_opens_whole(stored):
    stored.ok("lint", "--strict")
    expected = json.loads((surface.HERE / "format-1.json").read_text("utf-8"))
    # 0.1.0 showed the backslashes that it had added to keep this text from being a heading and a comment.
    for fields in expected.values():
        fields["text"] = fields["text"].replace(r"\## Not a heading <\!--", "## Not a heading <!--")
    assert stored.memory.by_id.keys() == expected.keys()
    for fact_id, fields in expected.items():
        assert stored.ok("show", fact_id, "--json").json.items() >= fields.items()
    states = {row["id"]: row["state"] for row in stored.ok("thread", "list", "--all", "--json").json["threads"]}
    assert (states["accept-euros"], states["open-kiosk"]) == ("blocked", "dropped")
    assert (
        stored.ok("recall", "--in", "logs", "--json", "pagination")
        .json["results"][0]["path"]
        .startswith("memory/imported/")
    )


def test_format_1_can_be_written_to(stored):
    assert stored.ok("import", "--json").json["changed"] == []
    for command in (["use", "old-fonts"], ["log", "Done."], ["review"], ["lint", "--strict"]):
        stored.ok(*command)
    assert stored.memory.by_id["old-fonts"].section == "Conventions"


def test_a_format_1_lesson_is_still_recognised(stored):
    payload = {"session_id": "a", "tool_name": "Bash", "tool_input": {"command": "python app.py"}}
    payload["error"] = "Exit code 1\nModuleNotFoundError: No module named 'flask'"
    assert "pip install" in stored.run("hook", "tool-failure", stdin=json.dumps(payload).encode()).out


@pytest.fixture
def second(tmp_path):
    return Repo.create(shutil.copytree(surface.HERE / "format-2", tmp_path / "repo"))


def test_format_2_opens_whole(second):
    expected = json.loads((surface.HERE / "format-2.json").read_text("utf-8"))
    assert {each["id"] for each in second.ok("export").json["facts"]} == expected.keys()
    for fact_id, fields in expected.items():
        assert second.ok("show", fact_id, "--json").json.items() >= fields.items()


@pytest.mark.parametrize("is_folded", [False, True])
def test_what_format_2_stores_keeps_its_meaning(second, is_folded):
    if is_folded:
        assert second.ok("review", "--json").json["folded"] == 8
    # With no contradiction, since the two timeouts are marked distinct.
    assert second.findings() == [("branch-clash", "backup-time-b58be1")]
    assert [each["id"] for each in second.ok("approve", "--json").json["waiting"]] == ["decimal-money"]
    assert second.ok("status", "--json").json["status"] == "beta"
    assert "plain-handlers" in second.ok("recall", "--for", "src/api.py").out
    assert second.ok("recall", "deploys on Tuesday", "--json").json["results"][0]["source"] == "platform"
    assert "Never log card numbers." in second.ok("brief").out
    assert second.write({".cursorrules": "- Never log card numbers.\n"}).ok("import", "--json").json["changed"] == []
    second.commit()
    second.write({"src/pool.py": "POOL_SIZE = 8\n", "gen/client.py": "", "src/run.sh": "a || b\n"}).git("add", "-A")
    assert second.findings("--staged").count(("forbidden", "house-rules")) == 2
    assert second.run("verify", "pool-size", "--json").json["facts"][0]["state"] == "drifted"
