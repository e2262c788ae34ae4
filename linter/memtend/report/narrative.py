"""What the logs say: who wrote what, what was done, and why. Logs are free text, so this picks and never rewrites."""

import re
from collections.abc import Iterator

from memtend.core import layout, logs, markdown, wording
from memtend.core.logs import Log
from memtend.core.memory import Memory
from memtend.core.text import Source, one_line

UNKNOWN = "unknown"


def birth_logs(memory: Memory) -> dict[str, Log]:
    """For each id, the log that its `origin` names, else the first that lists it as created. Others have none."""
    by_name = {log.name: log for log in memory.logs}
    listed: dict[str, Log] = {}
    for log in memory.logs:
        for reference in log.references:
            if reference.label.startswith("created"):
                listed.setdefault(reference.id.lower(), log)
    found = {fact.id: by_name.get(fact.origin) or listed.get(fact.id.lower()) for fact in memory.by_id.values()}
    return {fact_id: log for fact_id, log in found.items() if log}


def agent_name(signature: str) -> str:
    """An Agent line without the remark that often trails it, as in "Codex (second pass)"."""
    name = re.split(r"\s[*_(<\[—–]|\s-\s", f" {signature.lstrip('*_`')}", maxsplit=1)[0]
    return name.strip(" *_`.,") or UNKNOWN


_HEADING = re.compile(r"^ {0,3}#{1,6}[ \t]+(.*)$", re.MULTILINE)
_ITEM = re.compile(r"^(?:[-*+]|\d+[.)])[ \t]+", re.MULTILINE)
# A line about the session itself, such as "**User:** fix the build".
_PREAMBLE = re.compile(r"[*_]*(?:user|date|branch|model|author|duration)[*_]*:", re.IGNORECASE)
_REASONS = ("why", "rationale", "reason", "motivation", "decision")
# Code, which is kept; then a link and bold text, of which only the words are.
_MARKUP = re.compile(r"(`[^`]*`)|\[([^\[\]]+)\]\([^()\s]*\)|\*\*(?=[^\s*/])(.{1,2000}?)\*\*")
_REASON_LABEL = re.compile(r"(?:^|(?<=[.!] ))[*_]*(?:Why|Rationale|Reason|Motivation)[*_]*:[*_]* ")


def what(text: str) -> str:
    """The opening paragraph of a log's summary, on one line, or "" if it has none."""
    told = (
        _REASON_LABEL.split(passage)[0].strip()
        for title, passage in _passages(text)
        if not title.startswith((*_REASONS, logs.REVIEW.lower())) and passage != logs.UNFINISHED
    )
    preamble = ""
    for passage in filter(None, told):
        if not _PREAMBLE.match(passage):
            return f"{passage} {next(told, '')}".strip() if passage.endswith(":") else passage
        preamble = preamble or passage
    return preamble


def why(text: str) -> list[str]:
    """What stands under a heading such as Why or Decisions Made, or after a label such as "Why:"."""
    found: list[str] = []
    for title, passage in _passages(text):
        found += [passage] if title.startswith(_REASONS) else _REASON_LABEL.split(passage, maxsplit=1)[1:]
    return [reason for reason in found if reason.lower().strip("()*_.") not in ("", "none")]


def headline(path: str, text: str) -> str:
    """A line that stands for a fact. The vision's text is a whole document."""
    return wording.headline(gist(text) if path == layout.VISION else text, 160)


def gist(document: str) -> str:
    """The first paragraph of a document such as the vision. A quotation above it is usually about the file."""
    passages = [passage for _, passage in _passages(document)]
    return next((passage for passage in passages if not passage.startswith(">")), " ".join(passages[:1]).lstrip("> "))


def _passages(text: str) -> Iterator[tuple[str, str]]:
    """Each paragraph and top-level list item, with the title above it in lower case. Code blocks are left out."""
    parts = _HEADING.split(wording.without_comments(logs.visible(logs.summary(Source(text)))))
    for title, body in zip(["", *parts[1::2]], parts[::2], strict=True):
        plain = markdown.plain_title(title)
        for paragraph in re.split(r"\n[ \t]*\n", body):
            yield from ((plain, _plain(one_line(item))) for item in _ITEM.split(paragraph) if item.strip(" \n-*_="))


def _plain(line: str) -> str:
    return _MARKUP.sub(lambda found: found[1] or found[2] or _plain(found[3]), line)
