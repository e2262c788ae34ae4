"""Architecture decision records: one to a file, as Nygard and MADR have them, or many in one ledger."""

import re
from collections import Counter
from collections.abc import Sequence

from memtend.core import markdown, wording
from memtend.core.text import one_line, shorten
from memtend.importer import blocks, headers, statuses
from memtend.importer.blocks import Block
from memtend.importer.items import FACT, Document, Item, Record, Skip
from memtend.secrets.scanner import redact

_LONGEST_SUMMARY = 500
_NUMBERED = r"(?i)\W*(?:ADR|DEC|AD|DR|D)[- _#]{0,2}(\d{1,8})\b[\s*\]).:—–-]*"
_TITLED = r"(?i)^\W*decision(?: #?\d+)?\s*[:—–-]\s*(?=\S)"
# The names of a record's parts, the most telling first.
_DECISION = ("abstract", "decision outcome", "decision", "decisions", "the decision", "decisión", "decisão", "décision")
_STATUS = ("status", "state", "estado", "statut", "статус", "ステータス", "状态")
_LINK_FIELDS = ("supersedes", "supercedes", "replaces", "superseded by", "superceded by", "replaced by")
# "**Status:** x", "- Status: x", "| Status | x |" and "**Decision.** x", also after a dot that parts two of them.
_FIELD = r"(?im)(?:^|[·|])[ \t>|*_+-]{0,8}(?:NAMES)(?:[*_]{0,2}[ \t]?[:：|]|\.[*_]{2})[*_]{0,2}+[ \t]*+"
# The line break before a list item, unless the sentence has stopped or plainly runs on.
_UNSTOPPED_ITEM = r"(?<![.,:;!?\n])(?<! because)(?<! and)(?<! or)\n(?=[ \t]*+(?:[-*+]|\d+[.)]) )"
_ANY_FIELD = r"\n[ \t>*_+-]{0,6}(?:\*\*[^*\n]{1,40}(?:[:.]\*\*|\*\*:)|(?i:context|status|date|rationale|consequences):)"


def entries(found: Sequence[Block], is_ledger: bool) -> tuple[list[Sequence[Block]], list[Block]]:
    """A ledger's records, each from its heading on, and the blocks outside them.

    Unless the file is named as a ledger, only a heading with an ADR's number starts a record.
    """
    groups: list[list[Block]] = []
    rest: list[Block] = []
    starts = _record_headings(found, is_ledger)
    depth = 0
    for block in found:
        if block.shape == blocks.HEADING and not 0 < depth < len(block.headings):
            depth = len(block.headings) if block.headings in starts else 0
            groups += [[]] if depth else []
        (groups[-1] if depth else rest).append(block)
    return list(groups), rest


def is_record(header: headers.Header, found: Sequence[Block]) -> bool:
    """Whether the whole file is one record, judging by what it holds."""
    return bool(_status(header, found) and _part(found, _DECISION))


def has_decision_heading(found: Sequence[Block]) -> bool:
    return bool(_section(found, ("decision outcome", "decision")))


def has_numbered_name(document: Document) -> bool:
    return re.match(r"(?i)(?:[a-z]{1,4}[-_ ]?)?\d", stem(document.name)) is not None


def stem(name: str) -> str:
    return re.split(r"[/:]", name)[-1].rpartition(".")[0]


def read(document: Document, header: headers.Header, found: Sequence[Block], in_ledger: bool) -> Item | Skip:
    line, last_line = found[0].line, found[-1].last_line
    number, title = _title(document, header, found, in_ledger)
    name = f"ADR-{number}" if number else "the record"
    said = _status(header, found)
    status = statuses.status(said) if said else statuses.ACCEPTED
    if status in (statuses.UNDECIDED, statuses.UNKNOWN):
        word = shorten(one_line(re.sub(r"[*`]", "", redact(said)[0])).rstrip(":"), 40)
        reason = "so it is not a decision" if status == statuses.UNDECIDED else "which is not known to mean accepted"
        return Skip(line, f'{name} has the status "{word}", {reason}', is_record=True)
    links = "\n".join([said, *(f"{key} {_field(header, found, (key,))}" for key in _LINK_FIELDS)])
    successors = statuses.replaced_by(links)
    formalized = re.findall(r"\w+(?:[.-]\w+)+", _field(header, found, ("formalizes",)))
    anchor = (
        (f"adr-{int(number)}" if number else "-".join(re.findall(r"\w+", redact(title)[0].lower())[:8]))
        if in_ledger
        else ""
    )
    record = Record(
        anchor,
        number,
        status == statuses.RETIRED or bool(successors),
        statuses.replaces(links),
        successors,
        tuple(formalized),
    )
    parts = [title and f"**{title.rstrip('.')}.**", _summary(found), number and f"({name})"]
    if not any(parts[:2]):
        return Skip(line, f"{name} has no title and no decision")
    return Item(FACT, " ".join(filter(None, parts)), line, last_line, record=record)


def _record_headings(found: Sequence[Block], is_ledger: bool) -> set[tuple[str, ...]]:
    """Those numbered as records; failing that, those with one decision or status below; failing that, dated ones."""
    headings = [block for block in found if block.shape == blocks.HEADING]
    named = [block for block in headings if is_ledger or "adr" in block.text[:10].lower()]
    if (numbered := {block.headings for block in named if re.match(_NUMBERED, block.text)}) or not is_ledger:
        return numbered
    starts = {block.headings for block in headings if re.match(_TITLED, block.text)}
    starts |= {block.headings[:-1] for block in headings if markdown.plain_title(block.text) == "decision"}
    for name in ("decision", "status"):
        labels: Counter[tuple[str, ...]] = Counter()
        for block in found:
            labels[block.headings] += len(re.findall(_label((name,)), block.text))
        starts |= {path for path, number in labels.items() if number == 1}
    has_title = sum(len(block.headings) == 1 for block in headings) == 1
    starts = {each for each in starts if len(each) > has_title and "decisions" not in each[-1].lower()}
    dated = r"\W*(?:\d{4}-\d\d-\d\d[\d :]*+|\d+\.)\W*[^\W\d]"
    return starts or {block.headings for block in headings if re.match(dated, block.text)}


def _title(document: Document, header: headers.Header, found: Sequence[Block], in_ledger: bool) -> tuple[str, str]:
    """The number as it was written, or "", and the title without it."""
    first = next((block.text for block in found if block.shape == blocks.HEADING), "")
    is_part = markdown.plain_title(first) in (*_DECISION, *_STATUS, "context", "context and problem statement")
    title = headers.value(header, "title") or ("" if is_part else first)
    prefix = re.match(_NUMBERED, title) or re.match(r"(\d{1,4})(?:[.:]| [—–-])\s+", title)
    in_name = (
        None if in_ledger else re.match(r"(?i)(?:[a-z]{1,4}[-_ ]?)?(\d{1,5})(?!\d|-\d\d-\d\d)", stem(document.name))
    )
    number = in_name[1] if in_name else prefix[1] if prefix else ""
    title = re.sub(_TITLED, "", title[prefix.end() if prefix else 0 :])
    return number, one_line(title.replace("**", ""))


def _status(header: headers.Header, found: Sequence[Block]) -> str:
    if given := _field(header, found, _STATUS):
        return given
    if given := _section(found, _STATUS):
        return given[:2000]
    # "Use gRPC (proposed)", "[Rejected] Use gRPC", or a banner below the title.
    asides = re.findall(r"[(\[]([^()\[\]]+)[)\]]", found[0].text[:300]) if found else []
    asides += [block.text[:300] for block in found[1:2] if re.match(r"[>*_]|\w+\.?$", block.text)]
    # Last, a label anywhere at all, also with its value on the next line.
    text = markdown.blanked(text := _text(found), markdown.fences(text))
    asides += re.findall(rf"(?im)^[ \t>*_+-]{{0,8}}(?:{'|'.join(_STATUS)})\b[*_:\s]{{1,8}}(.{{0,300}})", text)
    return next((aside for aside in asides if statuses.status(aside.partition("\n")[0]) != statuses.UNKNOWN), "")


def _field(header: headers.Header, found: Sequence[Block], names: Sequence[str]) -> str:
    """A one-line value, from the front matter or a labelled line."""
    for key in (name.replace(" ", joint) for name in names for joint in ("-", "_", "")):
        if given := headers.value(header, key):
            return given[:2000]
    # In a record with sub-headings, a label further down belongs to an option or an example.
    depth = len(found[0].headings) if found else 0
    own = [block for block in found if len(block.headings) <= max(depth, 1) or "meta" in block.headings[-1].lower()]
    for block in own:
        label = re.search(
            rf"{_label(names)}([^\s·|][^\n·|]*)", markdown.blanked(block.text, markdown.fences(block.text))
        )
        if label:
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
    if section := _section(found, names):
        return section
    text = _text(found[1:])
    for name in names:
        if label := re.search(_label((name,)), text):
            return re.split(_ANY_FIELD, text[label.end() :].lstrip(), maxsplit=1)[0]
    return ""


def _summary(found: Sequence[Block]) -> str:
    """The decision in a few sentences. A record with no parts states it at the start."""
    plain = [
        block
        for block in found
        if block.headings == found[0].headings
        and block.shape != blocks.HEADING
        and not re.match(r"[\W_]*[\w -]{1,25}\W{0,2}[:|]", block.text)
    ]
    text = _part(found, _DECISION) or _text(plain)
    text = markdown.blanked(text, markdown.fences(text))
    lines = [line for line in text.split("\n") if not line.lstrip().startswith("|")]
    text = re.sub(_UNSTOPPED_ITEM, ";\n", "\n".join(lines).replace("**", ""))
    text = one_line(re.sub(r"(?m)^[ \t]*+(?:[-*+>]|\d+[.)]) ", "", text))
    if len(text) <= _LONGEST_SUMMARY:
        return text
    # Cut at a sentence, so that no secret loses the half by which it is known.
    ends = [stop.end() for stop in re.finditer(r"[.!?;](?= )|。", text[:_LONGEST_SUMMARY])]
    return f"{text[: ends[-1] if ends else text.rfind(' ', 0, _LONGEST_SUMMARY) + 1].strip()} …".strip()


def _text(found: Sequence[Block]) -> str:
    lines, lead = [], ""
    for block in found:
        lines += [block.lead] if block.lead not in ("", lead) else []
        lines.append(f"{block.text}:" if block.shape == blocks.HEADING else block.marker + block.text)
        lead = block.lead
    return wording.without_comments("\n".join(lines))


def _label(names: Sequence[str]) -> str:
    return _FIELD.replace("NAMES", "|".join(names))
