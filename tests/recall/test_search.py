import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memtend.core.decay import Decay
from memtend.recall import query
from memtend.recall.index import SearchIndex
from memtend.recall.passages import KINDS
from memtend.recall.search import search
from memtend.secrets.screening import SafeFiles
from tests.support import CONTINUITY, continuity, fact, log, logs, memory_of

ARCHIVE = "memory/archive/2026-Q1.md"
LOG = "memory/sessions/2026-03-03-100000.md"
FILLER = "".join(fact(f"filler-{n}", f"Unrelated matter number {n}.") for n in range(8))
FACTS = {
    "no-force": "We don't force-push.",
    "entry-point": "The entry point is `src/a.py`.",
    "helper-file": "A helper lives in `src/b.py`.",
    "many-agents": "Reviews are multi-agent.",
    "one-agent": "One agent deploys.",
    "board-column": "Cards end with status: done.",
    "backoff-rule": "Retries use jittered backoff.",
    "login-check": "登录前校验用户身份",
    "thai-note": "ตรวจสอบผู้ใช้ก่อนเข้าสู่ระบบ",
    "menu-name": "The café opens in Łódź, on the Straße.",
    "decomposed": "Send a re\u0301sume\u0301.",
    "head-reader": "Call `parseHTTPHeader` with `max_body_size`.",
    "sign-in": "Authentication goes through the gateway.",
}
WORDY = {CONTINUITY: continuity("".join(fact(*each) for each in FACTS.items()))}


def results(repo, *arguments):
    return repo.ok("recall", "--json", *arguments).json["results"]


def ids(repo, *arguments):
    return [result["id"] for result in results(repo, "--in", "facts", *arguments)]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("don't", "no-force"),
        ("don’t", "no-force"),
        ("src/a.py", "entry-point"),
        ("./lib/src/a.py", "entry-point"),
        ("src\\a.py", "entry-point"),
        ("multi-agent", "many-agents"),
        ("status: done", "board-column"),
        ("retry OR", "backoff-rule"),
        ("NOT retrying*", "backoff-rule"),
        ("用户", "login-check"),
        ("验", "login-check"),
        ("怎样校验用户", "login-check"),
        ("ผู้ใช้", "thai-note"),
        ("cafe", "menu-name"),
        ("CAFE\u0301", "menu-name"),
        ("ｃａｆｅ", "menu-name"),
        ("lodz", "menu-name"),
        ("strasse", "menu-name"),
        ("résumé", "decomposed"),
        ("parsehttpheader", "head-reader"),
        ("http header", "head-reader"),
        ("parse_http_header", "head-reader"),
        ("maxBodySize", "head-reader"),
        ("auth", "sign-in"),
    ],
)
def test_a_query_finds_just_its_fact(repo, words, expected):
    assert ids(repo.write(WORDY), words) == [expected]


@pytest.mark.parametrize(
    "words", ['"', "zebra", "src/zebra.py", "户用", "*", "NEAR(", "text:zebra", "what is it", "\udcff"]
)
def test_no_match_gives_no_results(repo, words):
    assert results(repo.write(WORDY), words) == []
    assert repo.ok("recall", words) == (0, "", "nothing in memory matches\n")


@settings(max_examples=150)
@given(st.text() | st.text("\"'*^:()-+{}, ²\0aAND用\u0e31"))
def test_no_query_is_an_error(text):
    memory = memory_of(WORDY)
    with SearchIndex(None, memory) as index:
        assert len(search(SafeFiles(memory), Decay(memory), index, query.parse(text), KINDS, 3)) <= 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [([" "], "empty"), (["a" * 4001], "4,000"), (["a", "--limit", 0], "--limit"), (["a", "--in", "code"], "--in")],
)
def test_bad_usage_names_its_cause(repo, arguments, cause):
    result = repo.run("recall", *arguments)
    assert result.code == 2 and cause in result.err


def test_a_query_may_be_several_arguments_or_standard_input(repo):
    repo.write(WORDY)
    assert repo.ok("recall", "http", "header").out == repo.ok("recall", "-", stdin=b"http header\n").out != ""


def test_every_kind_of_text_is_searched_and_located(repo):
    repo.write(
        {
            CONTINUITY: continuity(fact("a-fact", "Otters swim.") + "- Count otters weekly\n"),
            "memory/open-threads/thread-a-thread.md": fact("a-thread", "[ ] Feed an otter."),
            ARCHIVE: "# Archive\n\n" + fact("a-relic", "First line.\n  Second line.\n  The last otter left."),
            LOG: log(summary="Drew an otter."),
            "memory/imported/chat.md": "# Chat\n\nPhotographed otters.\n",
            "agent-skills/wash/SKILL.md": "---\nname: wash\ndescription: Wash an otter.\n---\nUse soap.\n",
            "memory/instructions.md": "# Rules\n\nRespect otters.\n",
            "memory/vision.md": "# Vision\n\nA home for otters.\n<!-- id: vision-zoo | tier: core -->\n",
            "memory/PROTOCOL.md": "Otter.\n",
        }
    )

    def found(*kinds):
        options = [word for kind in kinds for word in ("--in", kind)]
        return {(each["kind"], each["id"], each["path"], each["line"]) for each in results(repo, "otter", *options)}

    assert found("facts") == {
        ("fact", "a-fact", CONTINUITY, 13),
        ("thread", "a-thread", "memory/open-threads/thread-a-thread.md", 1),
        ("fact", "a-relic", ARCHIVE, 3),
    }
    assert found("logs") == {("log", None, LOG, 5), ("log", None, "memory/imported/chat.md", 1)}
    assert found("skills") == {("skill", None, "agent-skills/wash/SKILL.md", 2)}
    assert found("notes") == {
        ("note", None, CONTINUITY, 15),
        ("note", None, "memory/instructions.md", 1),
        ("vision", None, "memory/vision.md", 1),
    }
    assert found() == found("facts", "logs") | found("skills", "notes")
    scores = [each["score"] for each in results(repo, "otter")]
    assert scores == sorted(scores, reverse=True) and len(results(repo, "otter", "--limit", 2)) == 2
    assert results(repo, "vision-zoo")[0]["text"] == "A home for otters."


def test_a_result_shows_its_age_origin_and_the_words_that_matched(repo):
    text = "The queue is drained before a deploy." + " Much more is said here." * 40 + " Beware of the walrus."
    repo.write({ARCHIVE: fact("drain-first", text, origin="2026-03-02-090000.md"), **logs(2)})
    label, snippet, place = repo.ok("recall", "walrus").out.split("\n")[1:4]
    assert label == "- drain-first (archived fact, 2026-03-02, 2 sessions ago)"
    assert snippet.startswith("  The queue is drained before a deploy. … ") and snippet.endswith("the walrus.")
    assert place == f"  {ARCHIVE}:1, from session 2026-03-02-090000"


def test_an_exact_id_wins(repo):
    rival = fact("retry-backoff-notes", "Retry backoff: retry backoff, see retry-backoff.")
    repo.write({CONTINUITY: continuity(rival + FILLER), ARCHIVE: fact("retry-backoff", "Wait longer. " * 80)})
    for words in ("retry-backoff", "`Retry-Backoff`", "notes on retry-backoff?"):
        assert ids(repo, words)[:2] == ["retry-backoff", "retry-backoff-notes"]


def test_use_orders_the_rest_but_the_best_text_match_stays_on_top(repo):
    facts = (
        fact("best-match", "Cache keys expire.") + fact("never-used", "Cache alpha.") + fact("much-used", "Cache beta.")
    )
    repo.write({CONTINUITY: continuity(facts + FILLER), **logs(*["- Referenced: much-used, filler-1"] * 5)})
    task = "cache keys expire " + " ".join(f"word{n}" for n in range(30))
    assert ids(repo, task) == ["best-match", "much-used", "never-used"]


def test_a_log_like_the_query_speaks_for_the_facts_that_it_used(repo):
    facts = fact("best-match", "Cache outage.") + fact("one-fact", "Cache alpha.") + fact("two-fact", "Cache beta.")
    repo.write({CONTINUITY: continuity(facts + FILLER), LOG: log("- Referenced: two-fact", "Handled the outage.")})
    repo.write(logs("- Referenced: one-fact", 20, start=1))
    assert ids(repo, "cache outage") == ["best-match", "two-fact", "one-fact"]


def test_a_superseded_hit_leads_to_the_end_of_its_chain(repo):
    old = fact("port-80", "Apache listens on 80.", "superseded", superseded_by="port-81")
    middle = fact("port-81", "Now it is 81.", "superseded")
    repo.write({ARCHIVE: old + middle, CONTINUITY: continuity(fact("port-8080", "Use 8080.", supersedes="port-81"))})
    assert [(each["id"], each["replaces"]) for each in results(repo, "apache")] == [("port-8080", ["port-80"])]
    asked_for, successor = results(repo, "port-80")
    assert asked_for["superseded"] and asked_for["text"].startswith("(superseded, no longer true)")
    assert successor["id"] == "port-8080"


@pytest.mark.parametrize("link", [{}, {"superseded_by": "no-such"}, {"superseded_by": "loop-back"}])
def test_a_superseded_fact_with_no_successor_is_marked(repo, link):
    loop = fact("loop-back", superseded_by="old-way")
    repo.write({CONTINUITY: continuity(fact("old-way", "Use Apache.", "superseded", **link) + loop)})
    assert [each["text"] for each in results(repo, "apache")] == ["(superseded, no longer true) Use Apache."]


def test_repeats_are_dropped_but_facts_that_disagree_are_not(repo):
    text = "Nightly exports are compressed, signed, uploaded to cold storage and kept for 30 days by the scheduler."
    facts = fact("keep-30", text) + fact("keep-90", text.replace("30", "90"))
    facts += fact("keep-not", text.replace("are", "are not"))
    repo.write({CONTINUITY: continuity(facts + FILLER), ARCHIVE: fact("old-copy", text), LOG: log(summary=text)})
    assert sorted(str(each["id"]) for each in results(repo, "nightly exports")) == ["keep-30", "keep-90", "keep-not"]


def test_a_file_that_cannot_be_searched_is_named(repo):
    result = repo.write({LOG: log(summary="Otters.").encode("utf-16")}).ok("recall", "otters")
    assert f"warning: {LOG}:1 is not UTF-8 text" in result.err


def test_reading_changes_nothing(repo):
    repo.commit({**WORDY, **logs(12), "src/a.py": ""})
    before = sorted(repo.path.iterdir()), repo.files(), (repo.path / ".git/index").read_bytes()
    for command in (["brief", "--task", "retry"], ["recall", "retry"]):
        assert "backoff-rule" in repo.shell("memtend", *command, "--root", ".").out
    assert (sorted(repo.path.iterdir()), repo.files(), (repo.path / ".git/index").read_bytes()) == before
