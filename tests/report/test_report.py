import html
import io
import re
import shlex
import sys
from types import SimpleNamespace

import pytest

from memtend.core import limits
from memtend.recall import serve
from memtend.report import attention, charts, growth, survey
from memtend.report.catalogue import Agent, Catalogue
from memtend.report.prose import Prose, with_code
from memtend.store import progress
from memtend.store.workspace import Workspace
from tests.report import shop
from tests.support import CONTINUITY, Repo, continuity, fact, fake_token, logs


def view(repo, name):
    """The words of one view."""
    section = re.search(rf'<section id="{name}".*?</section>', repo.ok("report", "-o", "-").out, re.DOTALL)[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", section)).split())


def concerns(repo):
    return [(each["level"], each["title"], each["facts"]) for each in repo.ok("report", "--json").json["concerns"]]


def catalogue(repo, files):
    return Catalogue(survey.survey(str(repo.write(files).path)))


def test_by_default_it_leaves_git_status_clean_and_says_where(repo):
    repo.commit(shop.aged(25) | {"src/a.py": ""})
    result = Repo(repo.path / "src").ok("report")
    assert result.out.endswith(f"wrote {repo.path / '.memtend' / 'report.html'}\n")
    assert repo.read(".memtend/report.html").startswith("<!doctype html>")
    assert (repo.git("status", "--porcelain"), result.err) == ("", "")


def test_output_makes_its_folder(repo):
    assert repo.ok("report", "-o", "out/é/m.html", "--json").json["bytes"] == len(repo.files()["out/é/m.html"])


@pytest.mark.parametrize("target", ["memory/continuity.md", "memory", "new/", "link.html"])
def test_output_never_replaces_the_memory_or_follows_a_link(repo, target):
    (repo.path / "link.html").symlink_to(CONTINUITY)
    before = repo.files()
    assert repo.run("report", "--output", target).code == 2
    assert repo.files() == before


@pytest.mark.parametrize(
    ("command", "prints_to_terminal", "shown"),
    [
        (["report"], True, "Measuring the history: 1 of 2"),
        (["export"], False, "Reading logs: 1 of 3"),
        (["diff", "HEAD~"], False, "Reading logs: 1 of 3"),
        (["export"], True, None),
    ],
)
def test_progress_is_shown_on_a_terminal_but_never_amid_output(repo, monkeypatch, command, prints_to_terminal, shown):
    repo.commit()
    repo.commit(shop.FILES)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")

    class Stream(io.StringIO):
        def isatty(self):
            return self is sys.stderr or prints_to_terminal

    monkeypatch.setattr("tests.support.io", SimpleNamespace(**vars(io) | {"StringIO": Stream}))
    err = repo.ok(*command).err
    assert shown in err if shown else err == ""


def test_an_empty_memory_is_healthy_and_says_how_to_start(repo):
    overview = view(repo, "overview")
    assert overview.startswith("Healthy; nothing needs a person")
    assert "memtend add" in overview
    assert "Nothing has been committed yet" in view(repo, "growth")


def test_a_new_memory_asks_for_its_vision(tmp_path):
    repo = Repo.create(tmp_path / "new")
    repo.ok("init")
    assert concerns(repo) == [("decision", "Write the vision", ["confirm-vision"])]


def test_a_memory_in_a_subfolder_has_its_own_history(repo):
    repo.commit({f"shop/{CONTINUITY}": continuity()})
    repo.commit(logs(1))
    repo.commit({f"shop/{path}": text for path, text in shop.FILES.items()})
    assert "Measured at the 2 commits" in view(Repo(repo.path / "shop"), "growth")


def test_an_old_commit_past_the_limits_is_left_out(repo, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 2000)
    for text in ("a", "b" * 3000, "c"):
        repo.commit({"memory/instructions.md": text})
    assert "Measured at 2 of the 3 commits" in view(repo, "growth")


def test_it_works_outside_git(tmp_path):
    assert "not in a git repository" in view(Repo(tmp_path).write(shop.aged(25)), "growth")


@pytest.mark.parametrize(("option", "says"), [("--depth=1", "shallow clone"), ("--filter=blob:none", "partial clone")])
def test_an_incomplete_clone_says_so(repo, tmp_path, option, says):
    repo.commit()
    repo.commit(shop.FILES)
    repo.git("config", "uploadpack.allowFilter", "true")
    Repo(tmp_path).git("clone", "-q", option, repo.path.as_uri(), "clone")
    assert says in view(Repo(tmp_path / "clone"), "growth")


def test_a_broken_memory_opens_with_its_errors(repo):
    broken = fact("a-b") + fact("a-b", tier="banana", created="yesterday", supersedes="nowhere-found")
    repo.write({CONTINUITY: continuity(broken), "memory/sessions/2026-13-45.md": b"caf\xe9", **logs(2)})
    overview = view(repo, "overview")
    assert overview.startswith(f"{repo.run('lint', '--json').json['summary']['errors']} problems to mend now")
    assert all(f"[{rule}]" in overview for rule in ("duplicate-id", "footer", "encoding"))
    assert "A review cannot run yet" in view(repo, "review")


def test_what_needs_a_person_comes_most_urgent_first(repo):
    repo.write(shop.aged(41) | shop.thread("which-port", "Contradiction: two ports.", created="2026-05-01"))
    repo.write(shop.thread("off-course", "**Drift:** checkout takes three clicks.", created="2026-05-01"))
    repo.write({"memory/instructions.md": f"Use {fake_token()}\n"})
    assert concerns(repo) == [
        ("urgent", "Secrets or personal data are in the memory", []),
        ("decision", "Settle 1 contradiction", ["which-port"]),
        ("decision", "Settle 1 drift report", ["off-course"]),
        ("decision", "Unblock 1 thread", ["saved-cards"]),
        ("decision", "Close or reaffirm 3 stalled threads", ["fast-checkout", "saved-cards", "tidy-logs"]),
        ("decision", "Reconfirm the core facts and the vision", []),
        ("upkeep", "A review is due", []),
    ]


def test_the_next_review_is_what_a_review_then_does(repo):
    repo.commit({f"src/{n}.py": "" for n in range(3)})
    cited = shop.FILES[CONTINUITY].replace("Tabs are", "In `src/0.py` tabs are")
    repo.commit(shop.aged(22) | {CONTINUITY: cited} | logs("- Referenced: old-queue", start=25))
    foretold = survey.survey(str(repo.path)).review
    assert ("decision", "Keep or archive 1 faded fact", ["nobody-knows"]) in concerns(repo)
    assert "Comes back from the archive Jobs go through a table." in view(repo, "review")
    done = repo.ok("review", "--json").json
    assert foretold["archived"] == done["archived"] == ["port-80", "port-8080", "retry-backoff"]


def foretold_and_done(repo):
    foretold = survey.survey(str(repo.path)).review
    done = repo.ok("review", "--json").json
    keys = ("archived", "reactivated", "held_back", "stalled", "refreshed")
    return [{key: set(result[key]) - set(done["opened"]) for key in keys} for result in (foretold, done)]


@pytest.mark.parametrize("name", ["mercury-composable", "agent-memory"])
def test_the_forecast_holds_for_a_real_memory(corpus, name):
    repo = corpus(name)
    for _ in range(2):  # the second review follows no new log
        foretold, done = foretold_and_done(repo)
        assert foretold == done


@pytest.mark.parametrize("idle_logs", [0, 17, 18, 19, 20, 39, 40])
def test_the_forecast_holds_at_the_edge_of_each_window(repo, idle_logs):
    foretold, done = foretold_and_done(repo.write(shop.aged(idle_logs)))
    assert foretold == done


def test_the_forecast_holds_for_what_a_branch_brings(repo):
    repo.commit(shop.aged(25) | {"memory/decay-policy.md": "- fragments: true\n"})
    repo.git("switch", "-qc", "topic")
    for command in (("add", "Invoices are numbered by year."), ("use", "nobody-knows"), ("log", "Done.")):
        repo.ok(*command)
    repo.commit()
    assert "runs only on the default branch" in view(repo, "review")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "topic")
    foretold, done = foretold_and_done(repo)
    assert foretold == done


def test_a_memory_with_no_checks_does_not_pass_for_one_with_no_drift(repo):
    assert "drift would go unseen" in view(repo.write(shop.FILES), "overview")
    assert "drift would go unseen" not in view(shop.troubled(repo), "overview")


def test_growth_is_measured_at_commits_that_changed_the_memory(repo):
    first = repo.commit()
    repo.commit({"code.py": ""})
    second = repo.commit(shop.FILES)
    with Workspace(str(repo.path)) as workspace:
        measured = growth.measure(workspace)
        brief = len(serve.brief(workspace).text.encode())
    assert [(milestone.commit, *size[:4]) for milestone, size in measured.samples] == [
        (first, 0, 0, 0, 0),
        (second, 4, 3, 1, 3),
    ]
    read = [path for path in shop.FILES if re.search(f"continuity|vision|instructions|thread-|{shop.THIRD}", path)]
    assert measured.now[4:] == (sum(len(shop.FILES[path].encode()) for path in read), brief)
    assert measured.samples[0][1].brief < measured.samples[1][1].brief


def test_a_long_history_is_sampled_from_its_first_commit_to_its_last(repo, monkeypatch):
    monkeypatch.setattr(growth, "_MOST_SAMPLES", 6)
    commits = [repo.commit(logs(1, start=n)) for n in range(11)]
    with Workspace(str(repo.path)) as workspace:
        assert [milestone.commit for milestone, _ in growth.measure(workspace).samples] == commits[::2]


def test_old_logs_shrink_to_a_line(repo, monkeypatch):
    monkeypatch.setattr(survey, "WHOLE_LOG_CHARACTERS", 300)
    for name, word in ((shop.FIRST, "Older"), (shop.SECOND, "Newer")):
        repo.write(shop.session(name, summary=f"{word} opening.\n\n{word} detail. {'x' * 60}"))
    sessions = view(repo, "sessions")
    assert re.findall(r"\w+er (?:opening|detail)", sessions) == [
        *["Newer opening"] * 2,
        "Newer detail",
        "Older opening",
    ]


def test_agents_are_credited_with_what_the_logs_support(repo):
    assert catalogue(repo, shop.FILES).agents() == [
        Agent(
            "Codex",
            2,
            {"core": 1, "active": 1, "superseded": 1},
            used=["retry-backoff", "saved-cards"],
            borrowed=[],
            last=shop.THIRD,
        ),
        Agent("Gemini CLI", 1, {"working": 1}, used=["retry-backoff"], borrowed=["retry-backoff"], last=shop.SECOND),
    ]


def test_each_thread_is_traced_once_even_round_a_cycle(repo):
    def shape(branch):
        return {branch.fact["id"]: [shape(each) for each in branch.branches]}

    cycle = shop.thread("a-1", "A. → serves: b-1") | shop.thread("b-1", "B. → serves: a-1")
    tree, loose = catalogue(repo, shop.FILES | cycle).trace()
    assert shape(tree) == {"vision-shop": [{"fast-checkout": [{"saved-cards": []}]}]}
    assert [shape(each) for each in loose] == [{"tidy-logs": []}, {"a-1": [{"b-1": []}]}]


def test_a_supersession_chain_runs_both_ways_and_survives_a_cycle(repo):
    facts = fact("v-1") + fact("v-2", supersedes="v-1") + fact("v-3", supersedes="v-2") + fact("alone")
    facts += fact("x-1", supersedes="x-2") + fact("x-2", supersedes="x-1")
    found = catalogue(repo, {CONTINUITY: continuity(facts)})
    chains = [found.chain(found.facts[name]) for name in ("v-2", "alone", "x-1")]
    assert chains == [[["v-1"], ["v-2"], ["v-3"]], [], [["x-2"], ["x-1"]]]


def test_charts_are_drawn_to_scale():
    chart = charts.line_chart(["a", "b", "c"], {("key", "Live"): [0, 10, 35]})
    assert chart.series[0].points == "0.00,100.00 50.00,75.00 100.00,12.50"
    assert [label for _, label in chart.levels] == ["0", "10", "20", "30", "40"]
    assert charts.line_chart(["a", "b"], {("key", "Live"): [0, 0]}).series[0].points == "0.00,100.00 100.00,100.00"
    assert charts.use_bars([0, 1, 59], 60) == "M0.5 10v-10M29.5 10v-7"
    days = [("2026-03-01", "A"), ("2026-03-01", "B"), ("2026-03-04", "A"), ("2026-99-99", "A")]
    activity = charts.activity({"name": name, "agent": agent} for name, agent in days)
    assert [(column.x, blocks) for column, blocks, _ in activity.bars] == [
        (0, [("agent-1", 0, 50), ("agent-0", 50, 50)]),
        (75, [("agent-0", 50, 50)]),
    ]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a <script>x</script>", "a &lt;script&gt;x&lt;/script&gt;"),
        ("[a](javascript:x) [b](JaVa&#115;cript:x) [c](data:text/html,x) [d](//example.com) [e](a.md)", "a b c d e"),
        ("![logo](https://example.com/a)", '<a href="https://example.com/a" rel="noreferrer">[image: logo]</a>'),
        ("See http://a.b/?c&d.", 'See <a href="http://a.b/?c&amp;d" rel="noreferrer">http://a.b/?c&amp;d</a>.'),
        ('[`a-b` http://c](http://a/"x)', '<a href="http://a/%22x" rel="noreferrer"><code>a-b</code> http://c</a>'),
        ("![a](a.png) <b onclick=x>", "[image: a] &lt;b onclick=x&gt;"),
        ("[[a-b]] [[c-d]]", '<a href="#fact-a-b"><code>a-b</code></a> <code>c-d</code> <small>(no such fact)</small>'),
    ],
)
def test_memory_text_is_rendered_without_anything_active(text, shown):
    assert Prose({"a-b"})(text) == f"<p>{shown}</p>\n"


def test_blocks_keep_their_shape_and_html_stays_text():
    text = "# T\n\n3. a\n   - *b*\n\n<style>\n</style>\n\n```html\n<i> [[a]]\n```\n\n|h|\n|:-|\n|c|\n"
    assert Prose({"a"})(text).replace("\n", "") == (
        '<p class="title">T</p><ol start="3"><li>a<ul><li><em>b</em></li></ul></li></ol>'
        "<p>&lt;style&gt;&lt;/style&gt;</p><pre><code>&lt;i&gt; [[a]]</code></pre>"
        "<table><thead><tr><th>h</th></tr></thead><tbody><tr><td>c</td></tr></tbody></table>"
    )


def test_text_that_would_swell_the_page_is_shown_as_typed():
    text = "<b>\n\n" + "> > > > > a\n\n" * 200
    assert Prose(())(text) == f'<pre class="typed">{text.replace("<", "&lt;").replace(">", "&gt;")}</pre>'


def test_a_headline_keeps_only_code_and_emphasis():
    assert with_code("`<a>` *very* <b> *.py *.md") == "<code>&lt;a&gt;</code> <em>very</em> &lt;b&gt; *.py *.md"


def test_a_warning_is_listed_only_where_no_other_entry_covers_it(repo):
    repo.write({CONTINUITY: continuity(fact("whole-cents", supersedes="nothing-here"))} | logs(25))
    assert concerns(repo) == [("upkeep", "A review is due", []), ("upkeep", "1 lint warning to look at", [])]


def cases(repo):
    found = repo.ok("report", "--json").json["concerns"]
    return {each["title"]: each["cases"] for each in found if each["level"] == "decision"}


def test_each_decision_has_its_evidence_and_the_verdict_counts_them(repo):
    found = cases(shop.troubled(repo))
    assert {title: each[0]["evidence"][0] for title, each in list(found.items())[:2]} == {
        "Check 1 drifted fact": "MAX_RETRIES in src/net/client.py is now 5, not 3",
        "Settle 1 contradiction": "They give one subject different values: "
        "“The cache timeout is 30 seconds” against “The cache timeout is 60 seconds”",
    }
    assert "+ pay-in-tests (core): Payments need a test." in found["Approve or reject 1 proposal"][0]["evidence"]
    assert view(repo, "overview").startswith(f"No errors; {sum(map(len, found.values()))} decisions")


@pytest.mark.parametrize("choice", [0, 1, -1])
@pytest.mark.parametrize("kind", ["drifted fact", "contradiction", "proposal", "stalled thread"])
def test_each_command_settles_its_case(repo, kind, choice):
    def of_kind():
        return [case for title, each in cases(repo).items() if kind in title for case in each]

    shop.troubled(repo)
    before = of_kind()
    repo.ok(*shlex.split(before[0]["commands"][choice])[1:])
    assert before[0]["facts"] not in [case["facts"] for case in of_kind()]


def test_an_id_in_a_command_stays_one_word(repo):
    command = attention.drift_case("a;touch$IFS'b", {"is_renamed": False, "problems": []}).choices[-1].command
    assert repo.shell("sh", "-c", command.replace("memtend confirm", "printf %s")).out == "a;touch$IFS'b"


def test_a_thread_that_the_review_would_stall_is_told_apart(repo):
    words = view(shop.troubled(repo), "review")
    assert "Close or reaffirm 3 stalled threads Close or reaffirm 1 thread that one more log will stall" in words
    assert len(repo.ok("review", "--json").json["stalled"]) == 4


def test_evidence_holds_no_secret(repo):
    token = fake_token()
    facts = fact("key-a", f"The deploy key is `{token}`.") + fact("key-b", f"The deploy key is `{fake_token(2)}`.")
    facts += fact("mode", "`MODE` is fast.", checks="a.py sets MODE = fast")
    repo.write({CONTINUITY: continuity(facts), "a.py": f'MODE = "{fake_token(3)}"\n'})
    assert list(cases(repo)) == ["Check 1 drifted fact", "Settle 1 contradiction"]
    out = (repo.ok("report", "-o", "-").out + repo.ok("report", "--json").out).lower()
    assert not [seed for seed in (1, 2, 3) if fake_token(seed)[4:20].lower() in out]


@pytest.mark.parametrize("command", [("export",), ("report", "-o", "-")])
def test_fragments_are_seen_and_personal_facts_never(repo, command):
    repo.commit(shop.FILES | {"memory/decay-policy.md": "- fragments: true\n"})
    repo.git("switch", "-qc", "topic")
    repo.ok("add", "Invoices are numbered by year.", "--id", "by-year", "--scope", "src/bills/")
    repo.ok("add", "I like terse answers.", "--personal")
    assert "by-year" not in repo.read()
    out = repo.ok(*command).out
    assert all(each in out for each in ("Invoices are numbered by year.", "src/bills/", "memory/fragments/"))
    assert "terse" not in out
