"""Config, remotes and history through GitPython."""

import pytest

from memtend.core.errors import Refusal
from memtend.setup import merge_driver
from memtend.store import history
from tests.support import CONTINUITY, Repo

KEY = "merge.memtend.driver"


def test_a_setting_from_a_linked_work_tree_is_the_whole_clones(repo, tmp_path):
    repo.commit({"a": ""})
    linked = str(tmp_path / "linked")
    repo.git("worktree", "add", "-q", linked)
    before = repo.write({".git/config": repo.read(".git/config") + "# mine\n"}).read(".git/config")
    history.set_config(linked, KEY, merge_driver.COMMAND)
    assert history.get_config(str(repo.path), KEY, local=True) == merge_driver.COMMAND
    history.remove_config_section(linked, "merge.memtend")
    assert repo.read(".git/config") == before


def test_unsetting_leaves_a_global_setting(repo):
    root = str(repo.path)
    repo.git("config", "--global", KEY, "global")
    history.set_config(root, KEY, "local")
    for _ in range(2):
        history.unset_config(root, KEY)
    assert (history.get_config(root, KEY), history.get_config(root, KEY, local=True)) == ("global", "")


def test_a_config_that_cannot_be_written_is_refused(repo):
    root = str(repo.path)
    history.set_config(root, KEY, "old")
    repo.write({".git/config.lock": ""})
    with pytest.raises(Refusal):
        history.set_config(root, KEY, "new")
    with pytest.raises(Refusal):
        history.unset_config(root, KEY)
    with pytest.raises(Refusal):
        history.remove_config_section(root, "merge.memtend")
    assert history.get_config(root, KEY) == "old"


def test_origin_is_preferred_to_the_first_remote(repo, tmp_path):
    repo.commit({"a": ""})
    linked = str(tmp_path / "linked")
    repo.git("worktree", "add", "-q", linked)
    assert history.remote_url(linked) == ""
    for name in ("fork", "origin"):
        repo.git("remote", "add", name, f"https://example.com/{name}")
        assert history.remote_url(linked) == f"https://example.com/{name}"


def test_the_history_of_a_sha256_repository(repo, tmp_path):
    repo.git("init", "-q", "--object-format=sha256", str(tmp_path / "new"))
    new = Repo(tmp_path / "new")
    new.commit({CONTINUITY: "# Continuity\n"})
    (milestone,) = history.read(str(new.path)).milestones
    assert history.merge_base(str(new.path), "HEAD", "HEAD") == milestone.commit
