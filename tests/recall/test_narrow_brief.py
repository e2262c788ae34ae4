"""What the brief leaves out: facts with a scope, and for a subagent the state of the session."""

from memtend.recall import serve
from memtend.store.workspace import Workspace
from tests.support import CONTINUITY, continuity, fact, logs

INVARIANT = fact("cents", "Money is cents.", "core")


def subagent_brief(repo, **options):
    with Workspace(str(repo.path)) as workspace:
        return serve.subagent_brief(workspace, **options)


def test_a_scoped_fact_stays_out_unless_it_is_core_or_bears_on_the_task(repo):
    scoped = fact("tabs", "Indent with tabs.", scope="*.go") + fact("no-drop", "Keep columns.", "core", scope="db/**")
    repo.write({CONTINUITY: continuity(scoped + fact("use-postgres"))})
    brief = repo.ok("brief", "--json").json
    assert sorted(brief["shown"]) == ["no-drop", "use-postgres"]
    assert "Left out: 1 scoped to files." in brief["text"]
    assert "tabs" in repo.ok("brief", "--json", "--task", "indent the parser").json["shown"]


def test_a_subagent_gets_rules_and_facts_but_not_threads_or_the_last_session(repo):
    repo.write({CONTINUITY: continuity(fact("use-postgres"), INVARIANT, fact("ship-cart", "[ ] Ship.")), **logs(1)})
    repo.ok("note", "Finish the cart.")
    brief = subagent_brief(repo)
    assert brief.shown == ["cents", "use-postgres"]
    assert "Last session" not in brief.text and "memtend add" not in brief.text


def test_a_subagents_brief_is_small_and_follows_its_task(repo):
    many = "".join(fact(f"choice-{n}", f"Decision number {n} is settled for good.") for n in range(200))
    repo.write(
        {CONTINUITY: continuity(many + fact("otters", "Otters swim in the river behind the old mill."), INVARIANT)}
    )
    assert "otters" not in subagent_brief(repo).shown
    brief = subagent_brief(repo, task="Feed the otters. " * 1000)
    assert brief.shown[:2] == ["cents", "otters"]
    assert len(brief.text.encode()) < serve.SUBAGENT_BUDGET
