import sys

from tests.support import CHECKOUT, Repo


def test_the_demo_goes_as_told_and_keeps_to_its_folder(tmp_path, home):
    result = Repo(tmp_path).shell(sys.executable, str(CHECKOUT / "demo/story.py"), "kept")
    assert result.code == 0, result.out + result.err
    assert (tmp_path / "kept/report.html").as_uri() in result.out
    assert [each.name for each in home.iterdir()] == [".gitconfig"]

    again = Repo(tmp_path).shell(sys.executable, str(CHECKOUT / "demo/story.py"), "kept")
    assert again.code == 2
    assert "is not empty" in again.err
