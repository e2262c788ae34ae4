from memtend.store.nesting import memories_above, nearest_memory, repository_top


def with_memory(folder):
    (folder / "memory").mkdir(parents=True)
    (folder / "memory/continuity.md").write_text("# Continuity\n")
    return str(folder)


def test_memories_above_come_nearest_first_and_stop_at_the_repository(tmp_path):
    with_memory(tmp_path)
    top, group, package = (with_memory(tmp_path / path) for path in ("repo", "repo/apps", "repo/apps/web/shop"))
    (tmp_path / "repo/.git").mkdir()
    assert memories_above(package) == [group, top]
    assert memories_above(top) == []
    assert repository_top(package) == top


def test_a_path_belongs_to_the_nearest_memory_and_a_submodule_to_none_of_its_parent(tmp_path):
    top, package = with_memory(tmp_path), with_memory(tmp_path / "api")
    (tmp_path / ".git").mkdir()
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/.git").write_text("gitdir: ../.git/modules/lib\n")
    assert nearest_memory(f"{package}/not/yet.py") == nearest_memory(package) == package
    assert nearest_memory(f"{top}/web/app.py") == top
    assert nearest_memory(f"{top}/lib/code.py") == ""
