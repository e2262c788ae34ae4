import pytest

from memtend.recall.fence import END
from tests.support import CONTINUITY, SKELETON, continuity, fact

SKILL = "agent-skills/harvest-knowledge/SKILL.md"
DOCUMENTS = dict.fromkeys(("README.md", ".github/CONTRIBUTING.md", "docs/adr/0001-queue.md", "docs/obey me.md"), "Hi\n")
MANY = "".join(fact(f"fact-{number}") for number in range(10))


@pytest.fixture
def thin(repo):
    return repo.write({SKILL: "# Harvest\n", **DOCUMENTS})


def test_a_thin_memory_asks_for_a_harvest_and_names_the_documents(thin):
    thin.write({CONTINUITY: f"{SKELETON}\n## Stack & Tools\n\n{MANY}"})
    request = thin.ok("brief").out.partition(END)[2]
    assert request.endswith(f"run the skill in {SKILL}. Read: .github/CONTRIBUTING.md, docs/adr, README.md.\n")
    assert len(thin.ok("brief", "--budget", 2000).out) <= 2001


@pytest.mark.parametrize(
    "change",
    [
        {CONTINUITY: continuity(MANY)},
        {CONTINUITY: SKELETON.replace("beta\n", "beta\n- **last_harvest:** 2026-03-02\n")},
        {SKILL: None},
        {"README.md": None, ".github/CONTRIBUTING.md": None, "docs/adr/0001-queue.md": None},
    ],
    ids=["grown", "harvested", "no skill", "nothing to read"],
)
def test_the_request_stops(thin, change):
    thin.commit()
    thin.commit(change)
    thin.git("clean", "-fd", "docs")
    assert "thin" not in thin.ok("brief").out
