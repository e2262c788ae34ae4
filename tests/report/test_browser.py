"""The report in a real browser. Every test also fails on a console message, a dialog or a request."""

import shutil

import pytest

from tests.report import shop
from tests.support import CONTINUITY, continuity, fact

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)  # a busy machine is slow, not wrong

VIEWS = ("Overview", "Facts", "Code", "Threads", "Sessions", "Growth", "Next review", "Agents")


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=program) as started:
        yield started


@pytest.fixture
def visit(browser):
    """Opens a repository's report."""
    faults, pages = [], []

    def open_report(repo, fragment="", **options):
        repo.ok("report")
        address = (repo.path / ".memtend" / "report.html").as_uri()
        page = browser.new_page(offline=True, **options)
        pages.append(page)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request))
        page.goto(address + fragment)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert faults == []


def go(page, view):
    page.locator("nav a", has_text=view).click()
    expect(page.locator("section:visible")).to_have_attribute("aria-label", view)


def listed(page):
    ids = page.locator("section:not([hidden]) > .rows > .row:not([hidden])").evaluate_all(
        "rows => rows.map(row => row.id)"
    )
    return [each.partition("-")[2] for each in ids]


def dead_links(page):
    return page.evaluate(
        """[...document.querySelectorAll('a[href^="#"]')].map(link => link.getAttribute("href").slice(1).split("?")[0])
           .filter(id => !document.getElementById(id))"""
    )


def test_search_filters_and_order(repo, visit):
    page = visit(repo.write(shop.FILES), "#facts")
    page.get_by_label("Search facts").fill("JITTERED cafe")
    assert listed(page) == ["retry-backoff"]
    page.get_by_label("Search facts").fill("listens")
    assert listed(page) == ["port-8080", "port-80"]
    page.locator("#facts [name=status]").select_option("current")
    assert listed(page) == ["port-8080"]
    page.reload()
    assert listed(page) == ["port-8080"]
    page.get_by_label("Filter by author").select_option("Codex")
    expect(page.locator("#facts output")).to_have_text("Nothing matches")
    page.get_by_role("button", name="Clear").click()
    assert len(listed(page)) == 10
    page.get_by_label("Order").select_option("uses")
    assert listed(page)[0] == "retry-backoff"
    page.get_by_label("Filter by section").select_option("Architectural Invariants")
    assert listed(page) == ["money-in-cents"]


def test_links_lead_between_facts_sessions_and_agents(repo, visit):
    page = visit(repo.write(shop.FILES), "#facts?q=jittered")
    page.locator("#fact-retry-backoff summary").click()
    page.locator("#fact-retry-backoff .prose a").click()
    page.locator("#fact-port-8080 .chain a").click()
    expect(page.locator("#fact-port-80 dl")).to_be_in_viewport()
    expect(page.locator("#fact-port-80 dl")).to_contain_text("superseded: superseded by port-8080")
    page.locator("#fact-port-80 dd", has_text="in the session of").locator("a").click()
    expect(page.locator(f"#session-{shop.FIRST} .prose")).to_be_visible()
    page.go_back()
    expect(page.locator("#fact-port-80")).to_be_visible()
    go(page, "Agents")
    page.locator(".agent", has_text="Gemini CLI").get_by_role("link", name="1 working").click()
    expect(page.locator("#facts")).to_be_visible()
    assert listed(page) == ["port-8080"]
    go(page, "Threads")
    page.locator("#traced li li").get_by_role("link", name="1 session").click()
    expect(page.locator("#sessions")).to_be_visible()
    assert listed(page) == [shop.THIRD]


def test_the_keyboard_alone_will_do(repo, visit):
    page = visit(repo.write(shop.FILES))
    page.keyboard.press("/")
    page.keyboard.type("cents")
    for _ in range(9):  # six choices, the link to sessions, Clear, and the first row
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#fact-money-in-cents .prose")).to_be_visible()


def test_it_follows_the_system_theme_until_switched(repo, visit):
    page = visit(repo, color_scheme="dark")
    expect(page.locator("html")).to_have_css("background-color", "rgb(15, 18, 23)")
    page.get_by_label("Switch between light and dark").click()
    expect(page.locator("html")).to_have_css("background-color", "rgb(245, 246, 248)")


def test_without_scripts_every_view_is_there(repo, visit):
    expect(visit(repo.write(shop.FILES), java_script_enabled=False).locator("section:visible")).to_have_count(
        len(VIEWS)
    )


def test_a_long_list_comes_a_page_at_a_time(repo, visit):
    page = visit(repo.write(shop.aged(450)), f"#session-{shop.FIRST}")
    expect(page.locator(f"#session-{shop.FIRST} .prose")).to_be_in_viewport()
    go(page, "Sessions")
    assert len(listed(page)) == 200
    page.get_by_role("button", name="Show more (253 left)").click()
    assert len(listed(page)) == 400


def test_memory_text_stays_text(repo, visit):
    markup = "\"'></details></script><img src=x onerror=alert(1)><script>alert(1)</script>"
    text = f"{markup} [a](javascript:alert(1)) ![b](x.png) {{{{ 7 * 7 }}}}\n\n  | a |\n  |:-:|\n  | b |"
    files = {
        CONTINUITY: continuity(fact("ü.x", text) + f"- {markup}\n").replace("shop", markup).replace("beta", markup)
    }
    files |= shop.thread("a-b", markup) | shop.session(shop.FIRST, "- Created: ü.x", text, markup)
    files[CONTINUITY] = files[CONTINUITY].replace("Key Decisions", markup)
    page = visit(repo.write(files | {"memory/instructions.md": text}), "#fact-ü.x")
    expect(page.locator(".fact[open] .prose")).to_contain_text(f"{markup} a [image: b] {{{{ 7 * 7 }}}}")
    assert page.locator("img, [onerror], [style], a:not([href^='#'])").count() == 0
    assert page.locator("script").count() == 1
    assert dead_links(page) == []


def test_evidence_commands_and_paths_fit_a_phone_and_stay_text(repo, visit):
    markup = "<img src=x onerror=alert(1)>"
    shop.troubled(repo).write({f"src/{markup}/a.py": "", f"{markup}/b.py": ""})
    repo.ok("add", "Nothing there prints.", "--scope", f"src/{markup}/", "--forbid-text", markup)
    page = visit(repo, viewport={"width": 360, "height": 740})
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    for view in VIEWS:
        go(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
    expect(page.locator("#code")).to_contain_text(f"forbids adding {markup} to src/{markup}/")
    assert (page.locator("img").count(), dead_links(page)) == (0, [])


@pytest.mark.parametrize("name", ["mercury-composable", "agent-memory"])
def test_a_real_memory(corpus, visit, name):
    repo = corpus(name)
    facts = repo.ok("export").json["facts"]
    page = visit(repo, viewport={"width": 360, "height": 740})
    assert (repo.path / ".memtend" / "report.html").stat().st_size < 3_000_000
    assert dead_links(page) == []
    page.locator("#attention a.line").first.click()
    expect(page.locator(".fact[open] .prose")).to_be_in_viewport()
    page.locator(".fact[open] .dates a").first.click()
    expect(page.locator(".session[open] .prose")).to_be_in_viewport()

    go(page, "Facts")
    page.get_by_label("Filter by kind").select_option("thread")
    assert set(listed(page)) == {each["id"] for each in facts if each["kind"] == "thread"}
    wanted = next(each["id"] for each in facts if each["archived"] and each["kind"] == "thread")
    page.get_by_label("Search facts").fill(wanted)
    assert wanted in listed(page)
    assert len(listed(page)) < 20

    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    for view in VIEWS:
        go(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
    expect(page.locator("#growth polyline")).to_have_count(5)
