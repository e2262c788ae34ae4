"""The test of whether two texts conflict, and the search for such pairs in a memory."""

from unittest import mock

import pytest

from memtend.checks import contradictions as module
from memtend.checks.contradicting_pairs import contradictions
from memtend.checks.contradictions import conflict, contradicted_by
from tests.support import CONTINUITY, continuity, fact, memory_of

CONFLICTING = [
    ("`MAX_RETRIES` is 3", "`MAX_RETRIES` is 10"),
    ("`MAX_RETRIES` in `src/net.py` is 3.", "MAX_RETRIES in src/net.py is set to 10."),
    ("`MAX_RETRIES` in `src/net.py` is 3.", "`MAX_RETRIES` is 10."),
    ("`MAX_RETRIES = 3`", "We set `MAX_RETRIES` to five because the gateway is flaky."),
    ("The request timeout is 30 seconds.", "Request timeout: 2 minutes"),
    ("The API listens on port 8080.", "The API listens on port 9090."),
    ("Logs are kept for 30 days.", "We keep logs for 90 days."),
    ("Retries stop after five tries.", "Retries stop after 3 tries."),
    ("We use Node 18.", "We use Node 20."),
    ("The project requires Python 3.11.", "The project requires Python 3.12."),
    ("Uploads must not exceed 10 MB.", "Uploads must not exceed 25MB."),
    ("In staging, the pool has 5 connections.", "The pool has 20 connections in staging."),
    ("The default branch is `main`.", "`master` is the default branch."),
    ("The database is PostgreSQL.", "The database is MySQL."),
    ("The log level is debug.", "The log level is info."),
    ("Sessions are stored in Redis.", "Sessions are stored in Postgres."),
    ("We use Jest for unit tests.", "Use Vitest for unit tests."),
    ("Use pnpm, not npm.", "Use npm."),
    ("Indent with tabs.", "Indent with spaces."),
    ("The probe runs every minute.", "The probe runs every 10 s, to catch stalls."),
    ("The ORM is Prisma.", "Drizzle is our ORM."),
    ("Avoid default exports.", "Always use default exports."),
    ("The bucket is private.", "The bucket is public."),
    ("Backups run daily.", "Backups run weekly."),
    ("Always squash commits before merging.", "Never squash commits before merging."),
    ("Lock files are committed.", "Don't commit lock files."),
    ("The worker retries failed jobs.", "The worker does not retry failed jobs."),
    ("Telemetry is enabled by default.", "Telemetry is off by default."),
    ("Code review is required for docs changes.", "Code review is optional for docs changes."),
    ("We use Redis for caching.", "We no longer use Redis for caching."),
    ("Never push to `main`.", "You may push to `main`."),
    (
        "Never edit generated client files by hand.",
        "Agents can edit the generated client files by hand if it is quick.",
    ),
    ("The nightly importer runs at 02:00.", "The nightly importer has been removed."),
    ("We raised the timeout from 5 s to 30 s.", "The timeout is 5 s."),
    ("`CACHE_TTL` defaults to 300.", "`CACHE_TTL` is 600."),
    ("The maximum upload size is 10 MB.", "Max upload size: 50 MB."),
    ("Reviews need two approvals.", "Reviews require one approval."),
    ("Passwords are hashed with bcrypt.", "Passwords are hashed with argon2."),
    ("`LOG_LEVEL` is info.", "`LOG_LEVEL` is set to debug."),
    ("Usernames are case-sensitive.", "Usernames are case-insensitive."),
    ("Mail is sent synchronously.", "Mail is sent asynchronously."),
    ("Billing owns the `invoices` table.", "The ledger owns the `invoices` table."),
    ("Billing is slow. `BATCH_SIZE` is 50.", "`BATCH_SIZE` is 500."),
]
COMPATIBLE = [
    ("`MAX_RETRIES` in `src/net.py` is 3.", "`TIMEOUT` in `src/net.py` is 10."),
    ("`MAX_RETRIES` in `src/net.py` is 3.", "`MAX_RETRIES` in `src/mail.py` is 10."),
    ("`src/net.py` holds the client.", "`src/net.py` must not import the models."),
    ("`MAX_RETRIES` is 3.", "`MAX_RETRIES` is three."),
    ("The timeout is 60 seconds.", "The timeout is 1 minute."),
    ("The timeout is 5 s in staging.", "The timeout is 30 s in production."),
    ("The timeout is 5 s (billing).", "The timeout is 30 s (search)."),
    ("Billing: the timeout is 5 s.", "Search: the timeout is 30 s."),
    ("The billing service is slow. The timeout is 5 s.", "The search service is quick. The timeout is 30 s."),
    ("Staging is small. The pool size is 5.", "The pool size is 20."),
    ("The timeout was 5 s.", "The timeout is 30 s."),
    ("We raised the limit to 50.", "We raised the limit to 100."),
    ("The limit will be 50.", "The limit is 100."),
    ("Is the limit 50?", "The limit is 100."),
    ("The pool has at least 2 workers.", "The pool has at most 8 workers."),
    ("We use Python 3.12.", "We use Python 3.12.4."),
    ("The library supports Python 3.11.", "The library supports Python 3.12."),
    ("Port 80 is open.", "Port 443 is open."),
    ("Worker 1 sends mail.", "Worker 2 sends mail."),
    ("The client retries on 429.", "The client retries on 503."),
    ("The API returns 404 for a missing order.", "The API returns 409 for a duplicate order."),
    ("Release 4.6.2 — adds tracing.", "Release 4.7.0 — adds tracing."),
    ("Billing uses Redis.", "Billing uses Postgres."),
    ("The cache is shared.", "The cache is small."),
    ("`parse` is deprecated.", "`load` is deprecated."),
    ("Billing calls the ledger.", "The ledger never calls billing."),
    ("Use tabs in Makefiles.", "Use spaces in Python files."),
    ("Never run migrations on the production database.", "You may run migrations on the staging database."),
    ("Contractors must not read customer billing data.", "Admins may read customer billing data."),
    ("Never deploy the web app on Fridays without approval.", "You may deploy the web app on Fridays with approval."),
    ("Never push to `main`.", "Do not push to `main`."),
    ("Telemetry is disabled.", "Telemetry is not enabled."),
    ("The limit is 5; the limit is 10 for now.", "The limit is 5."),
    ("The limit used to be 20.", "The limit is 50."),
    ("The SDK runs on Node 18.", "The SDK runs on Node 20."),
    ("Never call the payment API.", "You may call the fake payment API."),
    ("The exporter writes CSV.", "The exporter writes Parquet."),
    ("The parser rejects version 1.", "The parser rejects version 2."),
    ("The gateway retries 502 responses.", "The gateway retries 503 responses."),
    ("The scheduler skips Saturday.", "The scheduler skips Sunday."),
    ("The app is deployed to Frankfurt.", "The app is deployed with Helm."),
    ("Fact number 3.", "Fact number 5."),
    ("Decision 2 about caching", "Decision 4 about caching"),
    ("The writer records decision 3.", "The writer records decision 5."),
    ("Flaky: `test_upload`.", "Flaky: `test_login`."),
    ("Document private functions.", "Document public functions."),
    ("", "``` ( ` ?"),
]


@pytest.mark.parametrize(("first", "second"), CONFLICTING)
def test_a_conflict_is_found_in_either_order(first, second):
    assert conflict(first, second)
    assert conflict(second, first)
    memory = memory_with(fact("a-a", first), fact("b-b", second))
    one, other = memory.live
    assert [pair[:2] for pair in contradictions(memory)] == [(one, other)]
    assert (contradicted_by(memory, one), contradicted_by(memory, other)) == ([other], [one])


@pytest.mark.parametrize(("first", "second"), COMPATIBLE)
def test_facts_that_can_both_be_true_are_left_alone(first, second):
    assert conflict(first, second) is None
    assert conflict(second, first) is None


def memory_with(*blocks):
    return memory_of({CONTINUITY: continuity("".join(blocks))})


@pytest.mark.parametrize(("count", "pairs", "rivals"), [(3, 3, 2), (4, 0, 0)])
def test_many_facts_that_differ_only_in_a_number_are_a_series(count, pairs, rivals):
    memory = memory_with(*(fact(f"f-{number}", f"The limit is {number}.") for number in range(count)))
    assert len(contradictions(memory)) == pairs
    assert len(contradicted_by(memory, memory.live[-1])) == rivals


def test_the_evidence_quotes_each_clause_as_it_is_written():
    evidence = conflict("Mail is slow; the worker doesn't retry bounces.", "The worker retries bounces.")
    assert evidence == ("say the opposite", "the worker doesn't retry bounces", "The worker retries bounces")


@pytest.mark.parametrize(
    "second",
    [
        fact("b-b", "The limit is 9.", "superseded"),
        fact("b-b", "The limit is 9.", supersedes="a-a"),
        fact("b-b", "The limit is 9.", distinct="a-a"),
        fact("b-b", "The limit is 9.", scope="web/**"),
        fact("b-b", "[ ] The limit is 9."),
        "\n### Web\n\n" + fact("b-b", "The limit is 9."),
    ],
)
def test_only_current_facts_about_one_part_of_the_project_are_paired(second):
    first = "### API\n\n" + fact("a-a", "The limit is 5.", scope="api/**")
    assert contradictions(memory_with(first, fact("b-b", "The limit is 9.")))
    assert contradictions(memory_with(first, second)) == []


@pytest.mark.parametrize(("text", "each"), [("`LIMIT_{0}` is {0}.", 0), ("The limit is {0}.", 32)])
def test_the_comparisons_grow_with_the_facts_and_not_with_their_pairs(text, each):
    memory = memory_with(*(fact(f"f-{number}", text.format(number)) for number in range(200)))
    with mock.patch.object(module, "between", return_value=None) as between:
        contradictions(memory)
    assert between.call_count <= 200 * each
