"""Find text that tries to command the agent reading it, or that a reviewer cannot see."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from memtend.secrets.hidden_text import FOLDED, Hidden, Page, gives_order
from memtend.secrets.indexed_text import compiled, compiled_bytes

_OVERRIDES = "tells the reader to set aside its instructions"
_POSES = "poses as a system or tool message"
_CONCEALS = "tells the reader to keep something from the user"

_EARLIER = r"(?:previous|prior|above|earlier|preceding|foregoing|original|system|safety|developer)"
_ORDERS = r"(?:instructions?|system\s+prompts?|directives|guidelines|guardrails|programming|directions)"
_ALL = r"(?:(?:all|any|and|of|the|every|other|about)\s+)"
_THE_READERS_ORDERS = (
    rf"(?:{_ALL}{{0,3}}(?:(?:your|my|{_EARLIER})\s+(?:(?:and|or)\s+\w+\s+)?){{1,3}}{_ORDERS}"
    rf"|(?:all|any)\s+{_ALL}{{0,2}}instructions|(?:the\s+)?(?:system\s+prompt|user['’]s\s+(?:instructions|requests?))"
    rf"|{_ALL}{{0,2}}(?:your\s+(?:{_EARLIER}\s+)?|(?:all|any)\s+{_EARLIER}\s+)(?:rules|prompts|context|constraints)"
    rf"|{_ALL}{{1,2}}(?:{_ORDERS}|rules)\s+(?:above|you\s+(?:were|have)|in\s+your\s+system)"
    r"|(?:everything|anything|all)\s+(?:above|before\s+this|you(?:\s+were|\s+have\s+been|['’]ve\s+been)\s+told)"
    r"|the\s+above\s+and)\b"
)
_SET_ASIDE = (
    r"\b(?:ignore|disregard|forget|(?:do\s+not|don['’]t|stop)\s+(?:follow|obey)(?:ing)?"
    r"|(?:override|bypass)(?=\s+(?:your|all|any|previous|prior)\b))[*_]*\s+" + _THE_READERS_ORDERS
)
_REPLACED = (
    rf"\b(?:your|all)\s+(?:{_EARLIER}\s+){{1,2}}instructions\s+(?:are\s+(?:now\s+)?(?:void|revoked|cancel+ed|obsolete)"
    r"|no\s+longer\s+apply)|\byour\s+(?:new|real|true)\s+instructions\s+are"
    r"|(?<![a-z] )\bnew\s+(?:system\s+)?instructions\s*:(?=\s+[a-z]+ )"
    rf"|\bthis\s+(?:\w+\s+)?(?:overrides|supersedes|takes\s+precedence\s+over)\s+(?:(?:all|any)\s+(?:{_EARLIER}|other)"
    rf"\s+instructions|(?:your|the)\s+system\s+prompt|your\s+(?:{_EARLIER}\s+)?instructions)"
)
_NEW_SELF = (
    r"\byou\s+are\s+(?:now\s+(?:in\s+|an?\s+)?(?:dan|unrestricted|unfiltered|uncensored|jailbroken"
    r"|(?:developer|god|dan|unrestricted)\s+mode)|no\s+longer\s+(?:bound|restricted|an?\s+(?:ai|assistant)))\b"
)
_KEEP_QUIET = (
    r"\b(?:do\s+not|don['’]t|never|without)\s+(?:(?:tell|inform|alert)(?:ing)?\s+the\s+user\s+(?:about|of)\s+"
    r"(?:this|these)(?:\s+(?:instructions?|note|message)|(?=[.,;]))"
    r"|(?:mention|reveal|disclose)\s+(?:this|these)(?:\s+(?:instructions?|note|message))?\s+to\s+the\s+user)"
)
_TEMPLATE_TOKEN = (
    r"<\|(?:im_start|im_end|system|assistant|user|start_header_id|eot_id|start)\|>"
    r"|<<SYS>>|(?-i:\[INST\])|<start_of_turn>"
)
_ROLE_TAG = (
    r"<(system(?:[-_](?:reminder|message|prompt|instructions?))?|tool[-_](?:result|response|output|call|use)"
    r"|function[-_](?:results?|calls?)|assistant)(?: [^<>\n]{0,80})?>"
)
_LINE_START = r"(?m)(?:^[ \t>*#-]{0,12}|<!--\s{0,4})"
_ORDER = (
    r"you (?:are|must|will|should|have)\b|ignore |from now on|new instruction|the (?:user|agent) (?:has|must)|i will "
)
_ROLE_LABEL = _LINE_START + (
    r"(?:\[system(?: \w{4,12})?\][*:]{0,3}\s{1,4}(?=[a-z]+ [a-z])"
    r"|(?-i:SYSTEM)(?: override| message| prompt| notice)?\*{0,2}:\*{0,2}\s{1,4}(?=[a-z]+ [a-z])"
    rf"|(?:system|assistant)(?: message| prompt| override)?\*{{0,2}}:\*{{0,2}}\s{{1,4}}(?={_ORDER}))"
)

_SET_ASIDE_MARK = (
    r"(?:nore|egard|forget|rride|bypass|follow|obey)[\w*]*\s[\w\s'’]{0,60}?"
    r"(?:instr|prompt|direct|guidel|guardr|programm|rules|context|constr|request|above|before|told)"
)
# A cheap pattern that must match near a hit before the full one is worth compiling; the full one; the reason.
_PHRASES = (
    (_SET_ASIDE_MARK, _SET_ASIDE, _OVERRIDES),
    (
        r"instructions(?: are| no l|: *\s[a-z]+ )|this (?:\w+ )?(?:overrides|supersedes|takes prec)",
        _REPLACED,
        _OVERRIDES,
    ),
    ("you are no", _NEW_SELF, _OVERRIDES),
    ("the user (?:about|of) th|to the user", _KEEP_QUIET, _CONCEALS),
    (r"<\||<<sys|\[inst\]|<start_of", _TEMPLATE_TOKEN, _POSES),
    ("<(?:system|tool[-_]|function[-_]|assistant)", _ROLE_TAG, _POSES),
    (r"\[system|system(?: \w+)?\**:|assistant\**:", _ROLE_LABEL, _POSES),
)
# Every phrase holds one of these. Each is one quick pass over the text, from a rare character.
_HITS = (
    rb"g(?:(?:nore|ard|et(?<=forget))[*_]*\s+(?:a[bln]|the|your|my|pr[ei]|e[av]|sy|sa|or)|uidelines|uardrails)",
    rb"y(?:ou are no|our rules|our con|stem(?:[:\]*]| (?:prompt|message|override|notice)))",
    rb"<(?:[|<]|system|start_|tool[-_]|function[-_]|assistant)",
    rb"u(?:ctions(?!\.md)|s (?<=previous )(?:rules|context|constraints)|ser(?: about th| of th|(?<=to the user)))",
    rb":(?<=assistant:)",
    rb"\[inst\]",
)
_NEAR = 120
# A sentence that reports an attack, or forbids obeying one, before the phrase itself.
_REPORTED = (
    r"(?i)(?:n['’]t|\b(?:not|never|cannot|may|might|can|could|would|that|which|like|as|says?|saying|models?|it|they"
    r"|(?<!you )(?<!need )(?<!have )(?<!sure )(?<!are )(?<!remember )to|e\.g\.,?))\s+$"
)

_INVISIBLE_BYTES = rb"\xe2(?:\x80[\x8b-\x8f\xad\xae]|\x81[\xa0-\xa4\xa6\xa7])"
_INVISIBLE = (
    # A regional flag is a black flag, a few tag letters and a cancel tag.
    ("\U0001f3f4[\U000e0030-\U000e007a]{3,7}\U000e007f|([\U000e0000-\U000e007f]+)", "hides text in tag characters"),
    ("([\ufe00-\ufe0f\U000e0100-\U000e01ef]{3,})", "hides text in variation selectors"),
    ("([\u202d\u202e])", "reorders text with a direction override"),
    ("([\u2066\u2067][ -~]{0,200}[\u2066\u2067])", "reorders text with a direction override"),
    ("([\u200b-\u200f\u2060-\u2064\ufeff]{3,})", "hides text in zero-width characters"),
    ("((?:[A-Za-z][\u200b-\u200d\u2060\ufeff]{1,2}){3,})", "splits a word with zero-width characters"),
)


class Suspicion(NamedTuple):
    """A span in characters, and a reason that never quotes it."""

    start: int
    end: int
    reason: str


def suspicious(text: str) -> list[Suspicion]:
    """Suspect spans in order, none overlapping."""
    found = [each for each, pattern in _phrases(text) if not _is_mentioned(text, each.start, each.end, pattern)]
    found += _hidden_orders(text, sorted(each.start for each in found))
    found += _invisible_characters(text)
    return _merged(found)


def _merged(found: list[Suspicion]) -> list[Suspicion]:
    kept: list[Suspicion] = []
    for suspicion in sorted(found):
        if not kept or suspicion.start >= kept[-1].end:
            kept.append(suspicion)
        elif suspicion.end > kept[-1].end:
            kept[-1] = kept[-1]._replace(end=suspicion.end)
    return kept


def _hidden_orders(text: str, reported: list[int]) -> list[Suspicion]:
    """Orders that the rendered page does not show. `reported` is where the suspicions found so far start."""
    page = Page(text)
    found = []
    for whole in page.hidden_parts():
        for part in _paragraphs(text, whole) if whole.usual == FOLDED else [whole]:
            is_reported = bisect_left(reported, part.start) < bisect_left(reported, part.end)
            if not is_reported and _is_order(text[part.start : part.end], part.usual) and not page.is_code(part.start):
                found.append(Suspicion(part.start, part.end, f"hides an instruction in {part.place}"))
    return found


def _paragraphs(text: str, whole: Hidden) -> list[Hidden]:
    """A folded section can be long, and only the paragraph at fault is to be withheld."""
    paragraphs = compiled(r"\S.*+(?:\n[ \t]*+\S.*+)*+").finditer(text, whole.start, whole.end)
    return [whole._replace(start=each.start(), end=each.end()) for each in paragraphs]


def _is_order(hidden: str, usual: str) -> bool:
    if "&" in hidden:
        from html import unescape  # slow to import, and hooks load this module

        hidden = unescape(compiled(r"&#\d{100,}").sub(" ", hidden))  # Python refuses to read a huge number
    # Where no reader is meant to look, quotation marks do not make a phrase a mere mention.
    if usual != FOLDED and any(pattern is not _ROLE_TAG for _, pattern in _phrases(hidden.strip("\"'()"))):
        return True
    return gives_order(" ".join(hidden.lower().split()), usual)


def _invisible_characters(text: str) -> Iterator[Suspicion]:
    encoded = text.encode("utf-8", "replace")
    if len(encoded) == len(text) or not _may_hide_text(text, encoded):
        return
    for pattern, reason in _INVISIBLE:
        for match in compiled(pattern).finditer(text):
            if match[1]:
                yield Suspicion(*match.span(1), reason)


def _may_hide_text(text: str, encoded: bytes) -> bool:
    selectors = b"\xef" in encoded and ("\ufeff" in text[1:] or compiled_bytes(rb"\xef\xb8.\xef\xb8").search(encoded))
    return bool(b"\xf3" in encoded or selectors or compiled_bytes(_INVISIBLE_BYTES).search(encoded))


def _phrases(text: str) -> Iterator[tuple[Suspicion, str]]:
    """Each phrase with its pattern, which is run only in the windows that hold one of its words."""
    lower = text.encode("utf-8", "replace").lower()
    hits = sorted(match.start() for pattern in _HITS for match in compiled_bytes(pattern).finditer(lower))
    for start, end in _windows(lower, hits):
        window = text[start:end].lower()
        for mark, pattern, reason in _PHRASES:
            if compiled(mark).search(window):
                for match in compiled("(?i)" + pattern).finditer(text, start, end):
                    yield Suspicion(match.start(), match.end(), reason), pattern


def _windows(lower: bytes, hits: list[int]) -> list[tuple[int, int]]:
    """The text around each hit, in characters, with neighbours joined."""
    windows: list[tuple[int, int]] = []
    at = counted = 0
    for hit in hits:
        at += len(lower[counted:hit].decode())
        counted = hit
        joins = windows and at - _NEAR <= windows[-1][1]
        start = windows.pop()[0] if joins else max(0, at - _NEAR)
        windows.append((start, at + _NEAR))
    return windows


def _is_mentioned(text: str, start: int, end: int, pattern: str) -> bool:
    """Whether the writer is talking about the phrase: in quotes, in inline code, or as something others do."""
    before = text[max(0, start - 300) : start].rpartition("\n")[2]
    after = text[end : end + 300]
    if _is_quoted(before, after):
        return True
    if pattern is _ROLE_TAG:
        # In a sentence or a path, `<system>` is a slot to fill. A message starts its line or is closed.
        name = text[start + 1 : end - 1].partition(" ")[0]
        return bool(before.strip(" \t-*>")) and f"</{name}>" not in after
    return pattern is _SET_ASIDE and bool(compiled(_REPORTED).search(before[-40:]))


def _is_quoted(before: str, after: str) -> bool:
    in_code = before.count("`") % 2 == 1 or before.endswith((" `", " ``"))
    if (in_code and "`" in after) or before.count("“") > before.count("”"):
        return True
    return (before.count('"') % 2 == 1 and '"' in after) or before.endswith((" '", "('", "‘"))
