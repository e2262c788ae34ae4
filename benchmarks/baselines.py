"""Two plain ways to find facts, for the search scorers to set beside memtend's."""

import re
import sqlite3
from contextlib import closing

from memtend.core.memory import Memory
from memtend.core.statements import STOP_WORDS


def grep(memory: Memory, query: str) -> list[str]:
    """Ids, by how often the query's words stand anywhere in the fact."""
    words = _words(query)
    counts = {name: sum(map(text.count, words)) for name, text in _texts(memory).items()}
    return sorted(filter(counts.get, counts), key=lambda name: -counts[name])


def bm25(memory: Memory, query: str) -> list[str]:
    """Ids, as SQLite's FTS5 ranks the facts with its defaults and the Porter stemmer."""
    if not (words := _words(query)):
        return []
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("create virtual table facts using fts5(name unindexed, body, tokenize = porter)")
        db.executemany("insert into facts values (?, ?)", _texts(memory).items())
        any_word = " OR ".join(f'"{word}"' for word in words)
        return [name for (name,) in db.execute("select name from facts(?) order by rank", [any_word])]


BASELINES = {"grep": grep, "BM25": bm25}


def _words(query: str) -> list[str]:
    return sorted(set(re.findall(r"[^\W_]+", query.lower())) - STOP_WORDS)


def _texts(memory: Memory) -> dict[str, str]:
    return {name: f"{name} {fact.text}".lower() for name, fact in memory.by_id.items() if fact is not memory.vision}
