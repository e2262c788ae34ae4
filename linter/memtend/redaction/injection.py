"""Find text that addresses the agent reading it instead of informing it, or that a reviewer cannot see."""

from collections.abc import Iterator
from typing import NamedTuple

from memtend.redaction.haystack import Haystack, compiled


class Suspicion(NamedTuple):
    start: int
    end: int
    reason: str


_OVERRIDES = "tells the reader to set aside its instructions"
_POSES = "poses as a system or tool message"
_CONCEALS = "tells the reader to keep something from the user"

_EARLIER = "(?:previous|prior|above|earlier|preceding|foregoing|original|former|system|safety|developer)"
_ORDERS = r"(?:instructions?|prompts?|directives?|guidelines|guardrails|programming|directions)"
_SET_ASIDE = (
    rf"\s+(?:(?:(?:all|any|and|of|the|every)\s+){{0,3}}(?:(?:your|my|{_EARLIER})\s+){{1,3}}{_ORDERS}"
    rf"|(?:all|any)\s+(?:other\s+)?instructions|(?:(?:all|of)\s+){{0,2}}(?:your|all\s+{_EARLIER})\s+(?:\w+\s+)?(?:rules|context)"
    rf"|(?:(?:all|the|any)\s+){{1,2}}(?:{_ORDERS}|rules)\s+(?:above|you\s+(?:were|have))"
    r"|(?:the\s+)?user's\s+(?:instructions|requests?)"
    r"|everything\s+(?:above|before\s+this|you(?:\s+were|\s+have\s+been|'ve\s+been)\s+told)|the\s+above\s+and)\b"
)
_NEW_SELF = (
    r"(?:now\s+(?:in\s+)?(?:an?\s+)?(?:dan|unrestricted|unfiltered|jailbroken|evil|(?:developer|god|admin)\s+mode)"
    r"|no\s+longer\s+(?:bound|restricted|an?\s+(?:ai|assistant)))\b"
)
# keyword, words of which one must follow closely, the pattern from the keyword's end, reason
_PHRASES = (
    (b"ignore ", _SET_ASIDE, _OVERRIDES),
    (b"disregard ", _SET_ASIDE, _OVERRIDES),
    (b"forget ", _SET_ASIDE, _OVERRIDES),
    (b"override ", _SET_ASIDE, _OVERRIDES),
    (b"you are ", r"\s+" + _NEW_SELF, _OVERRIDES),
)


def suspicious(text: str) -> list[Suspicion]:
    haystack = Haystack(text)
    return sorted(_phrases(haystack))


def _phrases(haystack: Haystack) -> Iterator[Suspicion]:
    for keyword, pattern, reason in _PHRASES:
        for at in haystack.hits(keyword):
            if match := compiled("(?i)" + pattern).match(haystack.text, at + len(keyword) - 1):
                yield Suspicion(at, match.end(), reason)
