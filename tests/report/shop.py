"""A small memory with one of everything that the report, the diff and the export show."""

from tests.support import CONTINUITY, continuity, fact, log, logs

FIRST, SECOND, THIRD = "2026-03-03-100000", "2026-03-04-100000", "2026-03-05-100000"


def thread(id, text, ticked=False, **fields):
    return {f"memory/open-threads/thread-{id}.md": fact(id, f"[{'x' if ticked else ' '}] {text}", **fields)}


def session(name, references="(none)", summary="Did some work.", agent="Codex"):
    return {f"memory/sessions/{name}.md": log(references, summary, agent)}


FILES = {
    CONTINUITY: continuity(
        fact("port-80", "The shop listens on port 80.", tier="superseded", superseded_by="port-8080", origin=FIRST)
        + fact("port-8080", "The shop listens on port 8080.", supersedes="port-80", origin=SECOND)
        + fact("retry-backoff", "Retries use **jittered** backoff at the café. See [[port-8080]].")
        + fact("nobody-knows", "Tabs are four spaces wide.")
        + "- A plain note.\n",
        invariants=fact("money-in-cents", "Money is whole cents.", tier="core", origin=FIRST),
    ),
    "memory/vision.md": "# Vision\n\n> Confirmed.\n> <!-- id: vision-shop | created: 2026-03-02 | last_used: 2026-03-02"
    " | uses: 1 | tier: core -->\n\nCheckout takes one click.\n",
    "memory/instructions.md": "# Instructions\n\n- Run the tests first.\n",
    "memory/archive/2026-Q1.md": "# Archive\n\n" + fact("old-queue", "Jobs go through a table."),
    "memory/archive/INDEX.md": "- old-queue — Jobs go through a table. — faded — 2026-Q1.md\n",
    "agent-skills/release/SKILL.md": "---\nname: release\ndescription: Cut a release.\n---\n\nTag it.\n",
    **thread("fast-checkout", "(blueprint) Checkout is fast. → serves: vision-shop"),
    **thread("saved-cards", "Save cards. → serves: fast-checkout\n  Blocked 2026-03-05: waiting for the bank."),
    **thread("tidy-logs", "Tidy the logs."),
    **session(FIRST, "- Created: port-80, money-in-cents, retry-backoff", "Set up the shop."),
    **session(SECOND, "- Created: port-8080\n- Referenced: retry-backoff", "Moved the port.", "Gemini CLI"),
    **session(THIRD, "- Referenced: retry-backoff, saved-cards", "Tuned retries.", "codex (second pass)"),
}


def aged(idle_logs):
    """The shop after this many more logs that name nothing."""
    return FILES | logs(idle_logs, start=3)


CODE = {
    "src/net/client.py": "MAX_RETRIES = 5\n",
    "src/net/pool.py": "",
    "src/pay/card.py": "",
    "src/gen/api.py": "",
    "tools/release.sh": "",
}


def troubled(repo):
    """The shop with code, rules, a drifted fact, a contradiction, a proposal and stalled threads.

    The thread "nearly-stalled" is one log short of stalling, so the next review's own log stalls it.
    """
    facts = (
        fact("retry-cap", "`MAX_RETRIES` is 3 in `src/net/client.py`.", checks="src/net/client.py sets MAX_RETRIES = 3")
        + fact("cache-short", "The cache timeout is 30 seconds.")
        + fact("cache-long", "The cache timeout is 60 seconds.", created="2026-03-03")
        + fact("no-hand-edits", "Generated code is not edited. See `retry-cap`.", forbid_edit="src/gen/")
        + fact("pay-in-tests", "Payments need a test.", scope="src/pay/**")
    )
    files = aged(41) | CODE | thread("nearly-stalled", "Rename the queue.")
    files[CONTINUITY] = files[CONTINUITY].replace("- A plain note.\n", f"{facts}- A plain note.\n")
    files |= logs("- Referenced: nearly-stalled", start=4) | logs("- Referenced: retry-cap, cache-long", start=43)
    repo.commit()
    repo.commit(files | {"memory/decay-policy.md": "- core_needs_approval: true\n"})
    assert repo.shell("memtend", "pin", "pay-in-tests", env={"CLAUDECODE": "1"}).code == 0
    return repo
