"""One test for each signal. The fact that should win is written last, where a tie would leave it."""

from memtend.core.decay import Decay
from memtend.recall import query
from memtend.recall.index import SearchIndex
from memtend.recall.relevant import for_prompt
from memtend.recall.search import search
from memtend.secrets.screening import SafeFiles
from tests.support import CONTINUITY, continuity, fact, log, logs, memory_of

ARCHIVE = "memory/archive/2026-Q1.md"
LOG = "memory/sessions/2026-03-02-100000.md"
BEST = fact("best-match", "Cache keys expire.")
TASK = "cache keys expire " + " ".join(f"word{n}" for n in range(30))


def padding(words):
    return " ".join(["lorem"] * words)


def memory(facts, files=None):
    filler = "".join(fact(f"filler-{n}", f"Unrelated matter number {n}.") for n in range(8))
    return memory_of({CONTINUITY: continuity(facts + filler), **(files or {})})


def ranked(words, facts, files=None, kinds=("facts",)):
    held = memory(facts, files)
    with SearchIndex(None, held) as index:
        hits = search(SafeFiles(held), Decay(held), index, query.parse(words), kinds, 10)
    return [hit.fact.id if hit.fact else hit.kind for hit in hits]


def prompted(prompt, facts):
    return [each.id for each in for_prompt(lambda: memory(facts), prompt)]


def test_a_word_in_the_opening_counts_for_more():
    facts = fact("at-tail", f"{padding(40)} otter") + fact("at-head", f"otter {padding(40)}")
    assert ranked("otter", facts) == ["at-head", "at-tail"]


def test_a_rare_word_counts_for_more():
    facts = fact("one-fact", "Otter a1.") + fact("two-fact", "Otter b2.") + fact("six-fact", "Stoat c3.")
    assert ranked("otter stoat", facts)[0] == "six-fact"


def test_a_short_fact_counts_for_more():
    facts = fact("is-long", f"Otter {padding(80)}") + fact("is-short", "Otter lorem")
    assert ranked("otter", facts) == ["is-short", "is-long"]


def test_a_repeated_word_counts_for_more():
    facts = fact("has-one", "Otter lorem.") + fact("has-two", "Otter otter.")
    assert ranked("otter", facts) == ["has-two", "has-one"]


def test_repeats_of_one_word_count_for_less_than_a_second_word():
    facts = fact("has-one", "Otter otter otter otter.") + fact("has-two", "Otter stoat lorem lorem.")
    assert ranked("otter stoat", facts + fact("has-end", "Stoat."))[0] == "has-two"


def test_words_in_the_order_asked_count_for_more():
    facts = fact("one-fact", "Otter, then sea.") + fact("two-fact", "Then sea otter.")
    assert ranked("feed sea-otter", facts) == ["two-fact", "one-fact"]


RIVALS = BEST + fact("one-fact", "Cache alpha.") + fact("two-fact", "Cache gamma.")


def test_a_recently_used_fact_counts_for_more():
    history = logs("- Referenced: one-fact", "- Referenced: two-fact")
    assert ranked(TASK, RIVALS, history) == ["best-match", "two-fact", "one-fact"]


def test_use_by_a_log_like_the_query_counts_for_more():
    history = {LOG: log("- Referenced: two-fact", "The keys expire."), **logs("- Referenced: one-fact", 20, start=1)}
    assert ranked(TASK, RIVALS, history) == ["best-match", "two-fact", "one-fact"]


def test_use_has_little_say_in_a_short_query():
    facts = BEST + fact("one-fact", "Cache alpha.") + fact("two-fact", "Cache keys.")
    assert ranked("cache keys expire", facts, logs("- Referenced: one-fact")) == ["best-match", "two-fact", "one-fact"]


def test_a_live_fact_beats_an_archived_one_that_matches_a_little_better():
    archive = {ARCHIVE: fact("old-fact", "Cache alpha.")}
    facts = BEST + fact("new-fact", "Cache gamma ray.")
    assert ranked("cache keys", facts, archive) == ["best-match", "new-fact", "old-fact"]


def test_the_best_text_match_stays_first_however_much_another_is_used():
    assert ranked(TASK, RIVALS, logs(*["- Referenced: two-fact"] * 5))[:2] == ["best-match", "two-fact"]


def test_a_log_counts_for_less_than_a_note():
    files = {LOG: log(summary="Otter swims."), "memory/instructions.md": "Otter dives deep.\n"}
    assert ranked("otter", "", files, kinds=()) == ["notes", "logs"]


def test_many_logs_do_not_lift_prose_above_a_fact():
    files = {path: log(summary=f"Lorem {path}") for path in logs(400)}
    files["memory/instructions.md"] = "Otter dives deep.\n"
    assert ranked("otter", fact("a-fact", "Otter swims."), files, kinds=()) == ["a-fact", "notes"]


def test_the_prompt_hook_orders_facts_as_search_does():
    facts = fact("one-fact", "Otters swim and dive in rivers.") + fact("two-fact", "Otters swim.")
    assert prompted("do otters swim", facts) == ranked("do otters swim", facts) == ["two-fact", "one-fact"]


def test_a_longer_prompt_needs_more_in_common():
    facts = fact("a-fact", "Otters swim.")
    assert prompted("otters swim", facts) == ["a-fact"]
    assert prompted("otters swim " + " ".join(f"word{n}" for n in range(30)), facts) == []


def test_the_hook_drops_a_match_that_is_far_behind_the_best():
    weak = fact("is-weak", "Otters swim.")
    strong = fact("is-strong", "Stoats hunt rabbits nightly.")
    prompt = "otters swim, stoats hunt rabbits nightly"
    assert prompted(prompt, weak) == ["is-weak"]
    assert prompted(prompt, weak + strong) == ["is-strong"]


def test_everyday_words_do_little_to_clear_the_bar():
    prompt = "otter stoat badger walrus weasel heron"
    assert prompted(f"{prompt} ferret", fact("a-fact", "Otter ferret.")) == ["a-fact"]
    assert prompted(f"{prompt} test", fact("a-fact", "Otter test.")) == []


def test_one_shared_word_is_enough_only_in_an_id_or_in_code():
    assert prompted("fix the otter", fact("a-fact", "Otter swims.")) == []
    assert prompted("fix the otter", fact("otter-fact", "It swims.")) == ["otter-fact"]
    assert prompted("fix seaOtter", fact("a-fact", "Call seaOtter.")) == []
    assert prompted("fix seaOtter", fact("a-fact", "Call `seaOtter`.")) == ["a-fact"]


def test_a_word_is_found_in_its_other_forms():
    facts = fact("a-fact", "We stopped the retries, and are logging plans.")
    assert [word for word in ("stop", "retry", "logged", "planned", "plane") if not ranked(word, facts)] == ["plane"]
