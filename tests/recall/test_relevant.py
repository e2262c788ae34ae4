import sys

import pytest

from memtend.recall import serve
from memtend.store.workspace import Workspace
from tests.support import CONTINUITY, continuity, fact, logs

FACTS = {
    "retry-backoff": "Retries use jittered backoff, capped at 30 s.",
    "use-postgres": "We use Postgres for orders, not MongoDB.",
    "dev-port": "The dev server listens on port 8080.",
    "test-command": "Run the tests with `make check`; pytest alone skips the fixtures in `tests/data.py`.",
    "money-cents": "Money is stored as integer cents, never floats. It looks good on GitHub.",
    "login-check": "登录前校验用户身份",
    "menu-name": "The café menu is printed daily.",
}
PAST = fact("old-port", "The dev server listens on port 80.", "superseded") + fact(
    "port-move", "[x] Move the dev port."
)


@pytest.fixture
def relevant(repo):
    live = "".join(fact(*each) for each in FACTS.items())
    archive = fact("gone-port", "The dev server port was 81.")
    repo.write({CONTINUITY: continuity(live + PAST), "memory/archive/2026-Q1.md": archive, **logs(2)})

    def ask(prompt, **options):
        with Workspace(str(repo.path)) as workspace:
            return serve.relevant(workspace, prompt, **options)

    return ask


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("how do we do retries?", "retry-backoff"),
        ("fix the retry logic", "retry-backoff"),
        ("which port does the dev server use", "dev-port"),
        ("should I store prices as floats?", "money-cents"),
        ("add a migration for the orders table in Postgres", "use-postgres"),
        ("why is tests/data.py slow", "test-command"),
        ("is test-command still right?", "test-command"),
        ("如何校验用户", "login-check"),
        ("redesign the cafe menu", "menu-name"),
    ],
)
def test_a_prompt_brings_the_current_fact_that_it_is_about(relevant, prompt, expected):
    found = relevant(prompt)
    assert found.shown == [expected] and FACTS[expected] in found.text


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "thanks, that looks good!",
        "ok continue",
        "can you run the tests and fix what fails",
        "what is the name of this function",
        "I stored my bike in the garage",
        "open a pull request on GitHub",
        "the server at the restaurant was rude",
        "a. " * 1_000_000,
    ],
    ids=lambda prompt: prompt[:20],
)
def test_small_talk_and_one_shared_word_bring_nothing(relevant, prompt):
    assert relevant(prompt)[:2] == ("", [])


def test_exclusions_the_limit_and_the_budget_hold(relevant):
    prompt = "retry-backoff dev-port use-postgres"
    assert relevant(prompt, exclude={"dev-port"}).shown == ["retry-backoff", "use-postgres"]
    assert relevant(prompt, limit=1).shown == ["retry-backoff"]
    assert all(len(relevant(prompt, budget=budget).text.encode()) < budget for budget in range(1, 400, 13))


def test_it_stays_light_enough_for_a_prompt_hook(relevant, repo):
    relevant("retries")
    program = (
        "import sys; from memtend.recall import serve; from memtend.store.workspace import Workspace\n"
        "print(serve.relevant(Workspace('.'), 'retries').shown, *sys.modules)"
    )
    loaded = repo.shell(sys.executable, "-c", program).out.split()
    assert loaded[0] == "['retry-backoff']"
    assert not {"click", "sqlite3", "subprocess", "memtend.core.decay", "memtend.secrets.scanner"} & set(loaded)


def test_remembered_words_follow_a_rewording(relevant, repo):
    assert relevant("jittered backoff").shown == relevant("jittered backoff").shown == ["retry-backoff"]
    path = repo.path / CONTINUITY
    path.write_text(path.read_text("utf-8").replace("jittered backoff", "doubling intervals"), "utf-8")
    assert relevant("doubling intervals").shown == ["retry-backoff"]
