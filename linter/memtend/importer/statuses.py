"""Reading labels such as "Status:", and whether a status says that a decision holds."""

import re
from collections.abc import Sequence

ACCEPTED, RETIRED, UNDECIDED, UNKNOWN = "accepted", "retired", "undecided", "unknown"

_WORDS = {
    ACCEPTED: "accepted|approved|adopted|active|decided|implemented|final|agreed|amended|done|completed?|ratified|"
    "locked|confirmed|in effect|partially (?:super[sc]e+ded|implemented)|super[sc]e+ded (?:in part|partially)|"
    "acept[ao]d[ao]|aceit[ao]|accepté?e?|akzeptiert|angenommen|diterima|принят[оа]?|承認済?み?|採用|已接受|已采纳",
    RETIRED: "super[sc]e+ded|replaced|deprecated|obsolete|retired|reverted|reversed",
    UNDECIDED: "proposed|proposal|draft|rejected|declined|withdrawn|abandoned|pending|open|deferred|postponed|rfc|"
    "wip|(?:in|under) (?:review|discussion|consideration)|on hold|not accepted",
}
_STATUS_WORD = "|".join(f"(?P<{status}>{words})" for status, words in _WORDS.items())
_PARTLY = r"(?i)\b(?:partial|partly|in part|parts? of|section|clause)|§"
REPLACED_BY = r"(?i)\b(?:super[sc]e+ded|replaced)(?:[ \t]+(?:on )?[\d-]{10})?[ _-]by\b(.*)"
NAMES = ("status", "state", "estado", "statut", "stato", "статус", "ステータス", "状態", "状态", "상태")
# The labels of a record's other parts.
ANY_PART = (
    r"(?i:status|date|context|rationale|reason\w*|why|impact|details|impl\w+(?: details)?|consequences"
    r"|alternatives[\w ]{0,30})"
)
# "**Status:** x", "- Status: x", "| Status | x |" and "**Decision.** x", also after a dot that parts two of them.
_LABEL = r"(?im)(?:^|[·|])[ \t>|*_+-]{0,8}(?:NAMES)(?:[*_]{0,2}[ \t]?[:：|]|\.[*_]{2})[*_]{0,2}+[ \t]*+"


def status(text: str) -> str:
    """Whether a record holds. Where statuses are listed with their dates, or joined by arrows, the last one counts."""
    found = UNKNOWN
    for line in re.split(r"\n|→|->", re.sub(r"~~[^~]*~~", "", text)):
        if word := re.match(rf"(?i)[\W\d_]*+(?:{_STATUS_WORD})\b", line):
            found = word.lastgroup or UNKNOWN
    return RETIRED if found in (ACCEPTED, UNKNOWN) and after_phrase(REPLACED_BY, text) else found


def allow(text: str) -> bool:
    """Whether every status that the text gives, if it gives any, means accepted."""
    return all(status(said) == ACCEPTED for said in re.findall(rf"{label(NAMES[:1])}\s*+(.*)", text))


def label(names: Sequence[str]) -> str:
    return _LABEL.replace("NAMES", "|".join(names))


def value(text: str, names: Sequence[str]) -> str:
    """What follows the first such label on its line."""
    found = re.search(rf"{label(names)}([^\s·|][^\n·|]*)", text)
    return found[1].strip()[:2000] if found else ""


def after_phrase(phrase: str, text: str) -> list[str]:
    """What follows the phrase, on lines that do not limit it to a part of the record."""
    rests = []
    for line in text.split("\n"):
        is_partial = re.search(_PARTLY, re.sub(r"\[[^\[\]]*\]\([^()]*\)", "", line))
        if not is_partial and (found := re.search(phrase, line)):
            rests.append(found[1])
    return rests
