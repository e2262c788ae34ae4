"""memtend from start to finish, in a scratch repository. It stops at any step that does not go as told."""

import random
import re
import string
import tempfile
import time
from pathlib import Path

import click
from stage import Stage, require

DAY = 86_400
DAYS = 49
VISION = "Anyone who sends or awaits a parcel knows where it is, whoever carries it, without asking us."
# Agent, id and branch, fact, summary, fact used. Each fact is the first procedure, so both land at the same spot.
BRANCHES = (
    (
        "Codex",
        "replay-webhooks",
        "After an outage, replay the carriers' webhooks; repeats are ignored.",
        "Added a command that replays webhooks. Why: Monday's outage lost an hour of scans.",
        "idempotent-events",
    ),
    (
        "Cursor",
        "new-status-text",
        "To add a status text, add its row and run the snapshot tests.",
        "Added a status text for parcels held at customs.",
        "plain-status-texts",
    ),
)


def enable(stage: Stage) -> None:
    stage.tell("Enable", "A parcel tracking service gets a shared memory. The story starts seven weeks ago.")
    stage.clock = morning(0)
    stage.run("git init -q")
    stage.act_as("Claude Code")
    stage.run("memtend init", "Enabled")
    footer = re.findall("<!-- id: .*-->", stage.read("memory/vision.md"))[0]
    (stage.root / "memory/vision.md").write_text(f"# Vision\n\n{VISION}\n\n{footer}\n", "utf-8")
    click.echo(f"(A person writes memory/vision.md: {VISION})")
    stage.run('memtend thread close confirm-vision "Written and agreed."', "closed confirm-vision")
    stage.run('memtend log "Recorded the vision."', "finished")
    stage.commit("Enable shared memory")


def replay(stage: Stage) -> None:
    stage.tell("Seven weeks pass", "Four agents work on it. Their commands, in demo/weeks.txt, run unseen.")
    stage.quiet = True
    for session in Path(__file__).with_name("weeks.txt").read_text("utf-8").split("\n@ ")[1:]:
        heading, *commands = session.strip().split("\n")
        day, agent = heading.split(" ", 1)
        stage.clock = morning(int(day))
        stage.act_as(agent)
        for command in commands:
            stage.run(f"memtend {command}")
        stage.commit(f"Day {day}")
    stage.quiet, stage.clock = False, None
    stage.run("memtend status", "parcel-tracker", "0 errors")


def record(stage: Stage) -> None:
    stage.tell("Record", "Today an agent changes a decision, and logs which facts shaped its work.")
    stage.act_as("Claude Code")
    text = "Carrier retries use jittered backoff, and honour a Retry-After header."
    stage.run(f'memtend supersede retry-backoff "{text}" --id retry-after', "retry-after supersedes retry-backoff")
    stage.run('memtend log "Retries now wait as long as the carrier asks." --used retry-storm', "finished")
    stage.commit("Honour Retry-After")


def block_a_secret(stage: Stage) -> None:
    stage.tell("A secret is blocked", "$TOKEN is a made-up access token. Commands redact it; the hook stops the rest.")
    stage.run(f'memtend add "Deploy with the token {stage.secret}" --dry-run', "(REDACTED)", "redacted from the text")
    stage.append("memory/instructions.md", f"- Deploy with the token {stage.secret}")
    stage.commit("Note how to deploy", "secret-material", code=1)
    stage.run("git restore --staged --worktree memory/instructions.md")
    require(stage.secret not in stage.read("memory/instructions.md"), "the secret is still in the memory")


def merge_branches(stage: Stage) -> None:
    stage.tell("Two branches merge", "Two agents add a fact at the same spot, which plain git takes for a conflict.")
    for agent, name, text, summary, used in BRANCHES:
        time.sleep(1)  # logs are named by the second
        stage.run(f"git switch -q -c {name} main")
        stage.act_as(agent)
        stage.run(f'memtend add "{text}" --id {name} --kind procedure', f"added {name}")
        stage.run(f'memtend log "{summary}" --used {used}', "finished")
        stage.commit(f"Add {name}")
    stage.run("memtend diff main replay-webhooks --format markdown", "## Why", "lost an hour of scans")
    stage.run("git switch -q main")
    stage.run("git merge -q replay-webhooks")
    stage.run("git merge --no-edit new-status-text", "Auto-merging memory/continuity.md", never="CONFLICT")
    stage.run("memtend diff HEAD~2", "replay-webhooks", "new-status-text", "2 added")


def review(stage: Stage) -> None:
    stage.tell("Lint, then review", "Facts that no session uses fade. A review archives them, and deletes nothing.")
    stage.run("memtend lint", "[review-overdue]", "[overdue]", "0 errors")
    stage.act_as("Claude Code")
    stage.run("memtend review", "Archived:", "seed-from-csv")
    stage.run("memtend lint --strict", "0 errors, 0 warnings")
    stage.commit("Review the memory")


def serve(stage: Stage) -> None:
    stage.tell("The brief", "The next agent starts with what holds today, within a budget.")
    stage.run("memtend brief --budget 3000", "events-append-only", "sms-alerts", never="every 5 seconds")
    stage.tell("Search", "What was archived is still found.")
    stage.run('memtend recall "old spreadsheet" --limit 3', "seed-from-csv", "archived")


def report(stage: Stage) -> None:
    stage.tell("The report", "One offline page shows what the agents believe, and what needs a person.")
    page = stage.root.with_name("report.html")
    stage.run(f"memtend report --output ../{page.name}", "Settle 1 contradiction", "Unblock 1 thread")
    require("fact-retry-after" in page.read_text("utf-8"), "the report lacks today's fact")
    click.echo(f"\nOpen {page.as_uri()}\nThe repository is beside it, in {stage.root.name}/.")


def morning(day: int) -> float:
    return (time.time() // DAY - DAYS + day) * DAY + 9 * 3600


@click.command()
@click.argument("folder", required=False, type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
def main(folder: Path | None) -> None:
    """Tell the story. The repository and its report are kept in FOLDER, by default a new temporary one."""
    if folder and folder.exists() and any(folder.iterdir()):
        raise click.UsageError(f"{folder} is not empty; name a new folder")
    token = "ghp" + "_" + "".join(random.choices(string.ascii_letters + string.digits, k=36))
    stage = Stage(folder or Path(tempfile.mkdtemp(prefix="memtend-demo-")), token)
    for step in (enable, replay, record, block_a_secret, merge_branches, review, serve, report):
        step(stage)


if __name__ == "__main__":
    main()
