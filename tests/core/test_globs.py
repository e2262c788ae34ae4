import pytest

from memtend.core import globs


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("*.py", "src/a.py", "src/a.pyi"),
        ("src/*.py", "src/a.py", "src/deep/a.py"),
        ("src/**/*.py", "src/a.py", "lib/src/a.py"),
        ("src/**", "src/deep/a.py", "srcs/a.py"),
        ("vendor/", "third/vendor/a.c", "vendors/a.c"),
        ("./src", "src/a.py", "lib/src/a.py"),
        ("/Makefile", "Makefile", "docs/Makefile"),
        ("**/*.{ts,tsx}", "web/a.tsx", "web/a.js"),
        ("app/[id].tsx", "app/[id].tsx", "app/x.tsx"),
    ],
)
def test_a_glob_reads_as_in_a_gitignore(glob, inside, outside):
    assert globs.matches(glob, inside)
    assert not globs.matches(glob, outside)


def test_many_braces_and_stars_stay_cheap():
    assert len(globs.alternatives("{a,b}" * 40)) <= 64
    assert not globs.matches("**/" * 200 + "b", "a/" * 200 + "c")
