"""Decision records: their statuses, their supersession, and ledgers."""

import pytest

from memtend.importer import adrs
from tests.support import CONTINUITY, continuity, fact


def nygard(number, title, status="Accepted", decision=None):
    parts = f"## Status\n\n{status}\n\n## Context\n\nLoad grew.\n\n## Decision\n\n{decision or f'We will: {title}.'}\n"
    return {f"docs/adr/{number:04}-record.md": f"# {number}. {title}\n\nDate: 2025-01-02\n\n{parts}"}


def imported(repo, files):
    result = repo.write(files).ok("import", "--json").json
    assert repo.findings("--strict") == []
    return result


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("✅ **Accepted** (proposed 2025-01-02)", adrs.ACCEPTED),
        ("Proposed → Accepted", adrs.ACCEPTED),
        ("Accepted; partially superseded by ADR-7", adrs.ACCEPTED),
        ("Accepted\nSupersedes [2. Old](0002-old.md)", adrs.ACCEPTED),
        ("- 2024-05-24: Accepted\n- 2025-03-03: Superceded by [0018](0018-new.md)", adrs.RETIRED),
        ("Accepted, superseded by ADR-9", adrs.RETIRED),
        ("~~Accepted~~ Deprecated", adrs.RETIRED),
        ("Rejected", adrs.UNDECIDED),
        ("Not accepted", adrs.UNDECIDED),
        ("Proposed | Accepted | Superseded by ADR-X", adrs.UNDECIDED),
        ("Simmering", adrs.UNKNOWN),
    ],
)
def test_statuses(text, status):
    assert adrs.status(text) == status


@pytest.mark.parametrize(
    "text",
    [
        "# Use gRPC\n\n## Status\n\nSTATE\n\n## Decision\n\nServices talk gRPC.\n\n## Consequences\n\nMore tooling.\n",
        "---\nstatus: STATE\n---\n# Use gRPC\n\n## Decision Outcome\n\nServices talk gRPC.\n\n### Pros\n\nFast.\n",
        "# ADR-0003: Use gRPC\n\n* Status: STATE\n* Date: 2025-01-02\n\n## Decision\n\nServices talk gRPC.\n",
        "# ADR 3 — Use gRPC\n\n**Date:** 25 · **Status:** STATE\n\n**Decision.** Services talk gRPC.\n**Why:** x\n",
        "# Use gRPC\n\n| | |\n|---|---|\n| **Status** | STATE |\n\n## Decision\n\nServices talk gRPC.\n",
        "# Use gRPC\n\n## Status: STATE\n\n## Decision\n\nServices talk gRPC.\n",
        "---\ntitle: Use gRPC\nstatus: STATE\n---\n\nServices talk gRPC.\n",
        "# Use gRPC\n\n**Status**\nSTATE\n\n## Decision\n\nServices talk gRPC.\n",
    ],
)
def test_only_an_accepted_record_is_a_decision(repo, text):
    path = "docs/decisions/0003-grpc.md"
    (skipped,) = imported(repo, {path: text.replace("STATE", "proposed")})["skipped"]
    assert skipped["reason"] == 'ADR-0003 has the status "proposed", so it is not a decision'
    assert repo.memory.by_id == {}
    imported(repo, {path: text.replace("STATE", "accepted")})
    (decision,) = repo.memory.live
    assert (decision.id, decision.text) == ("use-grpc", f"**Use gRPC.** Services talk gRPC. (ADR-0003) See `{path}`.")


def test_supersession_is_linked_from_either_end(repo):
    files = nygard(1, "Use MySQL", "Superseded by [2. Use Postgres](0002-record.md)") | nygard(2, "Use Postgres")
    files |= nygard(3, "Use REST") | nygard(4, "Use gRPC", "Accepted\n\nSupersedes ADR-0003")
    files |= nygard(5, "Use SOAP", "Proposed\n\nSupersedes 4") | nygard(6, "Use Flash", "Deprecated")
    files |= {
        "docs/adr/README.md": "# Records\n\n- one\n",
        "docs/adr/0000-template.md": "# Title\n\nStatus: accepted\n",
    }
    assert len(imported(repo, files)["skipped"]) == 1
    assert [each.id for each in repo.memory.live] == ["use-postgres", "use-grpc"]
    assert repo.memory.successors == {"use-mysql": ["use-postgres"], "use-rest": ["use-grpc"], "use-flash": []}


def test_a_later_import_follows_the_records(repo):
    imported(repo, nygard(1, "Use MySQL") | nygard(2, "Cap retries", decision="At 3.") | nygard(3, "Use REST"))
    later = nygard(1, "Use MySQL", "Superseded by ADR-4") | nygard(2, "Cap retries", decision="At 5.")
    result = imported(repo, later | nygard(3, "Use REST", "Rejected") | nygard(4, "Use Postgres"))
    assert repo.memory.successors == {"use-mysql": ["use-postgres"], "cap-retries": ["cap-retries-2"]}
    assert result["warnings"][0].endswith("memtend supersede use-rest")
    assert imported(repo, {})["changed"] == []


def test_a_ledger_gives_one_fact_a_record_unless_memory_has_it(repo):
    ledger = (
        "# Decisions\n\nNewest first.\n\n## ADR-004 — Drop IE (proposed)\n\nNobody uses it.\n\n"
        "## ADR-003: Queue mail {#adr-003}\n**Status:** Accepted · **Supersedes:** ADR-002\n"
        "<!-- id: adr-003 | status: accepted -->\n\n### Context\n\nSlow.\n\n### Decision\n\nA worker sends it.\n\n"
        "## ADR-002: Send mail inline\n- **Context:** Small.\n- **Decision:** In the request.\n- **So:** Simple.\n\n"
        "## ADR-001: Use UTC\n\n**Decision:** Everywhere.\n"
    )
    imported(repo, {"docs/ADR.md": ledger, CONTINUITY: continuity(fact("utc-times", "Times are UTC. (ADR-0001)"))})
    assert {each.id: each.text.partition(" See ")[0] for each in repo.memory.by_id.values()} == {
        "utc-times": "Times are UTC. (ADR-0001)",
        "queue-mail": "**Queue mail.** A worker sends it. (ADR-003)",
        "send-mail-inline": "**Send mail inline.** In the request. (ADR-002)",
    }
    assert repo.memory.successors == {"send-mail-inline": ["queue-mail"]}


def test_many_records_keep_continuity_within_its_limits(repo):
    for number in range(1, 81):
        repo.write(nygard(number, f"Shard table{number}", decision=f"Split it by key{number} over pool{number}."))
    assert len(imported(repo, {})["archived"]) == 50
    assert [each.id for each in repo.memory.live] == [f"shard-table{number}" for number in range(51, 81)]
    assert repo.run("lint", "--json").json["findings"] == []
    repo.ok("use", "shard-table7")
    assert not repo.memory.by_id["shard-table7"].is_archived


def test_scoped_rules_make_room_for_decisions_and_still_come_with_their_files(repo):
    sections = "".join(f"## Part{number}\n\nWrap widget{number} in boundary{number}.\n\n" for number in range(40))
    repo.write({".claude/rules/web.md": f"---\npaths: web/**\n---\n{sections}"})
    out = repo.write({"DECISIONS.md": "## Decisions\n\n- We store money as whole cents.\n"}).ok("import").out
    assert "40 facts with a scope will arrive" in out and "11 facts went to the archive" in out
    assert any("whole cents" in each.text for each in repo.memory.live)
    results = repo.ok("recall", "--for", "web/app.tsx", "--limit", "50", "--json").json["results"]
    assert [each["archived"] for each in results] == [False] * 29 + [True] * 11


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("DECISIONS.md", "# Decisions\n\n## 2025-01-02: Use gRPC\n\nFor all services.\n\nIt is typed.\n"),
        ("DECISIONS.md", "# Log\n\n## Use gRPC\n\nStatus: accepted\n\n## Use SOAP\n\nStatus: rejected\n\n- Old\n"),
        ("DECISIONS.md", "# Decisions\n\n- Use gRPC\n- Considering SOAP\n"),
        ("memory-bank/decisionLog.md", "# Decision Log\n\n## Decision\n\n* Use gRPC\n\n## Rationale\n\n* Typed\n"),
        ("architecture-decision-record/grpc.md", "# Use gRPC\n\n## Decision\n\nAll services talk it.\n"),
        ("docs/adr/grpc.md", "# Use gRPC\n\n## Context\n\nSlow.\n\n## Decision\n\nAll services talk it.\n"),
    ],
)
def test_records_without_numbers(repo, path, text):
    imported(repo, {path: text})
    assert list(repo.memory.by_id) == ["use-grpc"]


def test_a_record_outside_the_repository_brings_its_reasons(repo, tmp_path):
    (tmp_path / "grpc.md").write_text(*nygard(1, "Use gRPC").values())
    (page,) = repo.ok("import", tmp_path / "grpc.md", "--json").json["sources"][0]["pages"]
    assert "Load grew." in repo.read(page)
    assert repo.memory.live[0].fields["source"] == "external:grpc.md"


def test_a_record_in_other_markup_is_history(repo):
    result = imported(repo, {"doc/adr/0001-a.adoc": "= Use gRPC\n\nStatus: accepted\n"})
    assert result["summary"]["facts"] == 0
    assert "Use gRPC" in repo.read(*result["sources"][0]["pages"])


def test_a_decision_keeps_its_list(repo):
    imported(repo, nygard(1, "Queue", decision="We chose SQS, because\n\n* it is cheap\n* we know it"))
    assert repo.memory.live[0].text.startswith("**Queue.** We chose SQS, because\n- it is cheap\n- we know it\n")


@pytest.mark.parametrize(("opening", "facts"), [("We will shard by tenant.", 1), ("There were three ways.", 0)])
def test_a_long_decision_gives_its_opening_only_if_that_states_the_choice(repo, opening, facts):
    result = imported(repo, nygard(1, "Shards", decision=f"{opening}\n\n{'Each has its own pool. ' * 100}"))
    assert [each.text.partition(" (ADR")[0] for each in repo.memory.live] == [f"**Shards.** {opening}"] * facts
    assert repo.read(*result["sources"][0]["pages"]).count("own pool") == 100
