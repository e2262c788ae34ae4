"""What holds for any two sets of edits."""

import re
from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st

from memtend.core.facts import FactFile
from memtend.core.text import Source
from memtend.merge import lines
from memtend.merge.files import merge
from tests.support import CONTINUITY, fact

EDITS = (
    "add",
    "nest",
    "plain",
    "prose",
    "reword",
    "use",
    "core",
    "remove",
    "move",
    "section",
    "rename",
    "swap",
    "drop",
)
edits = st.lists(st.tuples(st.sampled_from(EDITS), st.integers(0, 20), st.integers(0, 20)), max_size=6)
styles = st.tuples(st.sampled_from(["", "\n"]), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]))
START = [["## One\n", fact("a-1"), fact("a-2"), fact("a-3")], ["## Two\n", "- A plain bullet.\n", fact("b-1")]]


def edited(sections, steps, side):
    """Every new wording holds a token, such as "ours3", that stands nowhere else."""
    sections = [list(section) for section in sections]
    for (edit, first, second), number in zip(steps, count()):
        token = f"{side}{number}"
        section, other = sections[first % len(sections)], sections[second % len(sections)]
        at = 1 + second % len(section)
        if edit in ("add", "plain", "prose"):
            blocks = {"add": fact(f"new-{token}", token), "plain": f"- {token}\n", "prose": f"\nSaid {token}.\n\n"}
            section.insert(at, blocks[edit])
        elif edit == "section":
            sections.insert(first % len(sections), [f"## Part {second % 3}\n"])
        elif edit == "rename":
            section[0] = f"## {token}\n"
        elif edit == "swap":
            sections.reverse()
        elif edit == "drop" and len(sections) > 1:
            sections.remove(section)
        elif at < len(section) and edit == "move":
            other.append(section.pop(at))
        elif at < len(section):
            section[at] = changed(section[at], edit, token)
    return sections


def changed(block, edit, token):
    if edit == "nest" and block.startswith("- "):
        return block + "".join(f"  {line}" for line in fact(f"sub-{token}", token).splitlines(keepends=True))
    return {
        "reword": re.sub(r"(?m)(?<=\S)$", f" {token}", block, count=1),
        "use": re.sub(r"uses: \d+", f"uses: {len(token)}", block),
        "core": block.replace("working", "core"),
        "remove": "",
    }.get(edit, block)


def saved(sections, style):
    gap, newline, bom = style
    text = "\n".join(f"{heading}\n" + gap.join(filter(None, blocks)) for heading, *blocks in sections)
    return (bom + text.replace("\n", newline)).encode()


@st.composite
def versions(draw):
    base, style = edited(START, draw(edits), "base"), draw(styles)
    return [saved(each, style) for each in (base, *(edited(base, draw(edits), side) for side in ("ours", "theirs")))]


def facts(data):
    found = FactFile.parse(CONTINUITY, Source.decode(data)).facts
    return sorted((each.id, each.text, sorted(each.fields.items())) for each in found)


@given(versions())
def test_an_unchanged_side_gives_the_other(files):
    base, ours, _ = files
    assert merge(CONTINUITY, base, ours, base) == merge(CONTINUITY, base, base, ours) == (ours, [])
    # Identical bytes take a short cut. A side that only gained a blank line at its end goes the whole way.
    newline = Source.decode(base).newline.encode()
    for result in (merge(CONTINUITY, base, ours, base + newline), merge(CONTINUITY, base, base + newline, ours)):
        assert (result.data.rstrip(), result.clashes) == (ours.rstrip(), [])


@settings(max_examples=300)
@given(versions())
def test_swapping_sides_gives_the_same_facts(files):
    base, ours, theirs = files
    one, other = merge(CONTINUITY, base, ours, theirs), merge(CONTINUITY, base, theirs, ours)
    assert sorted(clash.name for clash in one.clashes) == sorted(clash.name for clash in other.clashes)
    if not one.clashes:
        assert facts(one.data) == facts(other.data)


@settings(max_examples=300)
@given(versions())
def test_new_wording_survives_and_no_fact_is_lost_or_doubled(files):
    result = merge(CONTINUITY, *files)
    assert set(re.findall(rb"(?:ours|theirs)\d+", files[1] + files[2])) <= set(re.findall(rb"[a-z]+\d+", result.data))
    if not result.clashes:
        base, ours, theirs = ({each[0] for each in facts(data)} for data in files)
        assert [each[0] for each in facts(result.data)] == sorted((ours & theirs) | (ours | theirs) - base)


texts = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "d\n", "\n"]), max_size=10).map("".join)


@given(texts, texts, texts)
def test_the_text_merge_and_its_markers(base, ours, theirs):
    assert "".join(lines.merge_lines(base, ours, base)) == "".join(lines.merge_lines(base, base, ours)) == ours
    parts = lines.merge_lines(base, ours, theirs)
    marked = "".join(part if isinstance(part, str) else lines.marked(part) for part in parts)
    expected = ["".join(part if isinstance(part, str) else part[side] for part in parts) for side in (0, 1)]
    assert list(lines.sides(marked)[:2]) == expected
