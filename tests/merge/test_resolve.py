"""`memtend resolve`, mostly in clones that have no driver."""

from itertools import repeat

import pytest

from tests.merge.branches import NOW, OPERATIONS, Branches, page
from tests.merge.test_driver import ADDITIONS, BASE, FADED, A, B, X, Y, add_and_review
from tests.support import CONTINUITY, continuity, fact, fake_token, log, logs

THREAD = "memory/open-threads/thread-old-work.md"
LOG = "memory/sessions/2026-03-30-120000.md"
FILLER = "".join(fact(f"filler-{number}") for number in range(3))
each_operation = pytest.mark.parametrize("operation", OPERATIONS)


@pytest.fixture
def start(tmp_path):
    return lambda files, driver=False: Branches.start(tmp_path, files, driver)


@each_operation
def test_two_reviews_are_redone_and_nothing_is_staged_or_committed(start, operation):
    repo = start(FADED)
    assert repo.combine(add_and_review("x"), add_and_review("y"), operation).code == 1
    before = repo.files(), repo.git("ls-files", "--stage"), repo.git("rev-parse", "HEAD")
    assert "-<<<<<<<" in repo.ok("resolve", "--dry-run").out
    assert repo.files() == before[0]
    assert CONTINUITY in repo.ok("resolve", "--json").json["resolved"]
    assert (repo.git("ls-files", "--stage"), repo.git("rev-parse", "HEAD")) == before[1:]
    assert (repo.ids(), repo.ids("archived"), repo.findings()) == (["fact-x", "fact-y"], ["fact-a", "fact-b"], [])
    assert repo.ok("resolve", "--json").json["changed"] == []


def test_with_no_conflict_there_is_nothing_to_do(start):
    assert start(BASE).ok("resolve").out == "no memory file is conflicted\n"


@each_operation
def test_two_logs_with_one_name(start, operation):
    repo = start(BASE)
    repo.clock = repeat(NOW)
    repo.combine(lambda api: api.add("Ours.", id="fact-x"), lambda api: api.add("Theirs.", id="fact-y"), operation)
    repo.ok("resolve")
    repo.ok("resolve")
    memory = repo.memory
    assert [(each.name[11:], each.names) for each in memory.logs] == [("120000", ["fact-x"]), ("120001", ["fact-y"])]
    assert [memory.by_id[name].origin[11:] for name in ("fact-x", "fact-y")] == ["120000", "120001"]


def test_a_rebase_follows_the_log_that_it_moved(start):
    repo = start(BASE)
    ours, first, second = (log(summary=text) for text in ("Ours.", "Begun.", "Finished."))
    repo.combine({LOG: ours}, [{LOG: first}, {LOG: second}], "rebase")
    for code in (1, 0):
        repo.ok("resolve")
        assert repo.carry_on("rebase").code == code
    assert [repo.read(each.path) for each in repo.memory.logs] == [ours, second]


def test_one_log_that_a_side_enriched_stays_one_log(start):
    repo = start(BASE)
    repo.combine({LOG: log()}, {LOG: log("- Referenced: fact-a")})
    repo.ok("resolve")
    assert [each.names for each in repo.memory.logs] == [["fact-a"]]


def old_thread(text="Shipped.", **fields):
    return {THREAD: fact("old-work", f"[x] {text}", **fields)}


@each_operation
@pytest.mark.parametrize("swapped", [False, True])
def test_a_thread_edited_on_one_side_and_archived_on_the_other_stays_live(start, operation, swapped):
    repo = start(page(continuity(FILLER)) | old_thread() | logs(22), driver=True)
    sides = [old_thread("Shipped, and the lesson is to test."), lambda api: api.review()]
    assert repo.combine(*(sides[::-1] if swapped else sides), operation).code == 1
    for said in ("kept old-work live", THREAD):
        assert said in repo.ok("resolve").out
        assert "the lesson" in repo.read(THREAD)
        assert (repo.ids(), len(repo.ids("archived")), len(repo.memory.index)) == (["old-work"], 3, 3)


def test_a_thread_that_was_only_recounted_stays_archived(start):
    repo = start(page(continuity(FILLER)) | old_thread() | logs(22))
    repo.combine(old_thread(tier="active"), lambda api: api.review())
    repo.ok("resolve")
    assert repo.ids() == [] and "old-work" in repo.ids("archived")
    assert repo.carry_on().code == 0


def test_a_thread_edited_and_deleted_outright_is_for_a_person(start):
    repo = start(BASE | old_thread())
    repo.combine({THREAD: None}, old_thread("Edited."))
    result = repo.run("resolve")
    assert result.code == 1 and f"git rm {THREAD}" in result.out and "Edited." in repo.read(THREAD)


@pytest.mark.parametrize("driver", [False, True])
def test_git_taking_an_archived_thread_for_a_rename_loses_nothing(start, driver):
    """The archive file is mostly the thread, so git also moves new threads into the archive's folder."""
    text = "\n  ".join(f"Line {number} of a long story." for number in range(20))
    repo = start(page(continuity()) | old_thread(text) | logs(22), driver)
    new = {"memory/open-threads/thread-new-work.md": fact("new-work", "[ ] Begin.")}
    assert repo.combine(lambda api: api.review(), new | old_thread(f"{text} And its end.")).code == 1
    repo.ok("resolve")
    assert repo.memory.by_id["new-work"].path == "memory/open-threads/thread-new-work.md"
    assert repo.memory.by_id["old-work"].text.endswith("And its end.")
    assert repo.errors() == []


@pytest.mark.parametrize("mark", [{"tier": "core"}, {"tier": "superseded"}])
def test_a_mark_outlives_the_archiving(start, mark):
    repo = start(FADED, driver=True)
    assert repo.combine(lambda api: api.review(), page(continuity(fact("fact-a", **mark) + B))).code == 1
    repo.ok("resolve")
    assert (repo.memory.by_id["fact-a"].tier, repo.ids("archived"), repo.errors()) == (mark["tier"], ["fact-b"], [])


def test_a_fact_reworded_and_archived_is_for_a_person(start):
    repo = start(FADED)
    repo.combine(lambda api: api.review(), page(continuity(fact("fact-a", "Reworded.") + B)))
    assert [each["kind"] for each in repo.run("resolve", "--json").json["conflicts"]] == ["removal"]
    repo.ok("resolve", "--keep-both")
    assert (repo.memory.by_id["fact-a"].text, repo.ids("archived"), repo.errors()) == ("Reworded.", ["fact-b"], [])


def test_keeping_both_outcomes_of_a_thread_makes_two_files(start):
    repo = start(BASE | {THREAD: fact("old-work", "[ ] Choose a queue.")})
    repo.combine(lambda api: api.close_thread("old-work", "Kafka."), lambda api: api.close_thread("old-work", "Redis."))
    assert repo.run("resolve").code == 1
    result = repo.ok("resolve", "--keep-both", "--agent", "Gemini CLI", "--json").json
    assert [repo.memory.by_id[name].text[-6:] for name in ("old-work", "old-work-2")] == ["Kafka.", "Redis."]
    assert repo.memory.log(result["log"]).agent == "Gemini CLI"
    repo.git("add", "-A")
    assert repo.findings("--staged") == []


def two_conflicts(start):
    """A reworded fact at the top, and two additions at the bottom."""
    repo = start(page(continuity(A + FILLER + B)))
    sides = (continuity(fact("fact-a", text) + FILLER + B + new) for text, new in (("Port 80.", X), ("Port 443.", Y)))
    repo.combine(*map(page, sides))
    return repo


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_what_a_person_has_settled_survives(start, style):
    repo = two_conflicts(start)
    repo.git("checkout", f"--conflict={style}", CONTINUITY)
    text = repo.read()
    end = text.index("\n", text.index(">>>>>>>")) + 1
    repo.write(page(f"{text[: text.index('<<<<<<<')]}- Ports 80 and 443.\n{text[end:]}".replace("beta", "live")))
    repo.ok("resolve")
    assert repo.read() == continuity(fact("fact-a", "Ports 80 and 443.") + FILLER + B + X + Y).replace("beta", "live")


@pytest.mark.parametrize(
    ("theirs", "expected"),
    [
        (A + FILLER + B + Y, FILLER + B + A + Y),
        (fact("fact-a", "Reworded.") + FILLER + B, FILLER + B + fact("fact-a", "Reworded.")),
    ],
)
def test_a_move_that_git_half_applied_survives_in_an_edited_file(start, theirs, expected):
    repo = start(page(continuity(A + FILLER + B)))
    assert repo.combine(page(continuity(FILLER + B + A)), page(continuity(theirs))).code == 1
    repo.write(page(repo.read().replace("beta", "live")))
    repo.ok("resolve")
    assert repo.read() == continuity(expected).replace("beta", "live")


def test_a_file_with_no_markers_is_left_alone_but_its_losses_are_named(start):
    repo = two_conflicts(start)
    repo.git("checkout", "--ours", CONTINUITY)
    before = repo.read()
    assert '"fact-y" is missing' in repo.ok("resolve").err
    assert repo.read() == before
    assert repo.run("resolve", "--force").code == 1
    assert "fact-y" in repo.read()


def test_a_half_deleted_conflict_is_left_alone(start):
    repo = two_conflicts(start)
    repo.write(page(before := repo.read().replace("<<<<<<< HEAD\n", "", 1)))
    result = repo.run("resolve")
    assert (result.code, repo.read()) == (1, before) and "--force" in result.out


def test_converted_line_endings_stay(start):
    repo = start(BASE)
    repo.git("config", "core.autocrlf", "true")
    repo.combine(*ADDITIONS)
    repo.ok("resolve")
    assert repo.read() == continuity(A + B + X + Y).replace("\n", "\r\n")


def test_a_memory_in_a_sub_folder(start):
    repo = start({f"app/{CONTINUITY}": BASE[CONTINUITY]})
    repo.combine(*({f"app/{CONTINUITY}": side[CONTINUITY]} for side in ADDITIONS))
    repo.ok("resolve", "--root", "app")
    assert repo.read(f"app/{CONTINUITY}") == continuity(A + B + X + Y)


def test_no_output_shows_a_secret(start):
    repo = start(BASE)
    repo.combine(*(page(continuity(fact("fact-a", f"Use {fake_token(seed)}.") + B)) for seed in (1, 2)))
    for options in (["--dry-run", "--keep-both"], ["--json"], []):
        result = repo.run("resolve", *options)
        assert "fact-a" in result.out and "ghp_" not in result.out + result.err
