import pytest

from tests.support import CONTINUITY, continuity, fact, fake_token


def verified(repo, check, go_mod):
    repo.write({CONTINUITY: continuity(fact("go-version", checks=check)), "go.mod": go_mod})
    return repo.run("verify")


@pytest.mark.parametrize("go_mod", ["go 1.22\n", "\ufeffgo 1.22\r\n", "module x\n\tgo  1.22 // the oldest"])
def test_a_line_is_found_however_it_is_laid_out(repo, go_mod):
    assert verified(repo, "go.mod has go 1.22", go_mod).code == 0


@pytest.mark.parametrize("go_mod", ["go 1.22.3\n", "// go 1.22\ngo 1.23\n", ""])
def test_a_changed_line_is_drift(repo, go_mod):
    result = verified(repo, "go.mod has go 1.22", go_mod)
    assert result.code == 1 and "go.mod has lost the line: go 1.22" in result.out
    repo.ok("confirm", "go-version")
    assert repo.run("verify").code == 0


def test_a_lost_line_does_not_repeat_a_secret(repo):
    result = verified(repo, f"go.mod has token {fake_token()}", "go 1.22\n")
    assert result.code == 1 and fake_token() not in result.out + result.err
