"""What a reader does with the report, in Chromium and in Firefox."""

import re
import shlex

import pytest

from tests.report import browsers, shop
from tests.support import CONTINUITY, continuity, fact, logs

# Follows each number's link, and gives its text and the length of the list that is then on show.
FOLLOW_COUNTS = """[...document.querySelectorAll("a.count:not([hidden]), .activity a, .verdict .key a")].map(link => {
    link.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true}));
    const target = document.getElementById(location.hash.slice(1).split("?")[0]);
    for (const more of target.querySelectorAll(".next")) while (!more.hidden) more.click();
    const rows = [...target.querySelectorAll(".item, :scope > .rows > .row")].filter(row => row.checkVisibility());
    return [link.textContent.split(": ").at(-1), rows.length, location.hash];
})"""
PLACE = """[Math.round(scrollY), document.activeElement.outerHTML,
            [...document.querySelectorAll("section:not([hidden]) details[open]")].map(each => each.id)]"""


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def tab(request, tmp_path_factory):
    with getattr(browsers, request.param)(tmp_path_factory.mktemp("browser")) as opened:
        yield opened


@pytest.fixture
def visit(tab):
    def open_report(repo, fragment=""):
        repo.ok("report")
        address = (repo.path / ".memtend" / "report.html").as_uri()
        tab.open(address + fragment)
        return address

    return open_report


def rows(tab):
    found = tab.js("[...document.querySelectorAll('.row')].filter(row => row.checkVisibility()).map(row => row.id)")
    return [each.partition("-")[2] or each for each in found]


def search(tab, words):
    tab.js("document.querySelector('section:not([hidden]) form').reset()")
    tab.type("section:not([hidden]) [name=q]", words)


def pasted(tab):
    tab.click("nav a[href='#facts']")
    tab.paste("#facts [name=q]")
    return tab.js("document.querySelector('#facts [name=q]').value")


def is_on_screen(tab, selector):
    box = f"document.querySelector({selector!r}).getBoundingClientRect()"
    return tab.js(f"{box}.height > 0 && {box}.top >= 0 && {box}.top < innerHeight")


def disagreements(tab):
    followed = [(re.search(r"\d[\d,]*", text), *rest) for text, *rest in tab.js(FOLLOW_COUNTS)]
    counted = [(int(said[0].replace(",", "")), *rest) for said, *rest in followed if said]
    assert len(counted) > 30
    return [each for each in counted if each[0] != each[1]]


@pytest.mark.parametrize("words", ["", "widget"])
def test_back_returns_to_the_same_scroll_position_and_focus(repo, tab, visit, words):
    facts = "".join(fact(f"w-{n}", f"Widget {n} is blue.") for n in range(260))
    visit(repo.write({CONTINUITY: continuity(facts)} | shop.session(shop.FIRST, "- Referenced: w-9, w-230")), "#facts")
    search(tab, words)
    tab.click("#facts .rows + .next")
    for row in ("#fact-w-229", "#fact-w-231", "#fact-w-230", "#fact-w-240"):
        tab.click(f"{row} summary")
    tab.js("document.querySelector('#fact-w-230 .dates a').focus()")
    before = tab.js(PLACE)
    tab.press("Enter")
    assert is_on_screen(tab, f"#session-{shop.FIRST} .prose")
    in_log = tab.js(PLACE)
    tab.travel(-1)
    assert tab.js(PLACE) == before
    assert len(rows(tab)) >= 260
    assert tab.js("document.querySelector('#facts [name=q]').value") == words
    tab.travel(1)
    assert tab.js(PLACE) == in_log


def test_back_returns_to_a_card_that_was_unfolded(repo, tab, visit):
    for number in range(20):
        repo.write(shop.thread(f"t-{number:02}", f"Thread {number}."))
    visit(repo.write(shop.aged(41)))
    tab.click("#concern-stalled summary")
    tab.js("document.querySelector(\"#concern-stalled [href='#fact-t-15']\").focus()")
    before = tab.js(PLACE)
    assert before[0] > 500
    tab.press("Enter")
    assert is_on_screen(tab, "#fact-t-15 .prose")
    tab.travel(-1)
    assert tab.js(PLACE) == before


def test_the_address_names_what_is_open_and_a_control_copies_its_link(repo, tab, visit):
    address = visit(repo.write(shop.FILES), "#facts?q=listens")
    for row, named in (("80", "fact-port-80"), ("8080", "fact-port-8080"), ("8080", "fact-port-80"), ("80", "facts")):
        tab.click(f"#fact-port-{row} summary")
        assert tab.js("location.hash") == f"#{named}?q=listens"
    tab.click("#fact-port-80 summary")
    tab.click("#fact-port-80 .copy")
    assert tab.text("#status") == f"Copied: {address}#fact-port-80"
    link = pasted(tab)
    tab.open(link)
    assert is_on_screen(tab, "#fact-port-80 .prose")
    tab.click("nav a[href='#sessions']")
    tab.click(f"#session-{shop.SECOND} summary")
    assert tab.js("location.hash") == f"#session-{shop.SECOND}"


def test_every_number_leads_to_a_list_of_that_length(repo, tab, visit):
    visit(shop.troubled(repo).write(shop.session("2099-01-01-100000", "- Referenced: retry-cap")))
    assert disagreements(tab) == []
    tab.click("nav a[href='#review']")
    assert re.findall(r"\d+ stalled", tab.text("#review")) == [
        f"{repo.ok('status', '--json').json['threads']['stalled']} stalled"
    ]


def test_the_numbers_of_a_real_memory_agree(corpus, tab, visit):
    visit(corpus("mercury-composable"))
    assert disagreements(tab) == []


def test_a_card_shows_its_id_and_a_command_that_settles_it(repo, tab, visit):
    visit(shop.troubled(repo))
    assert is_on_screen(tab, "#concern-drifted .evidence")
    card = tab.text("#concern-drifted")
    assert "retry-cap drifted MAX_RETRIES in src/net/client.py is now 5, not 3" in card
    tab.click("#concern-drifted .choice:last-child .copy")
    command = pasted(tab)
    assert command == "memtend confirm retry-cap"
    repo.ok(*shlex.split(command)[1:])
    visit(repo)
    assert tab.text("#concern-drifted") == ""


def test_newer_logs_can_be_reached_from_an_old_one(repo, tab, visit):
    visit(repo.write(logs(453, start=-500)), "#session-2024-10-19-100000")
    assert is_on_screen(tab, "#session-2024-10-19-100000 .prose")
    for left in (400, 200):
        assert tab.text("#sessions .next") == f"Show newer ({left} left)"
        tab.click("#sessions form + .next")
    assert (len(rows(tab)), tab.text("#sessions .next")) == (453, "")


@pytest.mark.parametrize(
    ("words", "found", "marked"),
    [
        ("tests", ["memory/instructions.md"], "tests"),
        ("tag", ["agent-skills/release/SKILL.md"], "Tag"),
        ("plain", ["notes"], "plain"),
        ('"use jittered backoff"', ["retry-backoff"], "use jittered backoff"),
        ("“on port 8080”", ["port-8080"], "on port 8080"),
        ('"backoff jittered"', [], ""),
        ('"for the bank" CAFE', [], ""),
        ('"for the bank', ["saved-cards"], "for the bank"),
        ("CAFE", ["retry-backoff"], "café"),
        ("(.*", [], ""),
    ],
)
def test_a_search_finds_words_and_phrases_and_marks_them(repo, tab, visit, words, found, marked):
    visit(repo.write(shop.FILES), "#facts")
    search(tab, words)
    assert (rows(tab), tab.text("mark")) == (found, marked)
    if found:
        tab.click("#facts .row:not([hidden]) summary")
        assert tab.text(".prose mark") == marked


def test_a_search_of_facts_points_to_the_logs_that_match(repo, tab, visit):
    visit(repo.write(shop.FILES), "#facts")
    search(tab, "tuned")
    assert tab.text("#facts form p").startswith("Nothing matches 1 in sessions")
    tab.click("#facts [data-view]")
    assert (rows(tab), tab.text("mark")) == ([shop.THIRD], "Tuned")


@pytest.mark.parametrize(
    ("fragment", "says"),
    [
        ("#fact-port-81", "No fact has the id port-81."),
        ("#session-2020-01-01", "No log has the name 2020-01-01."),
        ("#100%-<b>", "This page has nothing called 100%-<b>."),
    ],
)
def test_a_link_to_what_is_not_there_says_so(repo, tab, visit, fragment, says):
    visit(repo.write(shop.FILES), fragment)
    assert tab.text("#missing").startswith(says)
    tab.click("nav a[href='#facts']")
    assert tab.text("#missing") == ""
    tab.js(f"location.hash = {fragment!r}")
    tab.wait_for("!document.getElementById('missing').hidden")


@pytest.mark.parametrize("fragment", ["#facts?author=Nobody", "#facts?in=gone", "#sessions?fact=gone"])
def test_a_filter_for_what_is_not_there_lists_nothing(repo, tab, visit, fragment):
    visit(repo.write(shop.FILES), fragment)
    assert (rows(tab), tab.text("output")) == ([], "Nothing matches")


def test_both_sides_of_a_contradiction_show_it(repo, tab, visit):
    visit(shop.troubled(repo).write(shop.thread("which-tabs", "Contradiction: `nobody-knows` is not what we do.")))
    for one, other in (("cache-short", "cache-long"), ("nobody-knows", "which-tabs")):
        tab.click("nav a[href='#facts']")
        assert "contradicted" in tab.text(f"#fact-{one} summary")
        tab.click(f"#fact-{one} summary")
        tab.click(f"#fact-{one} .notice .line")
        assert one in tab.text(f"#fact-{other} .notice.contradicted")


def test_a_drifted_fact_is_marked_wherever_it_is_shown(repo, tab, visit):
    visit(shop.troubled(repo))
    links = """[...document.querySelectorAll("a[href='#fact-retry-cap']")].map(link =>
        [link.closest("section").id, Boolean(link.closest("li, dd, p, .subject").querySelector(".badge.drifted"))])"""
    assert {tuple(each) for each in tab.js(links)} == {
        (view, True) for view in ("overview", "facts", "code", "sessions")
    }
    tab.click("nav a[href='#facts']")
    assert "drifted" in tab.text("#fact-retry-cap summary")


def test_the_code_view_leads_from_a_path_to_its_rules(repo, tab, visit):
    visit(shop.troubled(repo), "#code")
    assert rows(tab) == ["src", "src/gen", "src/net/client.py", "src/pay", "tools"]
    search(tab, "src/pay/card.py")
    assert rows(tab) == ["src/pay"]
    search(tab, "gen")
    tab.click("[id='code-src/gen'] summary")
    assert "no-hand-edits rule · forbids editing src/gen/" in tab.text("#code .row[open]")
    tab.click("#code .row[open] .count")
    assert (rows(tab), tab.text("output")) == (["no-hand-edits"], "1 of 16: about src/gen/")


def test_the_chosen_theme_outlasts_a_reload(repo, tab, visit):
    visit(repo)
    for colour in ("rgb(15, 18, 23)", "rgb(245, 246, 248)"):
        tab.click("#theme")
        tab.reload()
        assert tab.js("getComputedStyle(document.documentElement).backgroundColor") == colour


def test_a_command_is_copied_by_keyboard(repo, tab, visit):
    visit(shop.troubled(repo), "#concern-contradictions")
    for key in ("Tab", "Tab", "Tab", "Enter"):  # the two facts, and the first button
        tab.press(key)
    assert pasted(tab) == "memtend supersede cache-long --id cache-short"
