import html
import re
from unittest import mock

import pytest

from memtend.core import limits
from memtend.recall import serve
from memtend.report import charts, page, survey
from memtend.report.catalogue import Agent, Catalogue
from memtend.report.prose import Prose, with_code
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
    return Catalogue(repo.write(files).ok("export").json)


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


def test_progress_is_shown_on_a_terminal(repo):
    repo.commit()
    with mock.patch("memtend.cli.report.sys", stderr=mock.Mock(isatty=lambda: True)):
        assert "Measuring the history: 1 of 1 commits" in repo.ok("report").err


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
    assert overview.startswith("1 problem to mend now")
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
    assert "Comes back from the archive (1) Jobs go through a table." in view(repo, "review")
    done = repo.ok("review", "--json").json
    assert foretold["archived"] == done["archived"] == ["port-80", "port-8080", "retry-backoff"]


def test_growth_is_measured_at_commits_that_changed_the_memory(repo):
    first = repo.commit()
    repo.commit({"code.py": ""})
    second = repo.commit(shop.FILES)
    with Workspace(str(repo.path)) as workspace:
        measured = survey.measure(workspace)
        brief = len(serve.brief(workspace).text.encode())
    assert [(milestone.commit, *size[:3]) for milestone, size in measured.samples] == [
        (first, 0, 0, 0),
        (second, 8, 1, 3),
    ]
    read = [path for path in shop.FILES if re.search(f"continuity|vision|instructions|thread-|{shop.THIRD}", path)]
    assert measured.now[3:] == (sum(len(shop.FILES[path].encode()) for path in read), brief)
    assert measured.samples[0][1].brief < measured.samples[1][1].brief


def test_a_long_history_is_sampled_from_its_first_commit_to_its_last(repo, monkeypatch):
    monkeypatch.setattr(survey, "_MOST_SAMPLES", 6)
    commits = [repo.commit(logs(1, start=n)) for n in range(11)]
    with Workspace(str(repo.path)) as workspace:
        assert [milestone.commit for milestone, _ in survey.measure(workspace).samples] == commits[::2]


def test_old_logs_shrink_to_a_line(repo, monkeypatch):
    monkeypatch.setattr(page, "WHOLE_LOG_CHARACTERS", 300)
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
        Agent("Codex", 2, {"core": 1, "active": 1, "superseded": 1}, used=2, borrowed=0, last=shop.THIRD),
        Agent("Gemini CLI", 1, {"working": 1}, used=1, borrowed=1, last=shop.SECOND),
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
    assert [(column.x, blocks) for column, blocks in activity.bars] == [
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
        ("[[a-b]] [[c-d]]", '<a href="#fact-a-b"><code>a-b</code></a> <code>c-d</code>'),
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


def test_the_count_of_warnings_agrees_with_lint(repo):
    repo.write({CONTINUITY: continuity(fact("whole-cents", supersedes="nothing-here"))} | logs(25))
    total = sum(each["level"] == "warning" for each in repo.ok("lint", "--json").json["findings"])
    assert ("upkeep", "1 lint warning to look at", []) in concerns(repo)
    assert f"memtend lint gives {total}; the entries above cover the others" in view(repo, "overview")
