"""Architecture decision records: one to a file, as Nygard and MADR have them, or many in one decision log."""

import re
from collections.abc import Sequence

from memtend.core import markdown
from memtend.core.text import one_line, shorten
from memtend.importer import blocks, decisions, prose, sources, statuses
from memtend.importer.blocks import Block, Header, header_value
from memtend.importer.items import FACT, Document, Item, Reading, Record, Skip, anchor
from memtend.importer.statuses import ACCEPTED, RETIRED, UNDECIDED, UNKNOWN, status
from memtend.secrets.scanner import redact

_REPLACES = r"(?i)\b(?:super[sc]e+des|replaces)\b(.*)"
# "[Old](../0002-old.md)" gives the file's stem, and "ADR-7" the number.
_LINK = r"\[[^\[\]]*\]\((?:[^()\s]*/)?([^()\s/#]+)\.(?:md|markdown|html)[^()\s]*\)"
_NUMBER = r"(?:[A-Za-z]{1,4}[- _#]?|#)?(\d{1,8})\b(?![-./]\d)"
_NEXT_LINK = re.compile(rf"(?:[\s*_:,&`\"']|and\b)*+(?:{_LINK}|\[?{_NUMBER}(?:[^\[\]]*\]\([^()]*\))?)")

# How a record's heading opens: "ADR-7:", "7. ", "Decision 7:" or "2025-03-02".
_NUMBERED = r"(?i)\W*(?:ADR|DEC|AD|DR|D)[- _#]{0,2}(\d{1,8})\b[\s*\]).:—–-]*"
_BARE_NUMBER = r"(\d{1,4})(?:[.:]| [—–-])\s+"
_TITLED = r"(?i)^\W*decision(?: #?\d+)?\s*[:—–-]\s*(?=\S)"
# "0007-grpc" or "adr_7", but not a date.
_NUMBER_IN_NAME = r"(?i)(?:[a-z]{1,4}[-_ ]?)?(\d{1,5})(?!\d|-\d\d-\d\d)"
_WEIGHING = r"(?i)^\W*(?:\w+ )?(?:consequences|rationale|confirmation|pros|cons|benefits|trade-?offs|option \w)\b"
_ANY_LABEL = r"[\W_]*[\w -]{1,25}\W{0,2}[:|]"
_LINK_FIELDS = ("supersedes", "supercedes", "replaces", "superseded by", "superceded by", "replaced by")
# A status label anywhere at all, also with its value on the next line.
_STRAY_STATUS = rf"(?im)^[ \t>#*_+-]{{0,8}}(?:{'|'.join(statuses.NAMES)})\b[*_:\s]{{1,8}}(.{{0,300}})"


def read(document: Document, header: Header, found: Sequence[Block], in_log: bool) -> Reading:
    """The fact that one record makes, or why it makes none, and the rest of the record as history."""
    line = found[0].line
    number, title = _title(document, header, found, in_log)
    name = f"ADR-{number}" if number else "the record"
    said = _stated_status(header, found)
    state = status(said) if said else ACCEPTED
    history = prose.history(found)
    if state in (UNDECIDED, UNKNOWN):
        word = shorten(one_line(re.sub(r"[*`]", "", redact(said)[0].partition("\n")[0])).rstrip(":"), 40)
        reason = "so it is not a decision" if state == UNDECIDED else "which is not known to mean accepted"
        return [Skip(line, f'{name} has the status "{word}", {reason}', is_record=True), *_marked(history, state)]
    is_marked = bool(said) or _is_dated_choice(found[0].text)
    decision = decisions.whole(_decision(found, title, is_marked))
    # With no status and no number, only its words can show that it was decided.
    if not decision or not (is_marked or number or decisions.is_made(decision)):
        return [Skip(line, f"{name} states no decision in words that a fact can hold whole", is_record=True), *history]
    anchor_in_log = f"adr-{int(number)}" if number else "-".join(anchor(title).split("-")[:8])
    record = _record(header, found, said)._replace(anchor=anchor_in_log if in_log else "", number=number)
    date = decisions.date_in(_field(header, found, ("date",)) or found[0].text)
    fact = Item(FACT, _worded(title, decision, number), line, found[-1].last_line, date=date, record=record)
    return [fact, *(_marked(history, RETIRED) if record.is_retired else history)]


def _record(header: Header, found: Sequence[Block], said: str) -> Record:
    """Whether it still holds, and its links to other records. `said` is its status."""
    links = "\n".join([said, *(f"{key} {_field(header, found, (key,))}" for key in _LINK_FIELDS)])
    successors = _linked(statuses.REPLACED_BY, links)
    is_retired = status(said) == RETIRED or bool(successors)
    return Record(is_retired=is_retired, replaces=_linked(_REPLACES, links), replaced_by=successors)


def _worded(title: str, decision: str, number: str) -> str:
    text = decisions.titled("" if decision == title else title, decision)
    gap = "\n\n" if "\n\n" in decision or "\n- " in decision else " "
    return f"{text}{gap}(ADR-{number})" if number else text


def _marked(history: Sequence[Item], state: str) -> list[Item]:
    """A search shows a passage with its own heading alone, so each must say that the record does not hold."""
    note = "(no longer holds)" if state == RETIRED else "(not accepted)"
    return [item._replace(headings=tuple(f"{each} {note}" for each in item.headings)) for item in history]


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


def is_record(document: Document, header: Header, found: Sequence[Block]) -> bool:
    """Whether the whole file is one record: by its name among records, and elsewhere by its status and decision."""
    if document.form != sources.RECORDS:
        return bool(_stated_status(header, found) and _section(found, decisions.NAMES))
    if re.match(r"(?i)(?:[a-z]{1,4}[-_ ]?)?\d", sources.stem(document.name)):
        return True
    return not sources.is_decision_log(document) and bool(_section(found, decisions.NAMES))


def _record_headings(found: Sequence[Block], is_log: bool) -> set[tuple[str, ...]]:
    """Those numbered as records; failing that, those that state a choice, or have a decision or status below."""
    headings = [
        block for block in found if block.shape == blocks.HEADING and not decisions.is_set_aside(block.headings[:-1])
    ]
    if not is_log:
        return _matching(_NUMBERED, [block for block in headings if "adr" in block.text[:10].lower()])
    return _matching(_NUMBERED, headings) or _deciding(headings, found) | _matching(_TITLED, headings)


def _deciding(headings: Sequence[Block], found: Sequence[Block]) -> set[tuple[str, ...]]:
    starts = {block.headings[:-1] for block in headings if markdown.plain_title(block.text) in decisions.NAMES}
    starts |= {block.headings for block in found if re.match(statuses.label(statuses.NAMES), block.text)}
    starts |= {block.headings for block in headings if _is_dated_choice(block.text)}
    # A heading that is alone at the top is the file's title, not a record's.
    title_depth = 1 if sum(len(block.headings) == 1 for block in headings) == 1 else 0
    return {path for path in starts if len(path) > title_depth and "decisions" not in path[-1].lower()}


def _is_dated_choice(title: str) -> bool:
    stamp = re.match(decisions.STAMP, title)
    return bool(stamp and decisions.is_choice(title[stamp.end() :]) and decisions.is_made(title[stamp.end() :]))


def _matching(pattern: str, headings: Sequence[Block]) -> set[tuple[str, ...]]:
    return {block.headings for block in headings if re.match(pattern, block.text)}


def _title(document: Document, header: Header, found: Sequence[Block], in_log: bool) -> tuple[str, str]:
    """The number as it was written, or "", and the title without it."""
    title = header_value(header, "title") or _title_heading(found)
    number = ""
    if prefix := re.match(_NUMBERED, title) or re.match(_BARE_NUMBER, title):
        number, title = prefix[1], title[prefix.end() :]
    if not in_log and (in_name := re.match(_NUMBER_IN_NAME, sources.stem(document.name))):
        number = in_name[1]
    return number, one_line(re.sub(_TITLED, "", re.sub(f"^{decisions.STAMP}", "", title)).replace("**", ""))


def _title_heading(found: Sequence[Block]) -> str:
    first = next((block.text for block in found if block.shape == blocks.HEADING), "")
    is_part = markdown.plain_title(first) in (
        *decisions.NAMES,
        *statuses.NAMES,
        "context",
        "context and problem statement",
    )
    return "" if is_part else first


def _stated_status(header: Header, found: Sequence[Block]) -> str:
    if given := _field(header, found, statuses.NAMES) or _section(found, statuses.NAMES):
        return given[:2000]
    # "Use gRPC (proposed)", "[Rejected] Use gRPC", or a banner below the title.
    asides = re.findall(r"[(\[]([^()\[\]]+)[)\]]", found[0].text[:300]) if found else []
    asides += [block.text[:300] for block in found[1:2] if re.match(r"[>*_]|\w+\.?$", block.text)]
    asides += re.findall(_STRAY_STATUS, blocks.without_code(blocks.as_text(found)))
    return next((aside for aside in asides if status(aside.partition("\n")[0]) != UNKNOWN), "")


def _linked(phrase: str, text: str) -> tuple[str, ...]:
    """The records named right after the phrase, each as a file's stem or a number."""
    found = []
    for rest in statuses.after_phrase(phrase, text):
        at = 0
        while link := _NEXT_LINK.match(rest, at):
            found.append(link[1] or str(int(link[2])))
            at = link.end()
    return tuple(found)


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
        if is_own and (given := statuses.value(blocks.without_code(f"{block.lead}\n{block.text}"), names)):
            return given
    return ""


def _section(found: Sequence[Block], names: Sequence[str]) -> str:
    """What stands under the first heading with one of these names, up to a sub-section that weighs it."""
    for name in names:
        for heading in found:
            if heading.shape == blocks.HEADING and markdown.plain_title(heading.text) == name:
                depth = len(heading.headings)
                below = [block for block in found if block.headings[:depth] == heading.headings][1:]
                ends = (at for at, block in enumerate(below) if _only_weighs(block.titles[depth:]))
                return blocks.as_text(below[: next(ends, None)])
    return ""


def _only_weighs(titles: Sequence[str]) -> bool:
    return decisions.is_set_aside(titles) or any(re.search(_WEIGHING, title[:40]) for title in titles)


def _decision(found: Sequence[Block], title: str, is_marked: bool) -> str:
    """Under a heading or after a label. An accepted record with no parts states it at the start."""
    text = blocks.as_text(found[1:])
    if stated := _section(found, (*decisions.NAMES, "decisions")) or next(
        decisions.after_labels(text, decisions.NAMES), ""
    ):
        return stated
    is_choice = decisions.is_choice(title) and re.match(_TITLED, found[0].text)
    body = found[1:] if found[0].shape == blocks.HEADING else found
    if is_choice or not is_marked or any(block.shape == blocks.HEADING for block in body):
        return title if is_choice else ""
    text = blocks.as_text(block for block in body if not re.match(_ANY_LABEL, block.lead or block.text))
    return text or (title if decisions.is_choice(title) else "")
