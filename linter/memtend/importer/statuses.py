"""What a decision record's status says: whether it holds, and what it replaces or is replaced by."""

import re

ACCEPTED, RETIRED, UNDECIDED, UNKNOWN = "accepted", "retired", "undecided", "unknown"

_WORDS = {
    ACCEPTED: "accepted|approved|adopted|active|decided|implemented|final|agreed|amended|done|completed?|ratified|"
    "locked|confirmed|in effect|partially (?:super[sc]e+ded|implemented)|super[sc]e+ded (?:in part|partially)|"
    "acept[ao]d[ao]|aceit[ao]|accepté?e?|akzeptiert|angenommen|diterima|принят[оа]?|承認済?み?|採用|已接受|已采纳",
    RETIRED: "super[sc]e+ded|replaced|deprecated|obsolete|retired|reverted|reversed",
    UNDECIDED: "proposed|proposal|draft|rejected|declined|withdrawn|abandoned|pending|open|deferred|postponed|rfc|"
    "wip|(?:in|under) (?:review|discussion|consideration)|on hold|not accepted",
}
_STATUS = "|".join(f"(?P<{status}>{words})" for status, words in _WORDS.items())
_PARTLY = r"(?i)\b(?:partial|partly|in part|parts? of|section|clause)|§"
_REPLACED_BY = r"(?i)\b(?:super[sc]e+ded|replaced)(?:[ \t]+(?:on )?[\d-]{10})?[ _-]by\b(.*)"
_REPLACES = r"(?i)\b(?:super[sc]e+des|replaces)\b(.*)"
_LINK = r"\[[^\[\]]*\]\((?:[^()\s]*/)?([^()\s/#]+)\.(?:md|markdown|html)[^()\s]*\)"
_NUMBER = r"(?:[A-Za-z]{1,4}[- _#]?|#)?(\d{1,8})\b(?![-./]\d)"


def status(text: str) -> str:
    """Where statuses are listed with their dates, or joined by arrows, the last one holds."""
    found = UNKNOWN
    for line in re.split(r"\n|→|->", re.sub(r"~~[^~]*~~", "", text)):
        if word := re.match(rf"(?i)[\W\d_]*+(?:{_STATUS})\b", line):
            found = word.lastgroup or UNKNOWN
    return RETIRED if found in (ACCEPTED, UNKNOWN) and _whole(_REPLACED_BY, text) else found


def replaced_by(text: str) -> tuple[str, ...]:
    return tuple(link for rest in _whole(_REPLACED_BY, text) for link in _links(rest))


def replaces(text: str) -> tuple[str, ...]:
    return tuple(link for rest in _whole(_REPLACES, text) for link in _links(rest))


def _whole(pattern: str, text: str) -> list[str]:
    """What follows the phrase, on lines that do not limit it to a part of the record."""
    lines = (line for line in text.split("\n") if not re.search(_PARTLY, re.sub(r"\[[^\[\]]*\]\([^()]*\)", "", line)))
    return [found[1] for line in lines if (found := re.search(pattern, line))]


def _links(text: str) -> list[str]:
    """The records that a text opens with, each as a file's stem or a number."""
    found, at = [], 0
    link = re.compile(rf"(?:[\s*_:,&`\"']|and\b)*+(?:{_LINK}|\[?{_NUMBER}(?:[^\[\]]*\]\([^()]*\))?)")
    while match := link.match(text, at):
        found.append(match[1] or str(int(match[2])))
        at = match.end()
    return found
