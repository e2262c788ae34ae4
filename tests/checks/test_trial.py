from memtend.checks.rules import Rule
from memtend.checks.trial import trial
from tests.support import Repo

RULE = Rule("no-print", "Use the logger.", texts=["print("], edits=["*.lock"])


def counts(repo, **options):
    result = trial(str(repo.path), RULE, **options).as_json()
    return [result[key] for key in ("tree_hits", "tree_files", "commits_tripped", "commits_tried", "complete")]


def history(repo):
    repo.commit({"a.py": "print(1)\nprint(2)\n", ".gitignore": "out\n", "out": "print(3)"})
    repo.commit({"a.py": None, ":b c.py": "print(1)\nprint(2)\n"})
    repo.commit()
    repo.commit({"x.lock": ""})
    return repo


def test_it_counts_the_tree_and_the_commits(repo):
    assert counts(history(repo)) == [3, 2, 2, 4, True]
    assert "stopped 2 of the last 4 commits" in trial(str(repo.path), RULE).lines()[1]


def test_with_no_commits(repo):
    assert counts(repo.write({"a.py": "print(1)"})) == [1, 1, 0, 0, True]


def test_the_edge_of_a_shallow_clone_is_no_change(repo, tmp_path):
    Repo(tmp_path).git("clone", "-q", "--depth=2", history(repo).path.as_uri(), "clone")
    assert counts(Repo(tmp_path / "clone")) == [3, 2, 1, 1, True]


def test_it_says_when_it_ran_out_of_time(repo):
    assert counts(history(repo), seconds=0) == [0, 0, 0, 0, False]
