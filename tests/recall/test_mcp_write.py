import asyncio
import os
import sys
from typing import get_args

import pytest

from memtend.write.facts import SECTIONS
from tests.support import CONTINUITY, continuity, fact, fake_token

mcp = pytest.importorskip("mcp", reason="the mcp extra is not installed")


def calls(repo, *requests, client="Desk Chat", options=(), at_once=False):
    """The results of these calls, made by the SDK's client to a real server."""
    arguments = ["-m", "memtend", "mcp", "--write", *options]
    server = mcp.StdioServerParameters(command=sys.executable, args=arguments, cwd=repo.path, env=dict(os.environ))

    async def session():
        async with mcp.Client(server, client_info=mcp.types.Implementation(name=client, version="1")) as connected:
            if at_once:
                return await asyncio.gather(*(connected.call_tool(*request) for request in requests))
            return [await connected.call_tool(*request) for request in requests]

    return asyncio.run(asyncio.wait_for(session(), 120))


def said(result):
    return result.content[0].text


def test_a_client_records_a_session_of_work(repo):
    repo.commit({CONTINUITY: continuity(fact("old-queue") + fact("retry-backoff"))})
    results = calls(
        repo,
        ("add", {"text": "Prices are in cents.", "id": "price-cents", "kind": "convention", "scope": ["shop/**"]}),
        ("supersede", {"old": "old-queue", "text": "Jobs wait in Postgres.", "id": "new-queue"}),
        ("thread", {"action": "open", "text": "Ship the cart.", "id": "ship-cart"}),
        ("thread", {"action": "block", "text": "Staging is down.", "id": "ship-cart"}),
        ("thread", {"action": "close", "text": "Shipped.", "id": "ship-cart"}),
        ("thread", {"action": "note", "text": "Run the migration.", "to": "Codex"}),
        ("use", {"ids": ["retry-backoff"]}),
        ("log", {"summary": "Moved the queue.", "status": "live"}),
        ("recall", {"query": "cents"}),
    )
    assert [said(each) for each in results if each.is_error] == []
    assert "added price-cents to Conventions" in said(results[0]) and "Prices are in cents." in said(results[-1])
    memory = repo.memory
    assert list(memory.by_id["price-cents"].scope) == ["shop/**"] and "old-queue" in memory.successors
    assert memory.by_id["ship-cart"].is_closed and memory.state_value("status") == "live"
    (log,) = memory.logs
    assert log.agent == "Desk Chat" and not log.is_unfinished and "retry-backoff" in log.names
    assert repo.findings() == []


def test_a_secret_or_a_mistake_is_refused_and_nothing_is_written(repo):
    repo.commit({CONTINUITY: continuity(fact("old-queue"))})
    token, before = fake_token(), repo.files()
    refused = [
        (("add", {"text": f"Deploy with {token}."}), "holds a secret"),
        (("add", {"text": "Deploy by hand.", "forbid_text": [token]}), "looks like a secret"),
        (("supersede", {"old": "old-queue", "text": token}), "holds a secret"),
        (("thread", {"action": "open", "text": f"Rotate {token}."}), "holds a secret"),
        (("log", {"summary": "Done.", "status": token}), "holds a secret"),
        (("use", {"ids": [token]}), "(REDACTED)"),
        (("use", {"ids": []}), "an id is needed"),
        (("thread", {"action": "close", "text": "Done."}), "an id is needed"),
        (("add", {"text": " "}), "the text is empty"),
    ]
    for result, (_, cause) in zip(calls(repo, *(request for request, _ in refused)), refused, strict=True):
        assert result.is_error and cause in said(result) and token not in said(result)
    assert repo.files() == before


def test_a_client_is_an_agent_whatever_it_is_called(repo):
    repo.commit({"memory/decay-policy.md": "- core_needs_approval: true\n"})
    invariant = ("add", {"text": "Money is never a float.", "id": "no-floats", "kind": "invariant"})
    rule = ("add", {"text": "History stays.", "id": "no-force", "forbid_command": ["git push --force"]})
    results = calls(repo, invariant, rule, options=["--agent", "Ada"])
    assert "memtend approve no-floats" in said(results[0]) and repo.memory.live == []
    assert repo.memory.logs[0].agent == "Ada"
    repo.ok("approve", "no-floats", "no-force")
    assert repo.memory.by_id["no-floats"].is_core and repo.memory.by_id["no-force"].is_rule


def test_calls_at_once_share_one_log_under_the_harnesss_name(repo):
    texts = ("Otters swim.", "Walruses dive deep.", "Herons wait for fish.", "Moles dig tunnels.")
    calls(repo, *(("add", {"text": text}) for text in texts), client="codex-mcp-client", at_once=True)
    assert sorted(fact.text for fact in repo.memory.live) == sorted(texts)
    assert [log.agent for log in repo.memory.logs] == ["Codex"]


def test_the_tools_say_that_they_write_and_offer_every_kind():
    from memtend.mcp_write import Kind, create

    tools = asyncio.run(create(None).list_tools())
    writing = [tool.name for tool in tools if not tool.annotations.read_only_hint]
    assert writing == ["add", "supersede", "thread", "use", "log"]
    assert set(get_args(Kind)) == set(SECTIONS)
