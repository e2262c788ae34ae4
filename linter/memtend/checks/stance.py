"""Which words of a sentence speak of the code as it is, and not of a plan, the past or something to avoid.

A sentence comes as its words in lower case, with `_` for each identifier, piece of code and quotation.
"""

import re
from collections.abc import Callable, Iterator

from memtend.core.text import pattern


def _phrases(listing: str) -> Callable[[], re.Pattern[str]]:
    return pattern(rf"\b(?:{listing})(?!\w)")


# A clause ends before one of these.
_JOINTS = {";", "—", "–", "but", "because", "so", "since", "although", "though", "whereas", "however", "until", "which"}
# "and" ends one too if one of these follows.
_AFTER_AND = {"we", "it", "is", "are", "now", "will", "should", "must", "use", "call"}
_REMOVE = r"(?:remov|delet|renam|replac|drop|retir|rewrit|inlin|deprecat|eliminat|kill)"
_CHANGE = rf"(?:{_REMOVE}|mov|migrat|rais|lower|bump|chang|switch|split|merg|fold|upgrad|increas|reduc)"
_MODAL = r"(?:will|shall|should|would|might|may|could|must|(?:need|want|hope|have|has|due|about|is|are)s? to)"
_PLAN = (
    r"plan(?:s|ning)? (?:to|on|is)|planned|(?:plan|idea|later|next|wish|option \w+) :|going to|intend\w* to|propos\w+"
    r"|todo|fixme|someday|eventually|maybe|perhaps|consider(?:ing)?|thinking (?:of|about)|(?:slated|scheduled) for"
    r"|in (?:the )?future|next (?:release|sprint|quarter|version|week|month|year)|for removal"
    rf"|(?:(?:we|i|someone) {_MODAL}|we'll|let's)(?: (?!not|never)\w+)? {_CHANGE}e?"
    rf"|will (?:\w+ )?(?:move|become|disappear|go)|{_MODAL}(?: (?!not|never)\w+)? be {_CHANGE}\w*"
)
_PAST = r"used to \w+|previously|formerly|originally|(?:was|were|been|being) (?:removed|deleted|dropped)"
_UNWANTED = (
    r"(?:is|are) (?:(?!not)\w+ ){0,2}(?:deprecated|obsolete|legacy|banned|forbidden|discouraged|dead|unused|gone"
    r"|temporary|leftover|stopgap|being \w+)|go(?:es|ing)? away|(?:can|should|must|ever) go(?:es)?(?! \w)|can go once"
    r"|rid of|phas(?:e|ed|ing) out|sunset\w*|no (?:callers|users|uses)|(?:needs|has) to go(?! \w)|hack|anti-?pattern"
    r"|(?:no longer|not) (?:used|needed|called|maintained|supported|recommended)(?! \w)"
    r"|(?:kept|there|exists?|remains?|only|just) (?:\w+ )?for (?:backwards? |backwards?-|back-)?compat\w*"
    rf"|on (?:its|the|their) way out|(?:can|safe to)(?: be)? {_REMOVE}e?d?(?= once| after| when| now|$)"
    r"|(?:not|never|\w+n't) be (?:used|called|imported)(?! (?!in new|any|directly)\w)"
)
_ELSEWHERE = (
    r"(?:other|another|separate|sister) (?:repo|project|service|team|system|codebase)\w*|(?:its|their) own _"
    r"|_ of (?:its|their) own"
    r"|is \d\S* (?:\w+ )?(?:too|as well)$"
)
# A clause with one of these is not about the code as it is meant to stay.
_UNSETTLED = _phrases(f"{_PLAN}|{_PAST}|{_UNWANTED}|{_ELSEWHERE}")
# What follows this does not undo it: "`WORKERS` is 2 as a hack".
_PLAIN_VALUE = _phrases(r"_ (?:is|=|defaults to|is set to) (?:\w+ )?(?:\d\S*|_|true|false)")
# "`fetch` is slow, so avoid it" turns away from the whole sentence.
_DISOWNS = _phrases(
    rf"(?<!not )(?<!n't )(?<!never )(?:{_REMOVE}e?|avoid) (?:it|them)"
    r"|(?:not|never|\w+n't) (?:use|call) (?:it|them)(?! \w)"
    rf"|it goes (?:when|once|after)|(?:it|which|and) (?:is deprecated|(?:will|should|can) be {_REMOVE}\w*)"
)
# A clause that has the first of these and not the second tells a story. "Was raised to 5" leaves a result.
_PAST_TENSE = _phrases(
    r"was|were|had|did|didn't|wasn't|ran|broke|took|went|became|threw|lost|tried|_ hit|happened|crashed|caused"
    r"|(?:we|i) (?:used|evaluated|tested|benchmarked|considered|discussed|looked|explored|investigated|saw)"
    r"|(?:_|\d+\.[\d.]+) [a-z-]+[^e]ed(?= (?!(?:at|to|by|in|on|for|from|with|as|via|when|after|if|only)\b)[a-z_])"
    r"|ago|back in|yesterday|last (?:year|month|week|sprint|quarter)|at the time"
)
_STILL_SO = _phrases(r"is|are|isn't|has|have|does|must|should|still|use|see|=|(?:was|were) (?:\w+ed|set|\w+en)")
# These turn away from the names that follow them.
_TURNS_AWAY = _phrases(
    r"could|would|might|recommends|suggests|nothing|neither"
    r"|not|never|no|nobody|nor|\w+n't|cannot|avoid\w*|instead of|rather than|unlike|without|away from|ban(?:s|ned)?"
    r"|(?:replac|supersed)e[sd](?! by| with)|was(?= \d)|over(?= _)|had(?= an?\b)|stop(?:s|ped)? \w+ing"
    rf"|(?:renam|migrat|mov|switch)(?:ed|ing) from|(?:migrat|mov)(?:ed|ing) off|{_REMOVE}(?:e|p?ing)?(?= _)|other than"
)
# So do these, unless they are passive: "idle connections are dropped" says what the code does.
_DISCARDED = {"removed", "deleted", "dropped", "rejected"}
# These turn away from one noun phrase, which ends at a word of the second set.
_ADJECTIVES = {"deprecated", "legacy", "old", "former", "their", "upstream"}
_AFTER_NOUN = {"are", "get", "by", "via", "through", "after", "with"}
# These turn away from the names before them.
_LEAVES_BEHIND = _phrases(r"(?:replaced|superseded) (?:by|with)|renamed to")
# A negation ends at one of these. "Never bypass `check`" asks that it stays.
_RESUMES = _phrases(
    r"(?:remov|delet|renam|chang|bypass|skip|forget|edit|touch|modif|mov|rais|lower|duplicat|cop|reimplement|overrid"
    r"|increas|decreas|reduc|alter|exceed)\w{0,4}|without|unless|except|outside|than|beyond|past|above|below|we"
    r"|if|when|before"
)
# A negation with this after it gives a limit: "never set `WORKERS` above 8".
_LIMIT = _phrases(r"(?:under|over|above|below|(?<!rather )(?<!other )than|beyond|past) \d\S*")
_PASSIVE = {"is", "are", "be", "get", "gets"}


def asserted(words: list[str]) -> list[bool]:
    """For each word, whether it may claim something."""
    if words[-1] == "?" or _DISOWNS().search(" ".join(words)):
        return [False] * len(words)
    found: list[bool] = []
    for clause in _clauses(words):
        kept = _settled(clause, is_about_now="now" in words)
        found += [False] * kept.start + list(_with_negations(clause[kept])) + [False] * (len(clause) - kept.stop)
    return found


def _clauses(words: list[str]) -> list[list[str]]:
    clauses: list[list[str]] = [[]]
    for position, word in enumerate(words):
        following = words[position + 1 : position + 3]
        # An aside such as "(`strict` is false)" is a clause of its own.
        is_aside = word == "(" and following == ["_", "is"]
        if word in _JOINTS or is_aside or (word == "and" and _AFTER_AND.intersection(following[:1])):
            clauses.append([])
        clauses[-1].append(word)
    return clauses


def _settled(clause: list[str], is_about_now: bool) -> slice:
    """The part of a clause that is no plan and no story."""
    text = " ".join(clause)
    if not is_about_now and _PAST_TENSE().search(text) and not _STILL_SO().search(text):
        return slice(0, 0)
    if doubt := _UNSETTLED().search(text):
        is_stated = _PLAIN_VALUE().search(text, 0, doubt.start())
        return slice(0, text.count(" ", 0, doubt.start()) if is_stated else 0)
    left = _LEAVES_BEHIND().search(text)
    return slice(text.count(" ", 0, left.end()) if left else 0, len(clause))


def _with_negations(clause: list[str]) -> Iterator[bool]:
    """A negation lasts to the next comma, colon or bracket, or past a comma that only goes on with a list."""
    negation = ""
    for position, word in enumerate(clause):
        if not negation:
            negation = word if _negates(clause, position) else ""
        elif _ends(negation, word, _is_in_list(clause, position)):
            negation = ""
        is_former = word[:1].isdigit() and clause[max(0, position - 1) : position + 2 : 2] == ["from", "to"]
        yield not negation and not is_former


def _negates(clause: list[str], position: int) -> bool:
    word, ahead = clause[position], " ".join(clause[position : position + 2])
    if word in _DISCARDED:
        return _PASSIVE.isdisjoint(clause[max(0, position - 2) : position])
    if {"that", "who"} & set(clause[max(1, position - 2) : position]) and re.fullmatch(r"not|\w+n't", word):
        return False  # "a socket that does not close" only says which one is meant
    if word == "to" and clause[0] == "prefer":
        return position > 1
    if _TURNS_AWAY().match(ahead) and "-" not in word and ahead != "not only":
        return not _LIMIT().search(" ".join(clause[position : position + 8]))
    return word in _ADJECTIVES


def _is_in_list(clause: list[str], comma: int) -> bool:
    following = "".join(clause[comma + 1 : comma + 2])
    return following in ("or", "nor") or following == clause[comma - 1] == "_"


def _ends(negation: str, word: str, is_in_list: bool) -> bool:
    if word in (",", ":", ")"):
        return not (word == "," and is_in_list)
    if negation in _ADJECTIVES:
        return word in _AFTER_NOUN or (negation == "their" and word == "in")
    if negation in ("rather", "instead", "other"):
        return False
    return (word == "to" and negation.endswith(("ed", "ing"))) or bool(_RESUMES().fullmatch(word))
