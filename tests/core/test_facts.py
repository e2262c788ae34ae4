import pytest

from memtend.core import footer, wording
from tests.support import CONTINUITY, continuity, fact, memory_of

FOOTER = "<!-- id: a-b | created: 2026-03-02 | last_used: 2026-03-02 | uses: 1 | tier: working -->"


def read(text):
    return memory_of({CONTINUITY: text}).continuity


def summary(text):
    return [(each.id, each.text, each.checkbox) for each in read(text).facts]


@pytest.mark.parametrize(
    "text",
    [
        f"- Write `{FOOTER}` below it.\n",
        f"```\n- Example\n  {FOOTER}\n```\n",
        f"- An example:\n  ~~~md\n  {FOOTER}\n  ~~~\n",
        "- Step\n  <!-- uses: actions/checkout -->\n",
    ],
)
def test_examples_and_ordinary_comments_are_not_footers(text):
    assert (read(text).facts, read(text).faults) == ([], [])


@pytest.mark.parametrize(
    "text",
    [
        f"* Text.\n  {FOOTER}\n",
        f"+ Text.\n  {FOOTER}\n",
        f"1. Text.\n   {FOOTER}\n",
        f"12) Text.\n  {FOOTER}\n",
        f"- Group\n  - Text.\n    {FOOTER}\n",
        f"- Group\n\t- Text.\n\t  {FOOTER}\n",
        f"- Text.\n{FOOTER}\n",
        f"- Text.\n\t{FOOTER}\n",
        f"- Text.\n          {FOOTER}\n",
        f"- Text.\n\n  {FOOTER}\n",
        f"- Text. {FOOTER}\n",
        f"- Text.\n  {FOOTER}",
        f"-\xa0Text.\n\xa0\xa0{FOOTER}\n",
        f"> - Text.\n>   {FOOTER}\n",
        f"<details>\n- Text.\n  {FOOTER}\n</details>\n",
        f"<!-- never closed\n- Text.\n  {FOOTER}\n",
        f"# 名前 é\n\n- Text.\n  {FOOTER.replace(' | uses', chr(10) + '  | uses')}\n",
    ],
)
def test_every_way_to_write_a_fact_reads_the_same(text):
    assert summary(text) == [("a-b", "Text.", "")]
    assert read(text).faults == []
    assert read(text).facts[0].has_bullet


@pytest.mark.parametrize(("box", "state"), [("* [ ]", "open"), ("- [X]", "closed"), ("1. [x]", "closed")])
def test_checkboxes(box, state):
    assert summary(f"{box} Text.\n   {FOOTER}\n") == [("a-b", "Text.", state)]


def test_a_link_is_not_a_checkbox():
    assert summary(f"- [x](y) Text.\n  {FOOTER}\n") == [("a-b", "[x](y) Text.", "")]


@pytest.mark.parametrize("indent", ["", "  ", "    "])
def test_an_open_thread_with_sub_bullets_stays_one_thread(indent):
    assert summary(f"- [ ] Plan\n  - one\n  - two\n{indent}{FOOTER}\n") == [("a-b", "Plan\n- one\n- two", "open")]


def test_a_nested_fact_is_no_part_of_its_parent():
    inner = "".join(f"  {line}\n" for line in fact("c-d", "Child.").splitlines())
    assert summary(f"- Parent.\n{inner}  {FOOTER}\n") == [("c-d", "Child.", ""), ("a-b", "Parent.", "")]


def test_two_footers_on_one_line_each_stay_in_their_block():
    facts = read(f"- Text.\n  {FOOTER}{FOOTER.replace('a-b', 'c-d')}\n").facts
    assert [(each.footer in each.block, each.has_bullet) for each in facts] == [(True, True), (True, False)]


def test_comments_after_a_footer_belong_to_its_block():
    block = f"- Text.\n{FOOTER}\n<!-- checked -->\n"
    assert read(f"{block}\nProse.\n").facts[0].block == block


def test_unusual_ids_links_and_fields():
    text = fact("release-4.6.1-patch", supersedes="a-b, c-d", origin="sessions/2026-03-02-101500.md", owner="ops")
    first, second = read(text + fact("redis")).facts
    assert (first.id, second.id) == ("release-4.6.1-patch", "redis")
    assert (first.supersedes, first.origin, first.fields["owner"]) == (["a-b", "c-d"], "2026-03-02-101500", "ops")


@pytest.mark.parametrize("indent", ["", "  "])
def test_an_unclosed_footer_swallows_nothing_else(indent):
    file = read(f"- Broken.\n{indent}{FOOTER.removesuffix(' -->')}\n{fact('c-d', 'Whole.')}")
    assert [(each.id, each.text) for each in file.facts] == [("a-b", "Broken."), ("c-d", "Whole.")]
    assert [(each.line, each.message) for each in file.faults] == [(2, "footer has no closing -->")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"```\n- Text.\n  {FOOTER}\n", "never closed"),
        (f"<!-- no longer applies\n- Text.\n  {FOOTER}\n-->\n", "inside another comment"),
        (f"- Text.\n  {FOOTER.replace('<!--', '<!–').replace('-->', '–>')}\n", "typographic dash"),
        (f"- Text.\n  {FOOTER.replace('id: a-b | ', '')}\n", "lacks id"),
        (f"- Text.\n  {FOOTER.replace('a-b', '../../x')}\n", "has id"),
        ("".join(f"{'  ' * depth}- x\n" for depth in range(60)), "50 deep"),
    ],
)
def test_what_could_be_misread_is_a_fault(text, cause):
    assert [cause in each.message for each in read(text).faults] == [True]


@pytest.mark.parametrize("title", ["## Architectural Invariants", "## 🔒 3. **architectural invariants** (core)"])
def test_sections_include_their_sub_sections(title):
    text = f"# Continuity\n{title}\n### Storage\n{fact('a-b')}## Other\n{fact('c-d')}"
    assert [each.is_invariant for each in read(text).facts] == [True, False]


def test_a_quoted_heading_starts_no_section():
    assert read(f"## Notes\n> ## Architectural Invariants\n\n{fact('a-b')}").facts[0].headings == ("Notes",)


def test_a_bom_and_other_line_endings_change_nothing():
    clean = continuity(fact("a-b", "One\n  two."))
    for saved in ("\ufeff" + clean, clean.replace("\n", "\r\n"), clean.replace("\n", "\r"), clean.rstrip()):
        assert summary(saved) == [("a-b", "One\ntwo.", "")]


def test_updating_a_footer_keeps_what_it_does_not_name():
    old = "<!--id: a-b |  Uses: 1\n  | owner: ops | tier: working-->"
    assert footer.updated(old, {"uses": "2", "owner": None}) == "<!--id: a-b |  Uses: 2\n  | tier: working-->"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(fix — **merged (twice)**) **Retries stop after the fifth try.** More.", "Retries stop after the fifth try."),
        ("**(blueprint)** See [the plan](https://example.com/x).", "See the plan."),
        ("Run the drill → serves: vision-shop\nUpdate 2026-03-02: done", "Run the drill"),
        ("Use `" + "word " * 30 + "` always.", "Use" + " word" * 17 + "…"),
        ("(only an aside)", "(only an aside)"),
    ],
)
def test_headlines(text, expected):
    assert wording.headline(text) == expected


def test_goals_and_citations():
    assert wording.serves("→ serves: `vision-x`, bp-y (why). It serves: the users well.") == ["vision-x", "bp-y"]
    assert wording.cited_paths("`./src/a.py:12`, `docs/`, `../x/y`, `/etc/z`, `a b`, `run()`") == ["src/a.py", "docs"]
