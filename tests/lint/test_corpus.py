"""Real memories."""

from collections import Counter

import pytest

from tests.support import memtend


@pytest.mark.parametrize(("name", "sizes"), [("agent-memory", (28, 87, 169)), ("mercury-composable", (65, 105, 259))])
def test_counts_and_the_reference_findings(corpus, shared, name, sizes):
    report = corpus(name).ok("lint", "--json").json
    assert tuple(report["summary"][key] for key in ("live", "archived", "sessions")) == sizes
    rows = (shared / "corpus" / f"{name}.findings.tsv").read_text().splitlines()[1:]
    expected = Counter(tuple(row.split("\t")) for row in rows)
    found = Counter((each["rule"], each["fact"] or "") for each in report["findings"])
    assert not expected - found
    # The reference never decays a fact that no log names.
    assert {rule for rule, _ in found - expected} <= {"overdue", "stale-metadata"}


def test_the_thread_layout(shared):
    report = memtend("lint", "--json", "--root", shared / "corpus/thread-layout").json
    assert (report["summary"]["live"], report["summary"]["errors"]) == (21, 0)
