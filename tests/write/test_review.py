import pytest

from memtend.write import review
from memtend.write.writer import Writer
from tests.support import CONTINUITY, Repo, continuity, fact, fake_token, logs

POLICY = "memory/decay-policy.md"
ARCHIVE, INDEX = "memory/archive/2026-Q1.md", "memory/archive/INDEX.md"
LISTED = "- a-b — A — faded — 2026-Q1.md\n"


def wordings(repo):
    memory = repo.memory
    assert len(memory.live) + len(memory.archived) + bool(memory.vision) == len(memory.by_id)
    return {each.id: (each.text, each.checkbox) for each in memory.by_id.values()}


def test_one_review_settles_a_real_memory(corpus):
    repo = corpus("mercury-composable")
    before = wordings(repo)
    (opened,) = repo.ok("review", "--json").json["opened"]
    rules = {each["rule"] for each in repo.ok("lint", "--json").json["findings"]}
    assert not rules & {"overdue", "stale-metadata", "review-overdue", "archive-index"}
    assert {key: value for key, value in wordings(repo).items() if key != opened} == before
    files = repo.files()
    repo.ok("review")
    assert repo.files() == files


@pytest.mark.parametrize("name", ["agent-memory", "mercury-composable"])
def test_migrate_keeps_every_thread_of_a_real_memory(corpus, name):
    repo = corpus(name)
    before, bullets = wordings(repo), [each.text for each in repo.memory.continuity.bullets]
    repo.ok("migrate")
    assert wordings(repo) == before
    assert [each.text for each in repo.memory.continuity.bullets] == bullets
    assert not any(each.is_thread for each in repo.memory.continuity.facts)
    repo.ok("lint")


def test_recount_revive_archive_and_stamp(repo):
    core = fact("core-one", tier="core")
    decisions = core + fact("used-one") + fact("old-one", superseded_by="used-one") + fact("faded-one")
    history = logs("- Created: used-one, core-one", 20, "- Referenced: used-one, a-b, old-one")
    repo.write({CONTINUITY: continuity(decisions), ARCHIVE: fact("a-b"), INDEX: LISTED, **history})
    result = repo.ok("review", "--json").json
    assert (result["archived"], result["reactivated"]) == (["old-one", "faded-one"], ["a-b"])
    memory = repo.memory
    assert memory.by_id["core-one"].block == core
    expected = {"uses": "2", "last_used": "2026-03-24", "tier": "active", "origin": "2026-03-03-100000"}
    assert memory.by_id["used-one"].fields.items() >= (expected | {"supersedes": "old-one"}).items()
    own = memory.logs[-1]
    assert (own.is_review, own.is_unfinished, own.names) == (True, False, [])
    assert memory.state_value("last_review").endswith(f"| through {own.name}")
    assert repo.ok("lint", "--json").json["findings"] == []


def test_its_own_log_is_counted_unless_the_session_has_one(repo):
    repo.write({CONTINUITY: continuity(fact("a-b")), **logs("- a-b", 20)})
    assert repo.ok("review", "--json", "--dry-run").json["archived"] == ["a-b"]
    repo.write(logs("- a-b", "- a-b")).ok("add", "New thing.")
    assert repo.ok("review", "--json").json["archived"] == []
    assert [log.is_unfinished for log in repo.memory.logs[-2:]] == [False, True]


def test_with_no_new_log_it_writes_only_what_moves(repo):
    repo.write({CONTINUITY: continuity(fact("a-b")), **logs(9)})
    assert repo.ok("review", "--if-due", "--json").json["changed"] == []
    repo.ok("review")
    assert repo.ok("review", "--json").json["changed"] == []
    assert repo.write({POLICY: "- archive_window: 5\n"}).ok("review", "--json").json["archived"] == ["a-b"]
    assert len(repo.memory.logs) == 10


def test_a_fading_fact_is_held_back_while_its_files_are_worked_on(repo):
    def commit(day, *paths):
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}Z")
        repo.commit(dict.fromkeys(paths, day), env=dates)

    cites = {"worked-on": "src/retry.py", "by-folder": "docs/", "too-early": "src/old.py", "hub-only": "CHANGES.md"}
    decisions = "".join(fact(name, f"See `{path}`.") for name, path in cites.items())
    closed = fact("closed-one", "[x] Wrote `src/retry.py`.") + fact("in-memory", "See `memory/notes.md`.")
    repo.write({CONTINUITY: continuity(decisions + closed), POLICY: "- continuity_max_facts: 1\n", **logs(25)})
    # With the review's own log counted, the window opens with the log of 2026-03-08 at 10:00.
    commit("2026-03-08T09:59:00", "src/old.py", "CHANGES.md")
    commit("2026-03-08T10:01:00", "src/retry.py", "CHANGES.md")
    commit("2026-03-20T12:00:00", "docs/guide.md", "CHANGES.md", "memory/notes.md")
    result = repo.ok("review", "--json").json
    assert result["held_back"] == {"worked-on": ["src/retry.py"], "by-folder": ["docs"]}
    assert result["archived"] == ["too-early", "hub-only", "closed-one", "in-memory"]
    assert "memtend use worked-on" in result["for_a_person"][0]
    assert repo.findings() == []
    assert repo.ok("review", "--json").json["changed"] == []


def test_a_person_is_asked_once_about_invariants_and_stalled_threads(repo):
    threads = fact("first-one", "[ ] One.") + fact("second-one", "[ ] Two.")
    repo.write({CONTINUITY: continuity(invariants=fact("core-one"), threads=threads), **logs(9, "- second-one", 32)})
    reverify, stalled = repo.ok("review", "--json").json["opened"]
    assert "`core-one`" in repo.memory.by_id[reverify].text
    assert "second-one" not in repo.memory.by_id[stalled].text
    assert repo.memory.state_value("last_invariant_check") == repo.memory.state_value("last_review")
    for _ in range(10):
        repo.ok("log", "Other work.")
    assert repo.ok("review", "--json").json["opened"] == []
    assert repo.memory.by_id[stalled].text.endswith("`first-one`\n`second-one`")
    assert (repo.findings(), repo.ok("review", "--json").json["changed"]) == ([], [])


def test_auto_core_only_proposes(repo):
    policy = "- enabled: true\n- core_min_uses: 2\n- core_min_reviews: 1\n"
    repo.write({CONTINUITY: continuity(fact("a-b")), POLICY: policy, **logs("- a-b", "- a-b")})
    assert "a-b is used often enough" in repo.ok("review").out
    assert repo.memory.by_id["a-b"].tier == "active"


@pytest.mark.parametrize("files", [{POLICY: "- archive_window: ten"}, {CONTINUITY: "<<<<<<< ours\n"}])
def test_it_refuses_a_memory_that_it_could_misread(repo, files):
    before = repo.write({**files, **logs(3)}).files()
    assert "mend this first" in repo.run("review").err
    assert repo.files() == before


@pytest.mark.parametrize(
    ("block", "reason"), [(fact("a-b", tier="core"), "core"), (fact("a-b", "[ ] Do."), "open"), (fact("a-b"), "in use")]
)
def test_what_archive_refuses(repo, block, reason):
    result = repo.write({CONTINUITY: continuity(block), **logs("- a-b", 20)}).run("archive", "a-b")
    assert (result.code, reason in result.err, repo.memory.archived) == (1, True, [])


def test_a_fact_goes_back_to_the_section_that_it_came_from(repo):
    repo.write({CONTINUITY: continuity().replace("## Conventions\n", f"## Conventions\n\n{fact('a-b')}")})
    repo.ok("archive", "a-b", "--agent", "Codex")
    assert "(Codex)" in repo.read(repo.memory.archived[0].path)
    repo.ok("reactivate", "a-b")
    assert (repo.memory.by_id["a-b"].section, repo.findings()) == ("Conventions", [])
    assert repo.run("reactivate", "a-b").code == 1


@pytest.mark.parametrize(
    ("rule", "files"),
    [
        ("duplicate-id", {CONTINUITY: continuity(fact("a-b") * 2)}),
        ("both", {CONTINUITY: continuity(fact("a-b")), ARCHIVE: fact("a-b"), INDEX: LISTED}),
        ("over-archived", {ARCHIVE: fact("a-b"), INDEX: LISTED, **logs("- a-b")}),
        ("archive-index", {ARCHIVE: fact("a-b") * 2}),
        ("archive-index", {ARCHIVE: fact("a-b"), INDEX: LISTED.replace("Q1", "Q2") + LISTED * 2}),
        ("thread-file", {"memory/open-threads/a-b.md": fact("a-b", "[ ] Do.")}),
        ("stale-metadata", {CONTINUITY: continuity(fact("a-b")), **logs(5)}),
        (
            "duplicate-state-key",
            {CONTINUITY: continuity(fact("a-b")).replace("- **s", "- **last_review:** 2026-03-01\n- **s")},
        ),
    ],
)
def test_fix(repo, rule, files):
    assert f"[{rule}]" in repo.write(files).run("lint").out
    result = repo.ok("lint", "--fix", "--json").json
    assert (result["findings"], result["fix"]["fixed"][0]["rule"]) == ([], rule)
    assert list(wordings(repo)) == ["a-b"]


def test_fix_keeps_what_only_one_copy_records(repo):
    successors = continuity(fact("c-d") + fact("e-f"))
    copies = fact("a-b", tier="superseded", superseded_by="c-d") + fact("a-b", tier="superseded", superseded_by="e-f")
    repo.write({CONTINUITY: successors, ARCHIVE: copies, INDEX: LISTED}).ok("lint", "--fix")
    assert [each.superseded_by for each in repo.memory.archived] == [["c-d", "e-f"]]


def test_fix_drops_the_archived_copy_of_a_thread_that_went_on(repo):
    text = "[ ] Do it.\n  Update 2026-03-04: Half done."
    repo.write({CONTINUITY: continuity(fact("a-b", text)), ARCHIVE: fact("a-b", "[ ] Do it."), INDEX: LISTED})
    repo.ok("lint", "--fix", "--strict")
    assert wordings(repo) == {"a-b": ("Do it.\nUpdate 2026-03-04: Half done.", "open")}


def test_fix_never_picks_between_two_wordings(repo):
    before = repo.write(
        {CONTINUITY: continuity(fact("a-b", "One.")), ARCHIVE: fact("a-b", "Two."), INDEX: LISTED}
    ).files()
    assert (repo.run("lint", "--fix").code, repo.files()) == (1, before)


def test_redact_in_place(repo):
    token = fake_token()
    waived = f"- Sample {fake_token(2)} <!-- lint:allow-secret-material -->\n"
    repo.write(
        {CONTINUITY: continuity(fact("a-b", f"Use {token}.") + waived).replace("\n", "\r\n"), "a.env": f"K={token}"}
    )
    expected = repo.read().replace(token, "(REDACTED)")
    assert "rotate" in repo.ok("redact").err
    assert (repo.read(), repo.read("a.env")) == (expected, f"K={token}")
    repo.ok("redact", "a.env")
    assert repo.read("a.env") == "K=(REDACTED)"
    assert repo.run("redact", "../outside.env").code == 1


def test_facts_that_supersede_each_other_wait_for_a_person(repo):
    circle = fact("a-b", superseded_by="c-d") + fact("c-d", superseded_by="a-b")
    repo.write(
        {CONTINUITY: continuity(circle + fact("e-f", superseded_by="g-h") + fact("g-h", tier="superseded")), **logs(1)}
    )
    assert repo.ok("review", "--json").json["archived"] == ["e-f", "g-h"]
    assert repo.findings() == [("dangling", "a-b"), ("dangling", "c-d")]


def test_a_misdated_log_is_named_and_does_no_lasting_harm(repo):
    ((path, text),) = logs(1, start=36500).items()
    assert f"rename {path}" in repo.write({path: text}).ok("review").out
    repo.write({path: None, CONTINUITY: repo.read().replace(repo.memory.logs[0].date, "2026-03-01", 1), **logs(10)})
    assert ("review-overdue", None) in repo.findings()


def test_an_archive_in_a_sub_folder_can_be_indexed(repo):
    repo.write({"memory/archive/old/2025-Q1.md": fact("a-b")}).ok("lint", "--fix", "--strict")
    assert repo.ok("lint", "--fix", "--json").json["fix"]["changed"] == []


def test_a_log_dated_ahead_is_not_counted(repo):
    ahead = logs("- a-b, c-d", start=36500)
    date = next(iter(ahead))[16:26]
    repo.write({CONTINUITY: continuity(fact("a-b") + fact("c-d", created=date)), **ahead, **logs(25)})
    assert ("future-log", None) in repo.findings()
    assert repo.ok("status", "--json").json["last_session"]["name"] == "2026-03-27-100000"
    assert "2026-03-27-100000" in repo.ok("brief").out
    assert repo.ok("review", "--json").json["archived"] == ["a-b"]
    assert date not in repo.read()
    for _ in range(10):
        repo.ok("log", "Other work.")
    assert ("review-overdue", None) in repo.findings()


@pytest.mark.parametrize("stamp", ["2026-03-02 | through 2126-02-07-100000", "2126-02-07 | through 2126-02-07-100000"])
def test_a_stamp_that_was_made_through_such_a_log_recovers(repo, stamp):
    repo.write({CONTINUITY: continuity().replace("(none yet)", stamp), **logs(1, start=36500), **logs(10)})
    assert repo.ok("review", "--if-due", "--json").json["reviewed"]
    assert ("2126" in repo.read(), repo.findings()) == (False, [("future-log", None)])


def test_a_clock_that_is_behind_rewrites_no_creation_date(repo):
    repo.write({CONTINUITY: continuity(fact("a-b")), **logs("- a-b", 3)})
    assert review.review(Writer(str(repo.path), now=10**9)).result["archived"] == []
    assert repo.memory.by_id["a-b"].created == "2026-03-02"


@pytest.mark.parametrize(("depth", "held"), [(1, []), (2, ["worked-on"])])
def test_a_shallow_clone_holds_back_only_for_commits_that_it_has(repo, tmp_path, depth, held):
    decisions = fact("worked-on", "See `src/new.py`.") + fact("left-alone", "See `src/old.py`.")
    repo.commit({CONTINUITY: continuity(decisions), "src/old.py": "", **logs(25)})
    repo.commit()
    repo.commit({"src/new.py": ""})
    repo.git("clone", "-q", f"--depth={depth}", repo.path.as_uri(), str(tmp_path / "clone"))
    result = Repo(tmp_path / "clone").ok("review", "--json").json
    assert (list(result["held_back"]), result["archived"][-1]) == (held, "left-alone")
    assert "shallow" in result["warnings"][0]


@pytest.mark.parametrize(("idle", "findings"), [(41, []), (5, [("undeclared-reference", "a-b")])])
def test_closing_a_stalled_thread_need_not_be_declared(repo, idle, findings):
    repo.commit({CONTINUITY: continuity(threads=fact("a-b", "[ ] Do.")), **logs(idle)})
    repo.commit({CONTINUITY: repo.read().replace("[ ]", "[x]"), **logs(1, start=idle)})
    assert repo.findings("--range", "HEAD~1", "--select", "undeclared-reference") == findings


@pytest.mark.parametrize(("idle", "archived"), [(41, ["a-b"]), (30, [])])
def test_closing_a_stalled_thread_is_no_use_of_it(repo, idle, archived):
    repo.commit({CONTINUITY: continuity(threads=fact("a-b", "[ ] Do.")), **logs("- a-b", idle)})
    repo.ok("thread", "close", "a-b", "Nobody needs it.")
    assert repo.ok("log", "Closed a-b.", "--used", "a-b", "--json").json["suggestions"] == []
    assert ("a-b" in repo.memory.logs[-1].names) == (not archived)
    assert repo.ok("review", "--json").json["archived"] == archived
    repo.commit()
    assert repo.findings("--range", "HEAD~1") == []
