"""The real memories' histories, replayed as parallel branches."""

from itertools import pairwise

import pytest

from memtend.core.facts import FactFile
from memtend.core.text import Source
from memtend.merge.files import merge
from tests.support import CONTINUITY

LATEST = 30


def wordings(data):
    return {fact.id: (fact.checkbox, fact.text) for fact in FactFile.parse(CONTINUITY, Source.decode(data)).facts}


@pytest.mark.parametrize("name", ["agent-memory", "mercury-composable"])
def test_edits_of_different_facts_merge(corpus, name):
    """One side undoes a commit, and the other makes the next."""
    repo = corpus(name)
    commits = repo.git("log", "--first-parent", "--reverse", f"-{LATEST}", "--format=%H", "--", CONTINUITY).split()
    versions = [repo.shell("git", "show", f"{commit}:{CONTINUITY}").out.encode() for commit in commits]
    clean = 0
    for (ours, base), (_, theirs) in pairwise(pairwise(versions)):
        was, *sides = map(wordings, (base, ours, theirs))
        mine, yours = ({key for key in was | side if was.get(key) != side.get(key)} for side in sides)
        result = merge(CONTINUITY, base, ours, theirs)
        assert {clash.name for clash in result.clashes} <= (mine & yours) | {"status", ""}
        if not (result.clashes or mine & yours):
            clean += 1
            expected = sides[1] | {key: sides[0].get(key) for key in mine}
            assert wordings(result.data) == {key: wording for key, wording in expected.items() if wording}
    assert clean >= 5
