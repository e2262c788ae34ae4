"""`memtend status` and `memtend show`."""

from collections.abc import Iterator
from typing import Any

import click

from memtend.cli.common import complete_id, example, json_option, open_workspace, root_option
from memtend.cli.output import say, say_json
from memtend.core.text import count, shorten
from memtend.recall import show as inspecting
from memtend.report import status as status_module

_SESSIONS_SHOWN = 5


@click.command(epilog=example("memtend status"))
@json_option
@root_option
def status(as_json: bool, root: str | None) -> None:
    """Show the memory's size and health, and what upkeep is due."""
    with open_workspace(root) as workspace:
        health = status_module.status(workspace)
    if as_json:
        say_json(health)
    else:
        say(_table(_status_rows(health)))


@click.command(epilog=example("memtend show retry-backoff"))
@click.argument("fact_id", metavar="ID", shell_complete=complete_id)
@json_option
@root_option
def show(fact_id: str, as_json: bool, root: str | None) -> None:
    """Show one fact with its history, and why it has its tier."""
    with open_workspace(root) as workspace:
        fact = inspecting.show(workspace, fact_id)
    if as_json:
        say_json(fact)
        return
    _say_fact(fact)
    for other in fact["same_id"]:
        say("\nAnother fact has the same id; memtend lint says how to mend that.\n")
        _say_fact({"linked_from": [], "gone": [], **other})


def _say_fact(fact: dict[str, Any]) -> None:
    state = [fact["tier"] == "superseded" and "SUPERSEDED", fact["archived"] and "archived", fact["checkbox"]]
    say(f"{fact['id']} ({' '.join(filter(None, [*state, fact['kind']]))})\n")
    say("\n".join(f"  {line}".rstrip() for line in fact["text"].split("\n")) + "\n")
    say(_table(_fact_rows(fact)))


def _table(rows: Iterator[tuple[str, str]]) -> str:
    return "\n".join(f"{label:<14}{value}" for label, value in rows if value)


def _status_rows(health: dict[str, Any]) -> Iterator[tuple[str, str]]:
    summary, threads, review, last = (health[key] for key in ("summary", "threads", "review", "last_session"))
    yield "project", health["project"]
    yield "status", shorten(health["status"], 200)
    yield "memory", f"{summary['live']} live, {summary['archived']} archived, {count(summary['sessions'], 'session')}"
    yield "facts", ", ".join(f"{number} {tier}" for tier, number in health["tiers"].items() if number) or "none"
    stalled = f" ({threads['stalled']} stalled)" if threads["stalled"] else ""
    yield "threads", f"{threads['open']} open{stalled}, {threads['closed']} closed"
    yield "last session", _session(last) if last else "none yet"
    if review["due"]:
        yield "review", f"due: {review['reason']}, {review['archivable']} to archive; run: memtend review"
    else:
        yield (
            "review",
            f"due in {count(review['every'] - review['logs_since'], 'log')}; last: {review['last'] or 'never'}",
        )
    tallies = ", ".join(count(summary[f"{level}s"], level) for level in ("error", "warning", "note"))
    yield "lint", f"{tallies}; run: memtend lint" if summary["errors"] or summary["warnings"] else tallies


def _fact_rows(fact: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "where", f"{fact['path']}:{fact['line']}" + (f", under {fact['section']}" if fact["section"] else "")
    stored = fact["footer"].get("tier", fact["tier"])
    yield (
        "tier",
        f"{fact['tier']}: {fact['reason']}" + (f"; its footer says {stored}" if stored != fact["tier"] else ""),
    )
    yield "created", f"{fact['created'] or ''}" + (f", in session {fact['origin']}" if fact["origin"] else "")
    for label in ("supersedes", "superseded_by", "serves", "linked_from"):
        yield label.replace("_", " "), ", ".join(fact[label])
    yield "cites, gone", ", ".join(fact["gone"])
    sessions = fact["sessions"]
    yield "used by", count(len(sessions), "session") + (", the latest:" if len(sessions) > _SESSIONS_SHOWN else "")
    for session in sessions[::-1][:_SESSIONS_SHOWN]:
        yield "", _session(session)


def _session(session: dict[str, str]) -> str:
    return f"{session['name']} ({session['agent'] or 'unknown agent'})"
