"""Only a whole decision that its source marks as made is a fact. All else is history, which recall finds."""

import pytest

from tests.importer.test_records import imported, nygard

PATTERNS = "memory-bank/systemPatterns.md"
LOG = "memory-bank/decisionLog.md"


def texts(repo):
    return [each.text for each in repo.memory.by_id.values()]


def assert_in_history(repo, word):
    results = repo.ok("recall", word, "--json").json["results"]
    assert any(each["path"].startswith("memory/imported/") for each in results)


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_rejected_options_are_no_facts(repo, gap):
    parts = ["**Decision:** use Postgres", "**Alternatives rejected:**", "- Use MongoDB\n- Always use flat files"]
    repo.write({PATTERNS: f"# Patterns\n\n## Storage\n\n{gap.join(parts)}\n"})
    out = repo.ok("import").out
    assert texts(repo) == ["**Storage:** use Postgres"]
    assert f"{PATTERNS}: 1 fact, " in out and "History is in memory/imported/" in out
    assert "memory/instructions.md" not in repo.files()
    assert_in_history(repo, "MongoDB")


@pytest.mark.parametrize(
    "text",
    [
        "## Pending decisions\n\n- Use Kafka for all events.\n- Use RabbitMQ for all events.\n",
        "## Decisions (proposed)\n\n- Use Kafka for all events.\n",
        "## Proposed\n\n### Events\n\n**Decision:** use Kafka\n",
        "## Events\n\n**Decision:** use Kafka\n**Status:** proposed\n",
        "## Decisions\n\n- [Use Kafka for all events](#use-kafka)\n- [Keep orders in Postgres](#orders)\n",
        "## Table of contents\n\n1. [ADR-1: Use Kafka](#adr-1)\n",
        "## Decisions\n\n- Should events go to Kafka?\n- Evaluate Kafka for all events.\n",
        "## Decisions\n\n- Integrated Kafka into the reader stage.\n- Pause the Kafka cleanup for now.\n",
        "## Decisions\n\n- We might move events to Kafka.\n- Events could go to Kafka.\n- We may try Kafka too.\n",
        "## Decisions\n\n- We use Kafka for events (superseded by NATS).\n- Use Kafka for mail — **reverted**\n",
        "## Decisions\n\n- [DEPRECATED] We use Kafka for events.\n- Superseded: we use Kafka for mail.\n",
        "## Decisions\n\n- **Events** — Kafka, a new cluster\n- **Decision 1**: What Kafka is for, and why.\n",
        "## Decisions\n\n1. Event Strategy\n   - Kafka for speed\n   - Flexible consumers\n",
        "## Decisions\n\n- .. note:: Use Kafka for all events.\n\n:::{note}\n- Use Kafka for all events.\n:::\n",
        "## Events\n\n| Date | Decision | Rationale |\n|---|---|---|\n| 2025-11 | Use Kafka | It is deployed |\n",
        "## Decision\n\n```{include} ../kafka.md\n```\n",
        "# メモ\n\nイベント基盤について、\nKafka を検討中。\n\n- ただし、コストが\n- 未定\n",
        "# Notizen\n\nWir haben über Kafka, z. B. für Events,\ngesprochen, aber\n\n- noch nichts\n- bzw. später\n",
    ],
)
@pytest.mark.parametrize("path", [PATTERNS, "DECISIONS.md"])
def test_what_is_not_a_made_decision_is_history(repo, path, text):
    summary = imported(repo, {path: text})["summary"]
    assert (texts(repo), summary["rules"]) == ([], 0)
    assert_in_history(repo, "Kafka")


@pytest.mark.parametrize(
    "decision",
    [
        "Wir nutzen Kafka, z. B. für Events, d. h.\nkeine direkten Aufrufe.",
        "イベントには Kafka を使う。\n直接は呼ばない。",
    ],
)
def test_a_decision_in_another_language_stays_whole(repo, decision):
    imported(repo, nygard(1, "Kafka", decision=decision))
    assert decision in texts(repo)[0]


@pytest.mark.parametrize("decision", ["![The flow](flow.png)", "```{figure} flow.png\n```", ".. image:: flow.png"])
def test_a_record_that_decides_in_a_picture_is_history(repo, decision):
    out = repo.write(nygard(1, "Flow", decision=decision)).ok("import").out
    assert texts(repo) == []
    assert "history only, docs/adr/0001-record.md:1: ADR-0001 states no decision in words" in out
    assert_in_history(repo, "grew")


@pytest.mark.parametrize("folder", ["test/", "src/test/resources/", "core/integration-tests/"])
def test_records_among_test_data_are_skipped(repo, folder):
    result = imported(repo, {folder + path: text for path, text in nygard(1, "Use MySQL").items()})
    assert (result["changed"], [each["source"] for each in result["skipped"]]) == ([], [folder])


def test_many_bullets_push_no_record_out(repo):
    repo.write({PATTERNS: "## Key decisions\n\n" + "".join(f"- Use lib{n} for job{n}.\n" for n in range(200))})
    for number in range(1, 11):
        repo.write(nygard(number, f"Shard table{number}"))
    repo.ok("import")
    assert {f"shard-table{number}" for number in range(1, 11)} <= {each.id for each in repo.memory.live}


@pytest.mark.parametrize("marker", ["", "* "])
def test_a_logs_dated_choices_keep_their_dates(repo, marker):
    lines = [
        "[2025-03-01 10:00:00] - Chose Vite because it starts fast",
        "[2025-03-02 11:00:00] - Fixed the login test",
        "[2025-03-03 09:30:00] - Chose pnpm because it saves disk",
    ]
    imported(repo, {LOG: "# Decision Log\n\n" + "".join(f"{marker}{line}\n" for line in lines)})
    assert {each.fields["created"]: each.text for each in repo.memory.live} == {
        "2025-03-01": "Chose Vite because it starts fast",
        "2025-03-03": "Chose pnpm because it saves disk",
    }
    assert_in_history(repo, "login")


def test_finished_work_opens_no_thread(repo):
    text = (
        "# Progress\n\n## What works\n\n- Checkout\n\n## Completed tasks\n\n- Search\n\n## Current tasks\n\n"
        "- [x] Refunds\n\n## Next steps\n\n- ✅ Invoices\n- ~~Coupons~~\n- [2025-03-01] Shipped the exporter\n"
    )
    assert imported(repo, {"memory-bank/progress.md": text})["summary"]["threads"] == 0
    assert_in_history(repo, "Coupons")


def test_many_files_of_history_share_one_line_of_the_summary(repo):
    repo.write({f"memory-bank/{number:02}.md": f"Notes of day {number}.\n" for number in range(30)})
    assert repo.ok("import").out.splitlines()[0].endswith("memory-bank/02.md and 27 more: history only")


def test_lines_above_a_ruler_are_all_kept(repo):
    imported(repo, {LOG: "# Log\n\n**Details:**\nMoved the quokka import.\n---\n\nLater notes.\n"})
    assert_in_history(repo, "quokka")


@pytest.mark.parametrize(
    "decision",
    [
        "We use Kafka because the load might grow.",
        "We may not call the ledger directly.",
        "We use Kafka for events (rejected: NATS).",
        "Obsolete endpoints answer with 410.",
    ],
)
def test_a_word_of_doubt_elsewhere_leaves_a_decision_made(repo, decision):
    imported(repo, {PATTERNS: f"## Decisions\n\n- {decision}\n"})
    assert texts(repo) == [decision]


@pytest.mark.parametrize("above", ["YYYY-MM-DD HH:MM:SS - Log of updates made", "* A note", "*"])
def test_each_dated_entry_of_a_log_stands_alone(repo, above):
    entries = "[2025-03-01 10:00:00] - Chose Kafka because\nit is deployed\n2025-03-02 09:00:00 - Chose Go since\n"
    imported(repo, {LOG: f"# Log\n\n{above}\n{entries}it is fast\n"})
    assert {each.text: each.fields["created"] for each in repo.memory.live} == {
        "Chose Kafka because\nit is deployed": "2025-03-01",
        "Chose Go since\nit is fast": "2025-03-02",
    }


@pytest.mark.parametrize(("said", "expected"), [("Option 2 - Use Kafka", ["**Events.** Use Kafka"]), ("Option 2", [])])
@pytest.mark.parametrize(("path", "title"), [(PATTERNS, "Events"), (LOG, "Decision 001: Events")])
def test_a_chosen_option_is_a_fact_if_it_is_spelt_out(repo, path, title, said, expected):
    options = "- **Options Considered**:\n  1. Use NATS\n  2. Use Kafka\n"
    imported(
        repo, {path: f"# Notes\n\n## {title}\n{options}- **Decision**: {said}\n- **Rationale**: It is deployed.\n"}
    )
    assert texts(repo) == [text + (f". See `{LOG}`." if path == LOG else "") for text in expected]


@pytest.mark.parametrize("path", ["memory-bank/progress.md", "CLAUDE.md"])
def test_a_next_step_is_a_thread_only_with_an_unticked_box(repo, path):
    summary = imported(repo, {path: "## Next steps\n\n- Build the exporter\n- [ ] Add refunds\n"})["summary"]
    assert (texts(repo), summary["rules"]) == (["Add refunds"], 0)
    assert_in_history(repo, "exporter")


def test_the_details_of_one_decision_are_no_decisions(repo):
    imported(repo, {LOG: "# Log\n\n## Decision\n\n- Use one row a session\n- Prevents duplicate rows in reports\n"})
    assert texts(repo) == ["Use one row a session"]
    assert_in_history(repo, "duplicate")


def test_a_template_among_records_is_history(repo):
    text = '# {title}\n\n## Decision Outcome\n\nChosen option: "{option}", because {justification}.\n'
    imported(
        repo,
        {
            "docs/decisions/adr-template-minimal.md": text,
            "docs/adr/0002-template-engine.md": nygard(2, "Use Jinja")["docs/adr/0002-record.md"],
        },
    )
    assert list(repo.memory.by_id) == ["use-jinja"]


def test_a_scoped_section_that_is_mostly_code_is_history(repo):
    sample = "A typical file:\n\n```yaml\n" + "quokka: 1\n" * 9 + "```\n"
    imported(
        repo, {"api/AGENTS.md": f"## Settings\n\n{sample}\n## Tests\n\nRun them before a push:\n\n```\nmake\n```\n"}
    )
    assert [text.partition("\n")[0] for text in texts(repo)] == ["**Tests.** Run them before a push:"]
    assert_in_history(repo, "quokka")
