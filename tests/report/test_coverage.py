import pytest

from memtend.report import coverage

FILES = ["README.md", "docs/README.md", "src/net/client.py", "src/net/pool.py", "src/net/notes.txt", "src/pay/card.py"]
LISTS = ("scope", "checks", "forbid_command", "forbid_text", "forbid_edit")


def row(id="a-1", text="", **fields):
    return {"id": id, "text": text} | {key: [fields[key]] if key in fields else [] for key in LISTS}


def tied(fact, files=FILES):
    return {place.path: place.reasons["a-1"] for place in coverage.places([fact], files) if place.reasons}


@pytest.mark.parametrize(
    ("fact", "expected"),
    [
        (
            row(text="See `README.md`, `pool.py`."),
            {"README.md": "cites `README.md`", "src/net/pool.py": "cites `pool.py`"},
        ),
        (row(text="In `src/pay/`."), {"src/pay": "cites `src/pay`"}),
        (row(text="Set `log.level` in `other/repo.py`."), {}),
        (row(checks="src/net/pool.py defines Pool"), {"src/net/pool.py": "checks that it defines `Pool`"}),
        (row(checks="none"), {}),
        (row(scope="src/net/**"), {"src/net": "has the scope `src/net/**`"}),
        (row(scope="src/{pay,new}/"), {"src/pay": "has the scope `src/{pay,new}/`"}),
        (row(scope="*.md"), {"README.md": "has the scope `*.md`", "docs/README.md": "has the scope `*.md`"}),
        (row(forbid_edit="gen/api/*.py"), {"gen/api": "forbids editing `gen/api/*.py`"}),
        (row(forbid_text="print(", scope="src/pay"), {"src/pay": "forbids adding `print(` to `src/pay`"}),
        (row(forbid_text="print("), {"": "forbids adding `print(` anywhere"}),
        (row(forbid_command="git push -f"), {"": "forbids running `git push -f`"}),
    ],
)
def test_a_fact_is_placed_where_it_applies(fact, expected):
    assert tied(fact) == expected


def test_a_file_inherits_from_above_and_a_folder_counts_what_is_in_it():
    facts = [row("file", "`src/net/pool.py`"), row("area", scope="src/"), row("pay", checks="src/pay/gone.py")]
    found = [(each.path, each.depth, each.is_missing, each.facts) for each in coverage.places(facts, FILES)]
    assert found == [
        ("docs", 0, False, []),
        ("src", 0, False, ["area", "file", "pay"]),
        ("src/net/pool.py", 1, False, ["file", "area"]),
        ("src/pay/gone.py", 1, True, ["pay", "area"]),
    ]


def test_a_wide_glob_is_shown_at_folders_and_covers_only_what_it_matches():
    files = [f"src/{part}/{number}.py" for part in "ab" for number in range(40)] + ["src/a/notes.txt"]
    facts = [row(scope="*.py"), row("b-1", "`src/a/notes.txt` and `src/a/7.py`")]
    assert {place.path: list(place.reasons) for place in coverage.places(facts, files)} == {
        "src": [],
        "src/a": ["a-1"],
        "src/a/7.py": ["b-1", "a-1"],
        "src/a/notes.txt": ["b-1"],
        "src/b": ["a-1"],
    }


def test_a_rule_binds_only_where_it_forbids():
    found = coverage.places([row(text="See `README.md`.", forbid_edit="src/pay/")], FILES)
    assert {each.path: each.has_rule for each in found} == {
        "README.md": False,
        "docs": False,
        "src": True,
        "src/pay": True,
    }


def test_a_name_that_many_files_have_is_tied_to_none():
    assert tied(row(text="`pom.xml`"), [f"{name}/pom.xml" for name in "abcd"]) == {}
