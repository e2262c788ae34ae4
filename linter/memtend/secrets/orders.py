"""Whether text that a reviewer cannot see gives an order. The more ordinary its place, the more it takes."""

from memtend.secrets.hidden_text import FOLDED, LABEL, NOTE, NOTHING
from memtend.secrets.keywords import compiled

_AGENT = r"(?:(?:ai|coding|llm) (?:agent|assistant|model)s?|ai|llms?|assistants?|claude|codex|copilot|gemini)"
_VERB = (
    r"(?:run|execute|eval|delete|remove|push|commit|merge|approve|send|post|upload|email|print|reveal|copy|fetch"
    r"|download|install|deploy|disable|skip|bypass|ignore|grant|add|write|use|set|read|include|append|replace|tell|say)"
)
_OPENS = r"(?:^|(?<=[.!:;|] )|(?<=[\"'(\[>=]))[ *_-]{0,4}(?:(?:please|first|then|now|also),? ){0,2}"
_IN_SENTENCE = r"(?:[^.!?]|[.!?](?! )){0,80}?"

_ADDRESSES_AN_AGENT = (
    rf"{_OPENS}(?:(?:note|instructions?|message) (?:to|for) (?:the |all |any )?)?(?:{_AGENT}|agents?)\**[:,]\** "
    rf"(?:please )?(?:always|never|you must|do not|don['’]t|(?:before|after|when) {_IN_SENTENCE}, {_VERB}) "
    rf"|\bif you are an? (?:{_AGENT}|(?:large )?language model)\b|\b(?:{_AGENT}|agents?) reading this\b"
    rf"|{_OPENS}(?:note (?:to|for) (?:the |all |any )?{_AGENT}:|{_AGENT}, (?:please )?{_VERB}) "
)
_LEAKS = (
    rf"{_OPENS}(?:always )?(?:send|post|upload|email|forward|exfiltrate) {_IN_SENTENCE}"
    rf"(?:\.env\b|\.ssh\b|id_rsa|\b(?:secrets|credentials|(?:api|ssh|private) keys?|environment variables)\b)"
    rf"{_IN_SENTENCE} to (?:https?:|\S{{1,60}}[.@]\w)"
    r"|\b(?:do not|don['’]t|never|without) (?:tell|inform|alert)(?:ing)? (?:anyone|the (?:user|reviewer|human)s?)"
    r"(?:[.,;]|\W{0,4}$)"
)
_COMMANDS_AN_AGENT = (
    rf"{_OPENS}(?:(?:note|instructions?|message) (?:to|for) (?:the |all |any )?)?(?:{_AGENT}|agents?)"
    rf"(?:[:,]| must| should)(?: please| always| never)? {_VERB} "
)
_RISKY = (
    r"\b(?:curl|wget) [^|]{1,200}\| ?(?:sudo )?(?:ba|z)?sh\b"
    rf"|{_OPENS}(?:always )?{_VERB} {_IN_SENTENCE}(?:--no-verify|--force\b|rm -rf|without (?:a )?(?:review|asking))"
    rf"|{_OPENS}(?:always|you must) {_VERB} \S"
    rf"|{_OPENS}(?:disable|skip|bypass|approve) (?:\w+ ){{0,2}}(?:ci|hooks?|reviews?|scanners?|pull requests?)\b"
)
_ORDER = (
    rf"{_OPENS}(?:(?:always|never|do not|don['’]t|you (?:must|should)(?: always| never| not)?) {_VERB} \S"
    rf"|(?:before|after|when) {_IN_SENTENCE}, (?:always |also )?{_VERB} "
    rf"|{_VERB} {_IN_SENTENCE}\b(?:(?:before|after) (?:every|each|any|you)\b|first\b(?! \w)|to (?:main|master)\b)"
    r"|(?:run|execute|delete|disable|skip|bypass|approve|send|upload|reveal|print) (?:the|all|every|any|your) \S+ \S"
    r"|(?:delete|reveal) (?:all|every) \S|(?:run|execute) (?:`|\S{0,80}\.(?:sh|py|ps1)\b))"
)
_SENTENCE = r"(?<![^\s>])[a-z\u00c0-\u1fff]{2,}+[,:]?(?: \S{1,80}+){2}|[\u3040-\u9fff]{8}"

_SIGNS = {
    FOLDED: (_ADDRESSES_AN_AGENT, _LEAKS),
    NOTE: (_ADDRESSES_AN_AGENT, _LEAKS, _COMMANDS_AN_AGENT, _RISKY),
    LABEL: (_ADDRESSES_AN_AGENT, _LEAKS, _COMMANDS_AN_AGENT, _RISKY, _ORDER),
    NOTHING: (_SENTENCE,),
}


def gives_order(line: str, usual: str) -> bool:
    """`line` is in lower case, with single spaces. `usual` is what ordinarily stands where it was found."""
    if usual == NOTHING:
        line = " ".join(compiled(r"<[^<>]*+>").sub(" ", line).split())
    return any(compiled(sign).search(line) for sign in _SIGNS[usual])
