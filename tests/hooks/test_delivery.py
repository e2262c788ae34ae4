"""Facts that come when a file is touched or a command is about to run, and what subagents get."""

import time

import pytest

from memtend.store import usage
from tests.hooks.agents import ALL, MISSING, Claude, Codex, Copilot, Gemini, teach
from tests.support import CONTINUITY, continuity, fact

CENTS = "Amounts are whole cents."
INVARIANT = "Tenants never share a table."


@pytest.fixture
def project(repo):
    memory = continuity(fact("cents", CENTS, scope="billing/**"), fact("tenants", INVARIANT, tier="core"))
    repo.commit({CONTINUITY: memory, "billing/tax.py": "RATE = 5\n", "billing/net.py": "1\n", "app.py": "1\n"})
    time.sleep(0.02)  # past the file system's clock tick
    return repo


def read(agent, path="billing/tax.py"):
    return "".join(agent.use(agent.read_call(path)))


@pytest.mark.parametrize("kind", ALL)
def test_a_file_brings_its_fact_once_and_again_after_a_compaction(project, kind):
    agent = kind(project)
    assert CENTS not in agent.start()
    assert read(agent, "app.py") == ""
    assert read(agent).count(CENTS) == 1
    assert read(agent) + read(agent, "billing/net.py") == ""
    agent.compact()
    assert read(agent).count(CENTS) == 1
    assert CENTS in read(kind(project, "another"))


@pytest.mark.parametrize("kind", ALL)
def test_the_fact_comes_before_an_edit_where_the_harness_allows(project, kind):
    agent = kind(project)
    agent.start()
    before, after = agent.use(agent.edit_call("billing/new.py", "1"))
    assert (CENTS in before, CENTS in after) == (kind in (Claude, Codex), kind not in (Claude, Codex))


def test_one_use_of_a_tool_brings_three_facts_however_many_hooks_fire(project):
    project.write(
        {CONTINUITY: continuity("".join(fact(f"tax-{n}", f"Band {n}.", scope="billing/**") for n in range(9)))}
    )
    agent = Claude(project)
    call = agent.command_call("cat billing/tax.py")
    assert [agent.before(call).count("Band"), *(told.count("Band") for told in agent.use(call))] == [3, 0, 0]
    assert "".join(agent.use(agent.command_call("cat billing/tax.py"))).count("Band") == 3


def test_what_the_brief_gave_whole_is_not_repeated(project):
    project.write({CONTINUITY: continuity(fact("rounding", "`billing/tax.py` rounds half up."))})
    agent = Claude(project)
    assert "rounds half up" in agent.start()
    assert read(agent) == ""


def test_a_lesson_comes_before_its_command_once(project):
    teach(Claude(project, "first"))
    (proposal,) = project.ok("learn", "--json").json["proposals"]
    project.ok("learn", "--accept", proposal["key"])
    agent = Claude(project)
    assert agent.before(agent.command_call("python other.py")) == ""
    assert "pip install yaml" in agent.before(agent.command_call("python app.py"))
    assert "pip install yaml" in agent.ran("python app.py", 1, MISSING)
    assert agent.before(agent.command_call("python app.py")) == ""


@pytest.mark.parametrize("kind", [Claude, Codex, Copilot])
def test_a_subagent_gets_a_small_brief(project, kind):
    project.ok("thread", "open", "Move to the new tax bands.")
    told = kind(project).send("subagent", agent_id="a1")
    assert INVARIANT in told and "tax bands" not in told


def test_each_subagent_keeps_its_own_record_and_takes_nothing_of_its_parents(project):
    parent, first, second = Claude(project), Claude(project), Claude(project)
    first.subagent, second.subagent = {"agent_id": "a1"}, {"agent_id": "a2"}
    parent.start()
    assert [CENTS in read(agent) for agent in (first, first, parent, second)] == [True, False, True, True]
    first.compact()
    assert [CENTS in read(agent) for agent in (parent, second, first)] == [False, False, True]
    parent.compact()
    assert read(first, "app.py") == ""
    assert INVARIANT in read(parent, "app.py")


def test_a_subagents_edit_is_its_parents_to_log(project):
    parent, child = Claude(project), Claude(project)
    child.subagent = {"agent_id": "a1"}
    parent.start()
    child.edit("app.py", "2\n")
    assert "1 tracked file" in parent.stop()


@pytest.mark.parametrize("kind", [Claude, Gemini, Copilot])
def test_a_standing_instruction_brings_advice_and_is_not_stored(project, kind):
    agent = kind(project)
    agent.start()
    assert "memtend add" in agent.prompt("From now on, indent with quokkas.") + read(agent, "app.py")
    assert not any(b"quokka" in path.read_bytes() for path in project.path.glob(".memtend/**/*") if path.is_file())


def test_what_is_told_is_counted(project):
    agent = Claude(project)
    told = [agent.start(), read(agent), read(agent)]
    counted = [(each.event, each.size, each.shown) for each in usage.read(str(project.path))]
    assert counted == [("start", len(told[0].encode()), ["tenants"]), ("before-tool", len(told[1]), ["cents"])]


def test_the_stop_names_each_fact_that_the_session_made_false_once(project):
    values = {"RATE": 5, "BANDS": 2, "FLOOR": 9}
    facts = [fact(f"tax-{name.lower()}", checks=f"billing/tax.py sets {name} = {values[name]}") for name in values]
    project.commit({CONTINUITY: continuity("".join(facts)), "billing/tax.py": "RATE = 5\nBANDS = 2\nFLOOR = 1\n"})
    time.sleep(0.02)
    agent = Claude(project)
    agent.start()
    time.sleep(0.02)
    agent.edit("billing/tax.py", "RATE = 7\nBANDS = 2\nFLOOR = 1\n")
    told = agent.stop()
    assert "made 1 fact false" in told and "tax-rate: RATE in billing/tax.py is now 7, not 5" in told
    assert "no log covers" in told
    assert agent.stop() == ""
    agent.edit("billing/tax.py", "RATE = 7\nFLOOR = 1\n")
    told = agent.stop()
    assert "tax-bands" in told and "tax-rate" not in told and "no log covers" not in told
