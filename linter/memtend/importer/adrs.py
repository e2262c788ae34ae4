"""Architecture decision records: one to a file, as Nygard and MADR have them, or many in one decision log."""

import re
from collections import Counter
from collections.abc import Sequence

from memtend.core import markdown, wording
from memtend.core.text import one_line, shorten
from memtend.importer import blocks
from memtend.importer.blocks import Block, Header, header_value
from memtend.importer.items import FACT, Document, Item, Record, Skip
from memtend.secrets.scanner import redact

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
_REPLACED_BY = r"(?i)\b(?:super[sc]e+ded|replaced)(?:[ \t]+(?:on )?[\d-]{10})?[ _-]by\b(.*)"
_REPLACES = r"(?i)\b(?:super[sc]e+des|replaces)\b(.*)"
# "[Old](../0002-old.md)" gives the file's stem, and "ADR-7" the number.
_LINK = r"\[[^\[\]]*\]\((?:[^()\s]*/)?([^()\s/#]+)\.(?:md|markdown|html)[^()\s]*\)"
_NUMBER = r"(?:[A-Za-z]{1,4}[- _#]?|#)?(\d{1,8})\b(?![-./]\d)"
_NEXT_LINK = re.compile(rf"(?:[\s*_:,&`\"']|and\b)*+(?:{_LINK}|\[?{_NUMBER}(?:[^\[\]]*\]\([^()]*\))?)")

_LONGEST_SUMMARY = 500
# How a record's heading opens: "ADR-7:", "7. ", "Decision 7:" or "2025-03-02".
_NUMBERED = r"(?i)\W*(?:ADR|DEC|AD|DR|D)[- _#]{0,2}(\d{1,8})\b[\s*\]).:—–-]*"
_BARE_NUMBER = r"(\d{1,4})(?:[.:]| [—–-])\s+"
_TITLED = r"(?i)^\W*decision(?: #?\d+)?\s*[:—–-]\s*(?=\S)"
_DATED = r"\W*(?:\d{4}-\d\d-\d\d[\d :]*+|\d+\.)\W*[^\W\d]"
# "0007-grpc" or "adr_7", but not a date.
_NUMBER_IN_NAME = r"(?i)(?:[a-z]{1,4}[-_ ]?)?(\d{1,5})(?!\d|-\d\d-\d\d)"
# The names of a record's parts, the most telling first.
_DECISION = ("abstract", "decision outcome", "decision", "decisions", "the decision", "decisión", "decisão", "décision")
_STATUS = ("status", "state", "estado", "statut", "статус", "ステータス", "状态")
_LINK_FIELDS = ("supersedes", "supercedes", "replaces", "superseded by", "superceded by", "replaced by")
# "**Status:** x", "- Status: x", "| Status | x |" and "**Decision.** x", also after a dot that parts two of them.
_FIELD = r"(?im)(?:^|[·|])[ \t>|*_+-]{0,8}(?:NAMES)(?:[*_]{0,2}[ \t]?[:：|]|\.[*_]{2})[*_]{0,2}+[ \t]*+"
# The line break before a list item, unless the sentence has stopped or plainly runs on.
_UNSTOPPED_ITEM = r"(?<![.,:;!?\n])(?<! because)(?<! and)(?<! or)\n(?=[ \t]*+(?:[-*+]|\d+[.)]) )"
_ANY_FIELD = r"\n[ \t>*_+-]{0,6}(?:\*\*[^*\n]{1,40}(?:[:.]\*\*|\*\*:)|(?i:context|status|date|rationale|consequences):)"
# A status label anywhere at all, also with its value on the next line.
_STRAY_STATUS = rf"(?im)^[ \t>*_+-]{{0,8}}(?:{'|'.join(_STATUS)})\b[*_:\s]{{1,8}}(.{{0,300}})"


def read(document: Document, header: Header, found: Sequence[Block], in_log: bool) -> Item | Skip:
    """The fact that one record makes, or why it makes none."""
    line = found[0].line
    number, title = _title(document, header, found, in_log)
    name = f"ADR-{number}" if number else "the record"
    said = _stated_status(header, found)
    state = status(said) if said else ACCEPTED
    if state in (UNDECIDED, UNKNOWN):
        word = shorten(one_line(re.sub(r"[*`]", "", redact(said)[0])).rstrip(":"), 40)
        reason = "so it is not a decision" if state == UNDECIDED else "which is not known to mean accepted"
        return Skip(line, f'{name} has the status "{word}", {reason}', is_record=True)
    text = _fact_text(title, _summary(found), number)
    if not text:
        return Skip(line, f"{name} has no title and no decision")
    links = "\n".join([said, *(f"{key} {_field(header, found, (key,))}" for key in _LINK_FIELDS)])
    successors = _linked(_REPLACED_BY, links)
    record = Record(
        anchor=_anchor(number, title) if in_log else "",
        number=number,
        is_retired=state == RETIRED or bool(successors),
        replaces=_linked(_REPLACES, links),
        replaced_by=successors,
        formalizes=tuple(re.findall(r"\w+(?:[.-]\w+)+", _field(header, found, ("formalizes",)))),
    )
    return Item(FACT, text, line, found[-1].last_line, record=record)


def split_log(found: Sequence[Block], is_log: bool) -> tuple[list[list[Block]], list[Block]]:
    """A decision log's records, each from its heading on, and the blocks outside them.

    Unless the file is named as a log, only a heading with an ADR's number starts a record.
    """
    records: list[list[Block]] = []
    rest: list[Block] = []
    starts = _record_headings(found, is_log)
    depth = 0  # of the open record's heading; 0 outside a record
    for block in found:
        is_subheading = 0 < depth < len(block.headings)
        if block.shape == blocks.HEADING and not is_subheading:
            depth = 0
            if block.headings in starts:
                depth = len(block.headings)
                records.append([])
        if depth:
            records[-1].append(block)
        else:
            rest.append(block)
    return records, rest


def status(text: str) -> str:
    """Whether a record holds. Where statuses are listed with their dates, or joined by arrows, the last one counts."""
    found = UNKNOWN
    for line in re.split(r"\n|→|->", re.sub(r"~~[^~]*~~", "", text)):
        if word := re.match(rf"(?i)[\W\d_]*+(?:{_STATUS_WORD})\b", line):
            found = word.lastgroup or UNKNOWN
    return RETIRED if found in (ACCEPTED, UNKNOWN) and _after_phrase(_REPLACED_BY, text) else found


def is_record(header: Header, found: Sequence[Block]) -> bool:
    """Whether the whole file is one record, judging by what it holds."""
    return bool(_stated_status(header, found) and _part(found, _DECISION))


def has_decision_heading(found: Sequence[Block]) -> bool:
    return bool(_section(found, ("decision outcome", "decision")))


def has_numbered_name(document: Document) -> bool:
    return re.match(r"(?i)(?:[a-z]{1,4}[-_ ]?)?\d", stem(document.name)) is not None


def stem(name: str) -> str:
    return re.split(r"[/:]", name)[-1].rpartition(".")[0]


def _fact_text(title: str, summary: str, number: str) -> str:
    parts = []
    if title:
        parts.append(f"**{title.rstrip('.')}.**")
    if summary:
        parts.append(summary)
    if parts and number:
        parts.append(f"(ADR-{number})")
    return " ".join(parts)


def _anchor(number: str, title: str) -> str:
    if number:
        return f"adr-{int(number)}"
    return "-".join(re.findall(r"\w+", redact(title)[0].lower())[:8])


def _record_headings(found: Sequence[Block], is_log: bool) -> set[tuple[str, ...]]:
    """Those numbered as records; failing that, those with one decision or status below; failing that, dated ones."""
    headings = [block for block in found if block.shape == blocks.HEADING]
    if not is_log:
        return _matching(_NUMBERED, [block for block in headings if "adr" in block.text[:10].lower()])
    return _matching(_NUMBERED, headings) or _above_one_decision(found, headings) or _matching(_DATED, headings)


def _matching(pattern: str, headings: Sequence[Block]) -> set[tuple[str, ...]]:
    return {block.headings for block in headings if re.match(pattern, block.text)}


def _above_one_decision(found: Sequence[Block], headings: Sequence[Block]) -> set[tuple[str, ...]]:
    starts = _matching(_TITLED, headings) | _labelled_once(found, "decision") | _labelled_once(found, "status")
    starts |= {block.headings[:-1] for block in headings if markdown.plain_title(block.text) == "decision"}
    # A heading that is alone at the top is the file's title, not a record's.
    title_depth = 1 if sum(len(block.headings) == 1 for block in headings) == 1 else 0
    return {path for path in starts if len(path) > title_depth and "decisions" not in path[-1].lower()}


def _labelled_once(found: Sequence[Block], name: str) -> set[tuple[str, ...]]:
    labels: Counter[tuple[str, ...]] = Counter()
    for block in found:
        labels[block.headings] += len(re.findall(_label((name,)), block.text))
    return {path for path, number in labels.items() if number == 1}


def _title(document: Document, header: Header, found: Sequence[Block], in_log: bool) -> tuple[str, str]:
    """The number as it was written, or "", and the title without it."""
    title = header_value(header, "title") or _title_heading(found)
    number = ""
    if prefix := re.match(_NUMBERED, title) or re.match(_BARE_NUMBER, title):
        number, title = prefix[1], title[prefix.end() :]
    if not in_log and (in_name := re.match(_NUMBER_IN_NAME, stem(document.name))):
        number = in_name[1]
    return number, one_line(re.sub(_TITLED, "", title).replace("**", ""))


def _title_heading(found: Sequence[Block]) -> str:
    first = next((block.text for block in found if block.shape == blocks.HEADING), "")
    is_part = markdown.plain_title(first) in (*_DECISION, *_STATUS, "context", "context and problem statement")
    return "" if is_part else first


def _stated_status(header: Header, found: Sequence[Block]) -> str:
    if given := _field(header, found, _STATUS) or _section(found, _STATUS):
        return given[:2000]
    # "Use gRPC (proposed)", "[Rejected] Use gRPC", or a banner below the title.
    asides = re.findall(r"[(\[]([^()\[\]]+)[)\]]", found[0].text[:300]) if found else []
    asides += [block.text[:300] for block in found[1:2] if re.match(r"[>*_]|\w+\.?$", block.text)]
    asides += re.findall(_STRAY_STATUS, _without_code(_text(found)))
    return next((aside for aside in asides if status(aside.partition("\n")[0]) != UNKNOWN), "")


def _linked(phrase: str, text: str) -> tuple[str, ...]:
    """The records named right after the phrase, each as a file's stem or a number."""
    found = []
    for rest in _after_phrase(phrase, text):
        at = 0
        while link := _NEXT_LINK.match(rest, at):
            found.append(link[1] or str(int(link[2])))
            at = link.end()
    return tuple(found)


def _after_phrase(phrase: str, text: str) -> list[str]:
    """What follows the phrase, on lines that do not limit it to a part of the record."""
    rests = []
    for line in text.split("\n"):
        is_partial = re.search(_PARTLY, re.sub(r"\[[^\[\]]*\]\([^()]*\)", "", line))
        if not is_partial and (found := re.search(phrase, line)):
            rests.append(found[1])
    return rests


def _field(header: Header, found: Sequence[Block], names: Sequence[str]) -> str:
    """A one-line value, from the front matter or a labelled line."""
    for name in names:
        for joint in ("-", "_", ""):
            if given := header_value(header, name.replace(" ", joint)):
                return given[:2000]
    # In a record with sub-headings, a label further down belongs to an option or an example.
    depth = len(found[0].headings) if found else 0
    for block in found:
        is_own = len(block.headings) <= max(depth, 1) or "meta" in block.headings[-1].lower()
        if is_own and (label := re.search(rf"{_label(names)}([^\s·|][^\n·|]*)", _without_code(block.text))):
            return label[1].strip()[:2000]
    return ""


def _section(found: Sequence[Block], names: Sequence[str]) -> str:
    """What stands under the first heading with one of these names; sub-sections count if it has nothing of its own."""
    for name in names:
        for heading in found:
            if heading.shape == blocks.HEADING and markdown.plain_title(heading.text) == name:
                below = [block for block in found if block.headings[: len(heading.headings)] == heading.headings]
                own = [block for block in below if block.headings == heading.headings]
                return _text(own[1:] or below[1:])
    return ""


def _part(found: Sequence[Block], names: Sequence[str]) -> str:
    """A part of the record, under a heading or after a label."""
    if section := _section(found, names):
        return section
    text = _text(found[1:])
    for name in names:
        if label := re.search(_label((name,)), text):
            return re.split(_ANY_FIELD, text[label.end() :].lstrip(), maxsplit=1)[0]
    return ""


def _summary(found: Sequence[Block]) -> str:
    """The decision in a few sentences. A record with no parts states it at the start."""
    text = _without_code(_part(found, _DECISION) or _opening(found))
    lines = [line for line in text.split("\n") if not line.lstrip().startswith("|")]
    text = re.sub(_UNSTOPPED_ITEM, ";\n", "\n".join(lines).replace("**", ""))
    text = one_line(re.sub(r"(?m)^[ \t]*+(?:[-*+>]|\d+[.)]) ", "", text))
    if len(text) <= _LONGEST_SUMMARY:
        return text
    # Cut at a sentence's end: the scanner would miss a secret that was cut in two.
    ends = [stop.end() for stop in re.finditer(r"[.!?;](?= )|。", text[:_LONGEST_SUMMARY])]
    cut = ends[-1] if ends else text.rfind(" ", 0, _LONGEST_SUMMARY) + 1
    return f"{text[:cut].strip()} …".strip()


def _opening(found: Sequence[Block]) -> str:
    """What stands right under the title, without labelled lines such as "Date: x"."""
    own = [block for block in found if block.headings == found[0].headings and block.shape != blocks.HEADING]
    return _text([block for block in own if not re.match(r"[\W_]*[\w -]{1,25}\W{0,2}[:|]", block.text)])


def _text(found: Sequence[Block]) -> str:
    lines, lead = [], ""
    for block in found:
        if block.lead not in ("", lead):
            lines.append(block.lead)
        lines.append(f"{block.text}:" if block.shape == blocks.HEADING else block.marker + block.text)
        lead = block.lead
    return wording.without_comments("\n".join(lines))


def _without_code(text: str) -> str:
    return markdown.blanked(text, markdown.fences(text))


def _label(names: Sequence[str]) -> str:
    return _FIELD.replace("NAMES", "|".join(names))
