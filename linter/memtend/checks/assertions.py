"""What the clauses of a fact assert, in forms that can be looked up by subject."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memtend.checks.clauses import (
    COPULAS,
    FILLER,
    IRREGULAR,
    NAME,
    NEGATIONS,
    NUMBER,
    QUALIFIERS,
    WORD,
    Clause,
    Word,
    clauses,
    stems,
    vocabulary,
)

# A subject has a value; a statement holds or not; an action is allowed or not; a thing is in use or not.
VALUE, TRUTH, PERMISSION, USE = "value", "truth", "permission", "use"
YES, NO = "yes", "no"
_LONGEST_CLAUSE = 40

_NOT_ABOUT_NOW = frozenset(
    re.findall(
        r"\w+",
        """was were had did took ran went became grew shrank fell rose broke made got will would could might maybe
        previously formerly originally initially earlier ago planned proposed sometimes often usually example""",
    )
)
_PRONOUNS = vocabulary("it its they their this that these those which both each he she otherwise then")
# With one of these, a second value adds to the first.
_SEVERAL = vocabulary(
    """also too another either or support accept include contain expose offer provide handle ignore cover can may
    compatible available work depend fix see"""
) | {"tested", "opens"}
# These can take several objects, but only one amount: "rejects version 1", and "allows 5 tries".
_FILTERS = vocabulary("reject block skip allow forbid deny ban exclude drop close")
_BEFORE_LABELS = vocabulary("on for in issue ticket pr step phase release adr rfc")
_NUMBERED = vocabulary("port version size limit timeout cost priority quality depth max min only")
_USE = vocabulary("use")
_DEFAULT = vocabulary("default")
_LIMITS = vocabulary("exceed more longer larger than over above below under")
# After one of these, a name is the only answer: "is written in Go", "defaults to `main`".
_SINGLE = vocabulary(
    """default defaults written stored stores kept live lives hosted deployed owned licensed named called pinned
    formatted encoded hashed signed built managed serialized serializes listens targets set
    encrypted compressed bundled"""
)
# After one of these and "with" or "under", so is a plain word: "is hashed with bcrypt".
_TOOLED = frozenset(("hashed", "encrypted", "compressed", "licensed", "formatted", "bundled", "managed"))
# What is said to be one of these is a value even as a plain word: "the log level is debug".
_ATTRIBUTES = vocabulary(
    """default format language manager branch level mode engine framework database runner formatter linter
    encoding strategy algorithm backend provider owner license licence region timezone style"""
)
_ALTERNATIVES = {
    stem: family.split()[0]
    for family in (
        "tabs spaces",
        "npm pnpm yarn",
        "hourly daily weekly monthly quarterly yearly",
        "monday tuesday wednesday thursday friday saturday sunday",
        "camelcase snake_case pascalcase",
        "lf crlf",
        "single double",
        "ascending descending",
        "true false",
    )
    for stem in vocabulary(family)
}
_OPPOSITES = {
    stem: min(vocabulary(positive), key=len)
    for negatives, positive in {
        "disabled": "enabled",
        "forbidden banned prohibited disallowed": "allowed",
        "optional": "required",
        "excluded": "included",
        "unsupported": "supported",
        "unsafe": "safe",
        "immutable": "mutable",
        "asynchronous": "synchronous",
        "asynchronously": "synchronously",
        "caseinsensitive": "casesensitive",
        "stateless": "stateful",
        "manually": "automatically",
        "private": "public",
    }.items()
    for stem in vocabulary(negatives)
}
_SPELLED_OTHERWISE = vocabulary(" ".join([*IRREGULAR.values(), *_OPPOSITES.values(), "require daily"]))
_SETTINGS = vocabulary(
    """production prod staging dev development local locally ci sandbox preview qa windows linux macos android ios
    legacy old new"""
)
_RETIRED = r"(?:is|are) not (?:used|in use)|(?:has|have) been (?:removed|retired|deleted)|(?:is|are) (?:gone|retired)"


class Assertion(NamedTuple):
    """Two can conflict only if `form` and `subject` are equal and `value` is not.

    `topic` is what the fact opened with, for a later clause. `settings` is the environments and platforms named so
    far. `actor` and `action` are the two halves of a permission.
    """

    form: str
    subject: str
    value: str
    quote: str = ""
    topic: frozenset[str] = frozenset()
    settings: frozenset[str] = frozenset()
    asides: frozenset[str] = frozenset()
    actor: frozenset[str] = frozenset()
    action: tuple[str, ...] = ()
    is_change: bool = False

    @property
    def keywords(self) -> set[str]:
        """Stems that stand in any text with this subject, however it is inflected."""
        words = self.subject.split()[1:] if self.form == VALUE else self.subject.split()
        return {word for word in words if len(word) > 2 and not word[0].isdigit()} - _SPELLED_OTHERWISE


@lru_cache(maxsize=1024)
def assertions(text: str) -> tuple[Assertion, ...]:
    """What a text says is so today."""
    found = []
    topic: frozenset[str] = frozenset()
    settings: frozenset[str] = frozenset()
    parts = list(clauses(text))
    for clause in parts:
        settings |= _SETTINGS & {*(word.text for word in clause.words), *clause.asides}
        is_title = len(parts) > 1 and len(clause.words) < 3
        if _is_about_now(clause) and not is_title:
            for each in (*_values(clause), *_truth(clause), *_permission(clause), *_use(clause), *_owner(clause)):
                placed = each._replace(topic=topic, settings=settings, asides=clause.asides)
                found.append(placed._replace(quote=clause.quote, is_change=clause.is_change))
        topic = topic or frozenset((stems(clause.words[: clause.verb]) or stems(clause.words))[:4])
    return tuple(found)


def _is_about_now(clause: Clause) -> bool:
    """Not history, a plan or a guess, nor about something that only an earlier clause names."""
    words = clause.words
    if not 0 < len(words) <= _LONGEST_CLAUSE or words[0].text in _PRONOUNS:
        return False
    if any(word.text in _NOT_ABOUT_NOW for word in words):
        return False
    # "We raised the limit to 5", but not "the limit is raised" or "signed builds are kept".
    has_copula = any(word.text in COPULAS and word.text != ":" for word in words)
    return has_copula or not any(_is_participle(word) for word in words[: clause.verb + 1])


def _is_participle(word: Word) -> bool:
    return word.kind == WORD and re.fullmatch(r"\w{2,}[^e]ed|used", word.text) is not None


def _values(clause: Clause) -> Iterator[Assertion]:
    """One for each word that could be a value. All the other words are its subject, so a qualifier sets it apart."""
    words = clause.words
    said = {word.text for word in words} | set(stems(words))
    is_negative = bool(said & NEGATIONS)
    if (said & _SEVERAL and not said & {"only", "most", "up"}) or (is_negative and not said & _LIMITS):
        return
    for position in range(len(words)):
        if end := _value_end(clause, position):
            subject = _subject(words[:position], words[end:])
            word = words[position]
            kind = NUMBER + word.stem.partition(" ")[2] if word.kind == NUMBER else _ALTERNATIVES.get(word.stem, NAME)
            if subject or word.stem in _ALTERNATIVES:
                kind += _relation(words[:position]) if kind == NAME else ""
                yield Assertion(VALUE, " ".join([kind, *subject]), " ".join(stems(words[position:end])))


def _subject(before: list[Word], after: list[Word]) -> list[str]:
    """A setting that "defaults to 5" is 5."""
    is_setting = [word.kind for word in before[:1]] == [NAME] and "_" in before[0].text
    return sorted(set(stems(before + after)) - _USE - (_DEFAULT if is_setting else frozenset()))


def _relation(before: list[Word]) -> str:
    """What is "deployed with" one thing may be "deployed to" another. Places are all alike."""
    if [word.text for word in before[-2:]] == ["written", "to"]:
        return "to"
    return before[-1].text if before and before[-1].text in ("with", "by", "from") else ""


def _owner(clause: Clause) -> Iterator[Assertion]:
    texts = [word.text for word in clause.words]
    if "owns" in texts and not NEGATIONS.intersection(texts):
        owner, owned = (
            stems(part) for part in (clause.words[: texts.index("owns")], clause.words[texts.index("owns") :])
        )
        if owner and len(owned) > 1:
            yield Assertion(VALUE, " ".join(["owner", *sorted(owned)]), " ".join(owner))


def _value_end(clause: Clause, position: int) -> int:
    """Where the value that starts at a word ends, or 0 if none starts there."""
    words, word = clause.words, clause.words[position]
    if word.kind == FILLER:
        return 0
    if word.kind == NUMBER:
        return 0 if _is_label(clause, position) else position + 1
    if word.stem in _ALTERNATIVES:
        is_stated = position >= clause.verb or clause.verb == len(words)
        return position + 1 if is_stated and _FILTERS.isdisjoint(stems(words[:position])) else 0
    return _name_end(words, position)


def _name_end(words: list[Word], position: int) -> int:
    word, before = words[position], [each.text for each in words[:position]]
    end = next((n for n in range(position, len(words)) if words[n].kind in (FILLER, NUMBER)), len(words))
    if before[-1:] == ["as"] and end == len(words) and _SINGLE.intersection(before):
        return end
    if (word.kind == NAME or not position) and _expects_name(words, position):
        return position + 1
    return end if position + 1 == len(words) and _expects_word(words[:position]) and not _is_quality(word) else 0


def _expects_word(before: list[Word]) -> bool:
    """Whether a plain word after these is a value."""
    texts = [word.text for word in before]
    if texts[-2:] == ["set", "to"] or (len(texts) > 1 and texts[-2] in _TOOLED and texts[-1] in ("with", "under")):
        return True
    if len(texts) < 2 or texts[-1] not in COPULAS:
        return False
    # "The database is slow" gives no value, so the attribute must be narrowed: "the default branch" or `LOG_LEVEL`.
    qualifier, _, attribute = before[-2].stem.rpartition("_")
    return attribute in _ATTRIBUTES and (bool(qualifier) or len(stems(before)) > 1 or texts[-1] == ":")


def _is_quality(word: Word) -> bool:
    return word.text.endswith(("ed", "ble", "ive", "al", "ful", "ic", "ing", "ent", "ant"))


def _is_label(clause: Clause, position: int) -> bool:
    """Whether a number says which thing is meant, as in "worker 2 sends mail" or "retry on 503"."""
    words = clause.words
    if " " in words[position].stem:
        return False
    if not position or words[position - 1].text in _BEFORE_LABELS:
        return True
    if position > 1 and words[position - 1].kind == NAME and words[position - 2].text in ("on", "against", "with"):
        return words[0].text != "we"  # what runs on Node 18 may run on Node 20 too
    if re.fullmatch(
        r"[1-5]\d\d (?:response|error|status)\w*", " ".join(w.text for w in words[position : position + 2])
    ):
        return True
    if position > 1 and words[position - 2].stem in _FILTERS and words[position - 1].text not in _LIMITS | {"most"}:
        return position + 1 == len(words)
    return _names_a_thing(clause, position)


def _names_a_thing(clause: Clause, position: int) -> bool:
    """A number straight after a noun names one of its kind, as in "fact 3". "Port 80" and "Java 17" give a value."""
    noun, number, following = clause.words[position - 1], clause.words[position], clause.words[position + 1 :]
    if noun.kind == FILLER or noun.text in QUALIFIERS | _LIMITS | {"most", "least"}:
        return False
    if position < clause.verb or noun.text == "number":
        return True
    is_count = bool(following) and following[0].kind == WORD
    is_object = position - 1 > clause.verb and noun.kind == WORD and noun.stem not in _NUMBERED | _ATTRIBUTES
    return is_object and number.text.isdigit() and not is_count


def _expects_name(words: list[Word], position: int) -> bool:
    """Whether the words around a name leave room for only one."""
    before, after = words[:position], [word.text for word in words[position + 1 :]]
    if not before:
        return after[:2] == ["is", "the"] or after[:2] == ["is", "our"]
    last = next((word for word in reversed(before) if word.kind != FILLER), before[-1])
    if before[-1].text in COPULAS:
        return before[-1].text != ":" or (last.stem in _ATTRIBUTES and len(after) < 2)
    if last.text in ("use", "uses"):
        return after[:1] in (["for"], ["as"], ["to"])
    return last.kind == WORD and last.text in _SINGLE and (before[-1].kind == FILLER or last.text == "targets")


def _truth(clause: Clause) -> Iterator[Assertion]:
    """The whole clause in its order, since "A calls B" does not deny "B never calls A"."""
    words = clause.words
    texts = [word.text for word in words]
    denials = sum(map(texts.count, NEGATIONS))
    if denials and "only" in texts:
        return
    active = _active(words)
    said = [stem for stem in stems(active) if stem not in _USE]
    if not said or len(stems(words)) < 2:
        return
    # Only a predicate or an adverb turns the sense: "is private", but not "private functions".
    turning = -1 if words[-1].text.endswith("ly") else 0
    if (turning or active is not words) and said[turning] in _OPPOSITES:
        said[turning] = _OPPOSITES[said[turning]]
        denials += 1
    if denials < 2:
        yield Assertion(TRUTH, " ".join(said), NO if denials else YES)


def _active(words: list[Word]) -> list[Word]:
    """The words with a passive verb first, so that "lock files are committed" is "commit lock files"."""
    has_copula = False
    for position, word in enumerate(words):
        if has_copula and word.kind != FILLER:
            is_passive = _is_participle(word) or word.stem in _OPPOSITES or word.stem in _OPPOSITES.values()
            return [word, *words[:position], *words[position + 1 :]] if is_passive else words
        has_copula = has_copula or word.text in ("is", "are", "be")
    return words


def _permission(clause: Clause) -> Iterator[Assertion]:
    """What someone may do or must never do, by its verb."""
    words = clause.words
    denial = next((n for n, word in enumerate(words) if word.text in ("never", "not")), None)
    start = next((n for n, word in enumerate(words) if word.text in ("may", "can")), None) if denial is None else denial
    if start is not None and len(action := stems(words[start + 1 :])) > 2:
        actor = frozenset(stems(words[:start]))
        yield Assertion(PERMISSION, action[0], YES if denial is None else NO, actor=actor, action=tuple(action))


def _use(clause: Clause) -> Iterator[Assertion]:
    """That the thing which a clause is about is retired, or that it is spoken of as there."""
    words = clause.words
    rest = " ".join(word.text for word in words[clause.verb :])
    if re.fullmatch(_RETIRED, rest):
        yield Assertion(USE, " ".join(stems(words[: clause.verb])), NO)
    elif not re.search(r"\b(?:not?|never|removed|retired|deleted|gone|deprecated|replaced|unused|obsolete)\b", rest):
        end = next((n for n, word in enumerate(words) if word.text in ("exist", "exists")), len(words))
        if subject := stems(words[: min(end, clause.verb)]):
            yield Assertion(USE, " ".join(subject), YES)
