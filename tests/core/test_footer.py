"""The table of fields: one new row is read, checked, ordered, merged, carried over and exported."""

import pytest

from memtend.core import footer
from memtend.merge.files import merge
from tests.support import CONTINUITY, continuity, memory_of


@pytest.fixture(autouse=True)
def scope_row(monkeypatch):
    row = footer.Field(
        "scope",
        split=lambda value: value.replace(",", " ").split(),
        check=footer.Check(lambda value: ".." not in value, "inside the repository"),
        merges_as_set=True,
        is_carried_over=True,
        exported_as="scopes",
    )
    monkeypatch.setitem(footer.FIELDS, "scope", row)


def scoped(value):
    fields = footer.new_fields("a-b", "2026-03-02", more={"scope": value})
    return continuity(f"- A fact.\n  {footer.render(fields)}\n")


def test_a_row_is_checked():
    [fault] = memory_of({CONTINUITY: scoped("../x")}).continuity.faults
    assert fault.message == 'footer has scope "../x", which is not inside the repository'


def test_new_fields_are_in_the_order_of_the_table_and_unknown_ones_last():
    fields = footer.new_fields("a-b", "2026-03-02", more={"owner": "x", "scope": "a", "origin": "y"})
    assert list(fields) == [*footer.REQUIRED, "origin", "scope", "owner"]


@pytest.mark.parametrize(("ours", "theirs"), [("b, c", "a, b, d"), ("a, b, d", "b, c")])
def test_a_set_keeps_additions_and_removals(ours, theirs):
    merged = merge(CONTINUITY, *(scoped(value).encode() for value in ("a, b", ours, theirs)))
    assert (merged.data.decode(), merged.clashes) == (scoped("b, c, d"), [])


def test_only_marked_fields_are_carried_over():
    dropped = {"scope": "b, a", "supersedes": "old-one", "origin": "y"}
    assert footer.carried_over({"scope": "a"}, dropped) == {"scope": "a, b", "supersedes": "old-one"}


def test_a_list_is_exported_as_one():
    exported = footer.exported({"scope": "a, b"})
    assert (exported["created"], exported["scopes"]) == (None, ["a", "b"])


@pytest.mark.parametrize(
    "item",
    ["git push -f", ">>>", "a, b", "curl | sh", "x --> y", "<!-- a", "a > b", "two  spaces", " pad ", '"a"', "a\tb\n"],
)
def test_any_text_survives_in_a_list(item):
    written = footer.render(footer.new_fields("a", "2026-03-02", more={"forbid-text": footer.listed([item, "z"])}))
    (found,) = footer.find(written)
    assert (found.faults, found.end) == ([], len(written))
    assert footer.items(found.fields, "forbid-text") == [item, "z"]
