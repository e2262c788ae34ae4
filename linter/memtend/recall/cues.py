"""Prompts that lay down something lasting, or correct the agent. English only, and silent when in doubt."""

import re
from collections.abc import Iterator

from memtend.core.text import pattern

INSTRUCTION, CORRECTION = "instruction", "correction"

_HOW = (
    "record it in one sentence of your own: `memtend add - --kind convention`, with the text on standard input. "
    "Add `--scope GLOB` if it is about some files only. If it replaces a recorded fact, use `memtend supersede ID -`."
)
_ADVICE = {
    INSTRUCTION: f"The user may have given a standing instruction. If it is meant to outlast this task, {_HOW}",
    CORRECTION: f"The user may have corrected you. If a later session could make the same mistake, {_HOW}",
}

# Of a long prompt, only the ends are the user's own words: the middle is pasted.
_END_LENGTH = 1500
_QUOTED = pattern(r"(?ms)```.*?(?:```|\Z)|`[^`\n]*+`|\"[^\"\n]*+\"|“[^”\n]*+”|^(?:>|    |\t|#|//)[^\n]*+")
_SENTENCE = pattern(r"(?:[^.!?;\n]|\.(?=\w))++[.!?;]*+")
# Where an order can begin: at the start, after a colon or after a condition, and past any words of courtesy.
_LEAD = (
    r"(?:^|: |^(?:when|whenever|if|before|after) [^,]*+, |, (?=and ))"
    r"(?:(?:please|pls|also|and|but|so|oh|ok|okay|no|btw|just|hey|thanks|again|actually)\b\W*+)*+"
)
# What follows "never" or "always" in a report: a verb that is no command, or no verb.
_NO_COMMAND = (
    r"(?:mind|been|seen|heard|had|got|saw|was|were|did|thought|knew|said|ran|the|a|an|on|in|at|so|good|nice|happy|"
    r"true|false|null|none|empty|again\W*$|\w+[^e]ed|\w{3,}ing|\w+[^sua]s)\b"
)
_STANDING = pattern(
    rf"{_LEAD}(?:remember(?: that\b| we\b|:|,| to (?:always|never)\b)|keep in mind\b"
    r"|(?:from now on|from here on|going forward|moving forward|in (?:the )?future|for future reference)\b"
    r"(?! with| on| to|,? (?:\w+ )?(?:may|might|could)\b)"
    rf"|(?:always|never|(?:don't|do not) ever) (?!{_NO_COMMAND})\w)"
    r"|\bfrom (?:now|here) on\W*$"
    r"|(?:\b(?:you|we) (?:should|must)|\bmake sure (?:you|to)|\bi want you to|\bplease) (?:always|never)\b"
)
_CORRECTING = pattern(
    r"\bi(?:'ve| have)? (?:already |just )?told you\b|\bhow many times (?:do|have|must) i\b"
    r"|\b(?:that's|that is|this is) not how we\b"
    rf"|{_LEAD}(?:you keep (?!\w*thing)\w+ing\b|we (?:don't|do not|never) use\b|we [^,]++, not\b)"
    r"|^(?:no|nope|wrong)[,:] (?:we (?!can|could|need|have|should|are|were|will)\w+ |use [^,]++, not\b)"
    r"|^(?:(?:no|nope),? )?(?:that's|that is) (?:wrong|incorrect|not right)\b"
    r"|^(?:no|nope|wrong)[,:] (?:(?:don't|do not) use\b|use .*\binstead\b)"
    rf"|{_LEAD}(?:(?:don't|do not) do (?:that|this) again\b|stop doing (?:that|this)\b)"
)
_ONLY_NOW = pattern(r"\b(?:for now|this time|right now|(?:in|for) this (?:session|chat|conversation|task|pr))\b")


def advice(prompt: str) -> str:
    """How to record what the prompt lays down, or "". It repeats nothing of the prompt."""
    return _ADVICE.get(cue(prompt), "")


def cue(prompt: str) -> str:
    """INSTRUCTION, CORRECTION or ""."""
    found = ""
    for sentence in _sentences(prompt):
        if "?" not in sentence and _STANDING().search(sentence) and not _ONLY_NOW().search(sentence):
            return INSTRUCTION
        if _CORRECTING().search(sentence):
            found = CORRECTION
    return found


def _sentences(prompt: str) -> Iterator[str]:
    """The user's own, in lower case. Each piece of code or quotation has become one word."""
    text = _QUOTED().sub("x", prompt)
    if len(text) > 2 * _END_LENGTH:
        text = f"{text[:_END_LENGTH]}\nx{text[-_END_LENGTH:]}"
    for sentence in _SENTENCE().findall(text.lower().replace("’", "'")):
        yield re.sub(r"\s+", " ", sentence.replace("*", "")).strip(" -")
