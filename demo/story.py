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
CLIENT = "MAX_TRIES = 5\nLONGEST_WAIT = 30\n"
# Agent, id and branch, fact, summary, fact used.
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
    stage.write("carriers/client.py", CLIENT)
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


def deliver(stage: Stage) -> None:
    stage.tell("A fact arrives with its file", "memtend works out what a new fact claims about the code.")
    stage.act_as("Codex")
    text = "`MAX_TRIES` in `carriers/client.py` is 5, since the freight carrier bans a sixth try."
    stage.run(f"memtend add '{text}' --id five-tries", "added five-tries")
    stage.run('memtend log "Found out why we were banned." --used retry-storm', "finished")
    stage.commit("Record the carrier's limit")
    click.echo("\nLater, another vendor's agent opens that file. It has not searched, and is told all the same.")
    stage.use_tool("Read", {"file_path": "carriers/client.py"}, "five-tries", "bans a sixth try")
    stage.use_tool("Read", {"file_path": "README.md"}, "says nothing")


def drift(stage: Stage) -> None:
    stage.tell("A change makes it false", "The commit touches no memory file, and still says so.")
    stage.act_as("Claude Code")
    stage.write("carriers/client.py", CLIENT.replace("5", "8"))
    stage.run("git diff -U0 carriers", "+MAX_TRIES = 8")
    stage.commit("Try more often", "[code-drift]", "five-tries", "the commit goes ahead")
    text = "`MAX_TRIES` in `carriers/client.py` is 8, which the new freight contract allows."
    stage.run(f"memtend supersede five-tries '{text}' --id eight-tries", "eight-tries supersedes five-tries")
    stage.run('memtend log "Raised the number of tries under the new contract."', "finished")
    stage.commit("Record the new limit")


def forbid(stage: Stage) -> None:
    stage.tell("A rule stops a command", "An agent proposes the rule. It binds once a person approves.")
    text = "Never force a push; use --force-with-lease."
    rule = f'memtend add "{text}" --id no-force-push --forbid-command "git push --force"'
    stage.run(f"env AI_AGENT=claude {rule}", "memtend approve no-force-push")
    stage.run("memtend approve no-force-push", "approved")
    stage.run('memtend log "Agreed never to force a push."', "finished")
    stage.commit("Forbid forced pushes")
    stage.use_tool("Bash", {"command": "cd . && git push origin main -f"}, "DENIED", "no-force-push")
    stage.use_tool("Bash", {"command": "git push --force-with-lease"}, "says nothing")


def block_a_secret(stage: Stage) -> None:
    stage.tell("A secret is blocked", "$TOKEN is a made-up access token. Commands would redact it, but this is typed.")
    stage.append("memory/instructions.md", f"- Deploy with the token {stage.secret}")
    stage.commit("Note how to deploy", "secret-material", code=1)
    stage.run("git restore --staged --worktree memory/instructions.md")
    require(stage.secret not in stage.read("memory/instructions.md"), "the secret is still in the memory")


def merge_branches(stage: Stage) -> None:
    stage.tell(
        "Two branches land", "Each adds a fact to the same section. A branch only adds files, so none conflicts."
    )
    for agent, name, text, summary, used in BRANCHES:
        stage.run(f"git switch -q -c {name} main")
        stage.act_as(agent)
        stage.run(f'memtend add "{text}" --id {name} --kind procedure', f"added {name}")
        stage.run(f'memtend log "{summary}" --used {used}', "finished")
        stage.commit(f"Add {name}")
    stage.run("git switch -q main")
    click.echo("(As on a forge, git merges with no help from memtend.)")
    stage.run("git config --remove-section merge.memtend")
    stage.run("git merge -q replay-webhooks")
    stage.run("git merge --no-edit --no-stat new-status-text", "Merge made", never="CONFLICT")
    stage.run("memtend list --kind procedure", "replay-webhooks", "new-status-text")


def review(stage: Stage) -> None:
    stage.tell("Review", "It folds the branches' files into the memory, and archives what no session uses.")
    stage.act_as("Claude Code")
    stage.run("memtend review", "Archived:", "seed-from-csv")
    stage.run("memtend lint --strict", "0 errors, 0 warnings")
    stage.commit("Review the memory")


def report(stage: Stage) -> None:
    stage.tell("The report", "One offline page shows what the agents believe, and what needs a person.")
    click.echo("(Meanwhile, someone lowers MAX_TRIES, and an agent proposes a rule.)")
    stage.write("carriers/client.py", CLIENT.replace("5", "6"))
    rule = 'memtend add "Never edit a migration that has run." --id frozen-migrations --forbid-edit db/applied/'
    stage.run(f"env AI_AGENT=claude {rule}", "memtend approve frozen-migrations")
    page = stage.root.with_name("report.html")
    stage.run(f"memtend report --output ../{page.name}", "1 drifted fact", "1 contradiction", "1 proposal")
    require("fact-eight-tries" in page.read_text("utf-8"), "the report lacks today's fact")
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
    for step in (enable, replay, deliver, drift, forbid, block_a_secret, merge_branches, review, report):
        step(stage)


if __name__ == "__main__":
    main()
