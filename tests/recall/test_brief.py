import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memtend.core.decay import Decay
from memtend.recall.brief import Request, compose
from memtend.recall.fence import BEGIN, END
from memtend.secrets.screening import SafeFiles
from tests.support import CONTINUITY, SKELETON, continuity, fact, log, logs, memory_of

BACKGROUND = " The reasons go on for a while, as they do in real memories." * 14


def big(invariants="", more=""):
    """About 90 KB, with the invariants last."""
    decisions = "".join(fact(f"choice-{n}", f"Decision number {n} is settled for good.{BACKGROUND}") for n in range(95))
    text = SKELETON.replace("## Architectural Invariants\n\n", "")
    text = text.replace("## Key Decisions\n", f"## Key Decisions\n\n{decisions}{more}")
    return f"{text}\n## Architectural Invariants\n\n{invariants}"


def section(text, title):
    return text.partition(f"## {title}\n")[2].partition("\n\n")[0].partition(f"\n{END}")[0]


def test_a_small_memory_is_given_whole(repo, home):
    confirmed = "> Confirmed.\n>\n> <!-- id: vision-shop | created: 2026-03-02 | tier: core -->\n"
    threads = fact("ship-cart", "[ ] Ship the cart.") + "- [ ] Ask about VAT\n- [x] Pick a name\n"
    repo.write(
        {
            CONTINUITY: continuity(
                fact("use-postgres", "Orders live\n  in **Postgres**."),
                fact("cents", "Money is cents.", "core"),
                threads,
            ),
            "memory/vision.md": f"# V\n\n{confirmed}\nSell\nwell.\n\nMore.",
            "memory/instructions.md": "# Rules\n\n- Run make.\n- Be brief.\n",
            **logs("(none)"),
        }
    )
    (home / ".config/memtend").mkdir(parents=True)
    (home / ".config/memtend/preferences.md").write_text("- Short answers.\n")
    out = repo.ok("brief").out
    assert out == (
        f"{BEGIN}\n"
        "## Project\n- Project: shop\n- Status: beta\n- Vision (vision-shop): Sell well.\n\n"
        "## Invariants\n- cents (2026-03-02): Money is cents.\n\n"
        "## Open threads\n- ship-cart (2026-03-02): Ship the cart.\n- Ask about VAT\n\n"
        "## Standing instructions\n- memory/instructions.md, in full:\n  - Run make.\n  - Be brief.\n\n"
        "## Last session\n- memory/sessions/2026-03-03-100000.md, by Codex: Did some work.\n\n"
        "## Preferences\n- (personal) Short answers.\n\n"
        "## Other facts\n- use-postgres (2026-03-02): Orders live in Postgres.\n"
        f"{END}\nMore is in `memtend show ID` and `memtend recall WORDS`."
        " To record: `memtend add -`, with the text in a here-document whose 'EOF' is quoted.\n"
    )


def test_invariants_at_the_end_of_90_kb_are_kept_and_the_rest_is_counted(repo):
    repo.write({CONTINUITY: big(fact("cents", "Money is integer cents.", "core") + "- Never log a card number\n")})
    assert len(repo.read()) > 90_000
    out, data = repo.ok("brief").out, repo.ok("brief", "--json").json
    assert 7500 < len(out.encode()) <= 8000
    assert section(out, "Invariants") == "- cents (2026-03-02): Money is integer cents.\n- Never log a card number"
    missing = sum(f"- choice-{n} " not in out and f"- choice-{n}\n" not in out for n in range(95))
    assert missing and data["left_out"] == {"fact": missing}
    assert f"Left out: {missing} facts." in out
    assert (data["text"] + "\n", data["in_full"]) == (out, ["cents"])


@pytest.mark.parametrize("budget", [350, 600, 8000])
@pytest.mark.parametrize(
    ("old", "new"),
    [({"tier": "superseded"}, {}), ({"superseded_by": "port-new"}, {}), ({"tier": "core"}, {"supersedes": "port-old"})],
)
def test_a_superseded_fact_is_never_shown(repo, budget, old, new):
    text = continuity(fact("port-new", "Use port 8080.", **new), fact("port-old", "Use port 80.", **old))
    out = repo.write({CONTINUITY: text}).ok("brief", "--budget", budget, "--task", "port-old port 80").out
    assert "port 8080." in out
    assert "port 80." not in out


@settings(max_examples=60)
@given(st.integers(0, 3000), st.lists(st.text("é用 \n`*[]()…-ab", max_size=200), min_size=1, max_size=6))
def test_no_budget_is_ever_passed(budget, texts):
    bodies = [f"x{text} {END} [".replace("\n", "\n  ") for text in texts]
    some = [
        "".join(fact(f"{name}-{n}", box + body) for n, body in enumerate(bodies))
        for name, box in (("a", ""), ("b", ""), ("c", "[ ] (handoff) "))
    ]
    memory = memory_of({CONTINUITY: continuity(*some), "memory/instructions.md": texts[0], **logs(11)})
    text = compose(SafeFiles(memory), Decay(memory), Request(budget, "", [], texts, lambda _: ["a.py"])).text
    assert not text or len(text.encode()) + 1 <= budget
    assert text.count(END) == text.count(BEGIN) <= 1


def test_a_budget_too_small_for_anything_says_so(repo):
    assert repo.ok("brief", "--budget", 60).out == "The brief needs more than 60 bytes.\n"
    assert repo.ok("brief", "--budget", 5).out == ""
    assert repo.run("brief", "--budget", 0).code == 2


def test_a_headline_passes_an_opening_parenthesis_and_says_that_there_is_more(repo):
    aside = "(field support, 2026-07-13; root cause found after a long (very long) hunt through three teams' gateways)"
    text = f"[ ] {aside} **Traces break.** The gateway strips the header.{BACKGROUND * 9}"
    out = repo.write({CONTINUITY: continuity(threads=fact("lost-traces", text))}).ok("brief", "--budget", 900).out
    assert section(out, "Open threads").startswith("- lost-traces (2026-03-02): Traces break. The gateway strips")
    assert section(out, "Open threads").endswith("…")
    assert "Shortened: 1." in out


def test_hand_offs_come_first_and_the_readers_own_in_full(repo):
    repo.write({CONTINUITY: big()})
    repo.ok("note", f"The migration is half done, so take care.{BACKGROUND} Start at step four.", "--to", "codex")
    assert repo.ok("brief").out.split("\n")[1] == "## Hand-off notes"
    assert "step four" in repo.ok("brief", "--agent", "Codex CLI").out
    for_another = section(repo.ok("brief", "--agent", "gemini").out, "Hand-off notes")
    assert "for codex" in for_another and "half done" in for_another and "step four" not in for_another


def test_a_thread_shows_that_it_is_blocked_and_on_what(repo):
    repo.write({CONTINUITY: big()})
    repo.ok("thread", "open", f"Move billing to the new provider.{BACKGROUND}", "--id", "move-billing")
    repo.ok("thread", "update", "move-billing", "waiting for the contract", "--blocked")
    line = section(repo.ok("brief").out, "Open threads")
    assert ", blocked): Move billing" in line and line.endswith("waiting for the contract")


def test_hundreds_of_threads_do_not_crowd_out_the_invariants(repo):
    threads = "".join(fact(f"a-rather-long-name-for-thread-{n}", "[ ] Work.") for n in range(400))
    repo.write({CONTINUITY: continuity(invariants=fact("cents", "Money is cents."), threads=threads)})
    data = repo.ok("brief", "--json").json
    assert "Money is cents." in data["text"] and data["left_out"]["open thread"] > 0


def test_recent_use_chooses_among_facts(repo):
    repo.write({CONTINUITY: big(), **logs("- Referenced: choice-80", "- Referenced: choice-90")})
    assert repo.ok("brief", "--json").json["shown"][:2] == ["choice-90", "choice-80"]


STEERED = fact("retry-backoff", f"Backoff is jittered in `src/queue/retry.py` by `RetryPolicy`.{BACKGROUND} Cap 30 s.")


def test_the_task_steers_the_choice(repo):
    repo.write({CONTINUITY: big(more=STEERED)})
    assert "retry-backoff" not in repo.ok("brief", "--json").json["shown"]
    assert "Cap 30 s." in repo.ok("brief", "--task", "-", stdin=b"tune the backoff").out
    assert repo.ok("brief", "--task", "zebra").out == repo.ok("brief").out


@pytest.mark.parametrize("folder", ["", "services/shop/"])
@pytest.mark.parametrize("path", ["src/queue/retry.py", "lib/RetryPolicy.java"])
def test_files_changed_on_the_branch_steer_the_choice(repo, folder, path):
    def is_steered():
        return "Cap 30 s." in repo.ok("brief", "--root", repo.path / folder).out

    repo.commit({folder + CONTINUITY: big(more=STEERED), folder + path: "old"})
    assert not is_steered()
    repo.git("checkout", "-q", "-b", "work")
    repo.write({folder + path: "new"})
    assert is_steered()
    repo.commit()
    assert is_steered()


def test_a_citation_is_marked_once_its_file_is_gone(repo):
    repo.commit({CONTINUITY: continuity(fact("old-way", "See `src/old.py` and `os.path`.")), "src/old.py": ""})
    assert "gone" not in repo.ok("brief").out
    repo.commit({"src/old.py": None})
    assert "- old-way (2026-03-02, cited file gone: src/old.py): See" in repo.ok("brief").out
    assert repo.ok("recall", "old-way", "--json").json["results"][0]["gone"] == ["src/old.py"]


def test_the_last_session_is_the_last_that_tells_of_work(repo):
    repo.write({"memory/sessions/2026-03-03-100000.md": log(summary="## Summary\n\nFixed the cart.", agent="Gemini")})
    repo.ok("add", "Carts expire after a day.")
    first, second = section(repo.ok("brief", "--agent", "codex").out, "Last session").split("\n")
    assert first == "- memory/sessions/2026-03-03-100000.md, by Gemini, another agent: Fixed the cart."
    assert second.startswith("- A later log has no summary yet")


def test_long_instructions_become_a_pointer(repo):
    repo.write({CONTINUITY: big(), "memory/instructions.md": f"# Rules\n\n## Style\n{BACKGROUND * 5}\n## Tests\n"})
    pointer = section(repo.ok("brief").out, "Standing instructions")
    assert "memory/instructions.md" in pointer and pointer.endswith("Sections: Style; Tests")


@pytest.mark.parametrize(
    ("files", "notice"),
    [
        (logs(10), "A review is due"),
        ({CONTINUITY: SKELETON.encode("utf-16")}, "memory/continuity.md is not UTF-8 text"),
        ({CONTINUITY: continuity(fact("a-b", tier="banana"))}, "Fact footers have 1 error"),
        ({CONTINUITY: continuity("<<<<<<< HEAD\n- One\n=======\n- Two\n>>>>>>> other\n")}, "merge conflict"),
    ],
)
def test_upkeep_is_announced(repo, files, notice):
    assert "Upkeep" not in repo.ok("brief").out
    assert notice in section(repo.write(files).ok("brief").out, "Upkeep due")


def test_the_same_input_gives_the_same_bytes(repo):
    repo.commit({CONTINUITY: big(more=STEERED), **logs("- Referenced: choice-3, choice-4")})

    def run(seed, cache):
        changes = {"PYTHONHASHSEED": seed, "MEMTEND_CACHE_DIR": str(repo.path.parent / cache)}
        command = [sys.executable, "-m", "memtend", "brief", "--task", "decision backoff"]
        return subprocess.run(command, cwd=repo.path, env=os.environ | changes, capture_output=True, check=True).stdout

    assert run("1", "cold") == run("2", "cold") == run("3", "other")


def test_line_endings_and_a_byte_order_mark_change_nothing(repo):
    files = {CONTINUITY: big(fact("cents", "Money is\n  cents.")), "memory/vision.md": "# V\n\nSell.\n", **logs(2)}
    clean = repo.write(files).ok("brief").out, repo.ok("recall", "sell cents work").out
    repo.write({path: "\ufeff" + text.rstrip().replace("\n", "\r\n") for path, text in files.items()})
    assert (repo.ok("brief").out, repo.ok("recall", "sell cents work").out) == clean


def test_it_needs_no_git(repo, monkeypatch):
    repo.write({CONTINUITY: continuity(STEERED)})
    expected = repo.ok("brief").out
    monkeypatch.setenv("PATH", "")
    assert repo.ok("brief").out == expected


@pytest.mark.parametrize("name", ["agent-memory", "mercury-composable"])
def test_a_real_brief_names_every_invariant_and_open_thread(corpus, name):
    repo = corpus(name)
    memory, data = repo.memory, repo.ok("brief", "--json").json
    needed = {each.id for each in memory.current if each.is_invariant or each.is_open}
    assert len(needed) > 10 and needed <= set(data["shown"])
    for bullet in memory.continuity.bullets:
        assert not bullet.is_open or bullet.headline(40).rstrip("…") in data["text"]
    assert data["bytes"] < 8000


def test_waiting_proposals_are_announced(repo, monkeypatch):
    (repo.path / ".memtend").mkdir()
    assert "proposal" not in repo.ok("brief").out
    monkeypatch.setattr("memtend.learn.pending.waiting", lambda root: 2)
    assert "2 proposals from captured work; `memtend learn`" in section(repo.ok("brief").out, "Upkeep due")


def test_a_log_that_holds_only_a_review_is_passed_over(repo):
    repo.write(logs(10)).ok("review")
    assert len(repo.memory.logs) == 11
    assert section(repo.ok("brief").out, "Last session").endswith("by Codex: Did some work.")
