"""Recognising what version 0.1.0 imported. It sorted blocks differently, and wrote looser fingerprints."""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256

from memtend.core.facts import Fact
from memtend.core.statements import essence
from memtend.core.text import one_line
from memtend.importer import decisions
from memtend.importer.items import FACT, HISTORY, RULE, SKILL, THREAD, Item

# "Use mocks" under "Don't" is not the rule that it is under "Do".
_FORBIDS = r"(?i)\b(?:not|never|avoid|forbidden|prohibited|banned|bad|wrong|anti-?patterns?|don['’]?ts?)\b|❌"
_FORMATTER_ESCAPE = r"\\(?=[*_\[\]<>#&|~\\])"
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")


class OldImport:
    """Of one source: its keys in the ledger, the texts that memory holds of it, and what 0.1.0 wrote from it."""

    def __init__(
        self, keys: set[str], stored: Iterable[str], facts: Sequence[Fact], pages: str, items: Sequence[Item]
    ) -> None:
        self._keys, self._items = keys, items
        self._facts = [(fact, _words(unnumbered(fact))) for fact in facts]
        self._stored: dict[str, set[str]] = {}
        for text in stored:
            spellings = {essence(text), essence(re.sub(_FORMATTER_ESCAPE, "", text))}
            self._stored.setdefault(loosely(text), set()).update(spellings)
        self._lines = {essence(line) for line in pages.split("\n")}

    def took(self, item: Item) -> bool:
        if not self._keys:
            return False
        if not self._keys.isdisjoint(map(_fingerprint, _readings(item))):
            # A loose fingerprint cannot tell `cp -r` from `cp -R`. The memory can.
            twins = self._stored.get(loosely(item.text))
            return not twins or essence(item.text) in twins
        # It cut paragraphs at other lines.
        if self._lines.issuperset(essence(line) for line in item.text.split("\n")):
            return True
        return self._is_in_a_fact(item) or (bool(item.parts) and all(map(self.took, item.parts)))

    def _is_in_a_fact(self, item: Item) -> bool:
        """It put sub-headings before a fact's words, and cut a record's decision short."""
        if item.kind != FACT or item.globs or item.parts or not self._facts:
            words = _words(item.text)
            return any(words <= theirs for _, theirs in self._facts)
        near = [each for each in self._items if item.line <= each.line <= item.last_line]
        said = _words(" ".join(text for each in near for text in (*each.headings, each.lead, each.marker, each.text)))
        for fact, words in self._facts:
            is_its_record = item.record and item.record.anchor == fact.fields["source"].partition("#")[2]
            is_reworded = _fingerprint(Item(FACT, uncited(fact), 0, 0)) not in self._keys
            if words <= said or (is_its_record and is_reworded):
                return True
        return False


def uncited(fact: Fact) -> str:
    return re.sub(r"\sSee `[^`]+`\.$", "", fact.text)


def unnumbered(fact: Fact) -> str:
    """It took any numbered heading of a log for an ADR's."""
    return re.sub(r"\s\(ADR-\d+\)$", "", uncited(fact))


def loosely(text: str) -> str:
    """Without case, markup and backslashes: enough to match a heading, but not a statement."""
    return one_line(text.casefold().replace("**", "").replace("`", "").replace("\\", "")).rstrip(".。")


def sense(item: Item) -> str:
    is_forbidden = item.kind == RULE and re.search(_FORBIDS, " ".join([*item.headings[-1:], item.lead]))
    return "not" if is_forbidden and not re.search(_FORBIDS, item.text[:20]) else ""


def digest(*parts: str) -> str:
    return sha256("\n".join(parts).encode()).hexdigest()[:12]


def _readings(item: Item) -> Iterator[Item]:
    """The block as each kind that it may have been taken for. Links in history climb one folder more."""
    bare = item._replace(scope="", date="")
    if item.kind == SKILL:
        yield bare._replace(text=loosely(item.text))
        return
    shallow = re.sub(r"(\]\(|\]: )\.\./", r"\1", item.text) if item.kind == HISTORY else item.text
    for kind, scope in ((RULE, item.scope), (RULE, ""), (FACT, ""), (THREAD, "")):
        yield bare._replace(kind=kind, scope=scope, text=shallow)
    yield bare._replace(kind=HISTORY, date=decisions.date_in(item.text[:14]) or item.date)
    yield bare._replace(kind=HISTORY, date=item.date)


def _fingerprint(item: Item) -> str:
    parts = (item.kind, loosely(item.scope), item.date, sense(item), loosely(item.text), "0")
    return digest(*(part.translate(_TYPOGRAPHY) for part in parts))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))
