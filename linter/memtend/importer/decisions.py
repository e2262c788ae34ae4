"""What counts as a whole decision that its source marks as made, and finding those that stand outside any record."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from memtend.core import footer, markdown, wording
from memtend.core.text import Source, one_line
from memtend.importer import blocks, statuses
from memtend.importer.blocks import Block
from memtend.importer.items import FACT, LONGEST_FACT, Item

# What a decision's label or heading says, the most telling first.
NAMES = (
    *("abstract", "decision outcome", "decision", "final decision", "the decision", "decision made", "decisión"),
    *("decisão", "décision", "decisione", "entscheidung", "решение", "決定", "決定事項", "决策", "决定", "결정"),
)

# Titles, in lower-case words.
_HEADING = r"(?:(?:key|major|recent|important|core|design|technical|architectur\w+) )*decisions?(?: made| log)?"
_SET_ASIDE = (
    r"(?:(?:\w+ )?(?:rejected|proposed|pending|undecided|superseded|deferred)(?: \w+){0,2}|.* under consideration"
    r"|alternatives?(?: \w+)?|(?:considered|other) (?:options|alternatives)|options considered"
    r"|(?:open|future) (?:questions|decisions)|(?:table of )?contents|toc)"
)
_UNDECIDED = (
    r"(?i)\b(?:consider(?:ing|ed|ation)?|suggestion|evaluat(?:e|ing)|exploring|whether|undecided|TBD|maybe|propos\w+"
    r"|pending|(?:needs?|yet|still) to (?:be )?(?:decide|determine|choose)\w*|to be (?:decided|determined))\b"
    r"|^\W*(?:\w+ ){0,2}(?:might|could|perhaps|possibly|probably|tentatively)\b|^\W*(?:we|I) may\b(?! not| only)"
    r"|(?m:[?？]\W{0,4}$)|^\W*(?:~~|option\b|none\b|n/a\b)|^\[[^\[\]]*\]$"
)
# A remark that takes the decision back, as in "We use Webpack (superseded by Vite)".
_TAKEN_BACK = (
    r"(?i)(?:^|[(\[]| [—–-] )[*_]{0,2}(?:now |since |later )?(?:super[sc]e+ded\b|replaced by\b"
    r"|(?:deprecated|obsolete|reverted|reversed|rejected|withdrawn)(?: by\b| [io]n \w*\d|[*_]{0,2}(?:[)\].]|$)))"
)
# In "Decision: Option 3 - Use dataclasses", the number points into a list that the fact does not hold.
_OPTION_NUMBER = r"(?i)\Aoption \w{1,2}(?::| [—–-]) +"
# Logs of decisions are full of steps of work, and reports of them.
_WORK = (
    r"(?i)\W*(?:(?!decided|agreed|opted|selected|adopted|switched|settled)\w+[^\We]ed|successfully|fix|implement|create"
    r"|initiali[sz]e|update|add|complete|refactor|refine|resolve|enhance|improve|finish|investigate|debug|verify"
    r"|delegate|proceed|execute|pause|prioriti[sz]e|define|analy[sz]e)\b"
)
# "**Database** — Postgres", or a title above sub-bullets, is a note, and may as well be a task or a wish.
_CAPTION = r"[^\n:—–]{1,40}(?::\**| [—–-]|(?<![.!。])\n[ \t]*+[-*+]) "
_CHOICE = (
    r"(?i)\b(?:chose|chosen|decided|decision:|agreed|opted|selected|adopt(?:ed)?|switch(?:ed)?|settled on|went with"
    r"|we (?:will|use)|because|instead of|rather than|beschlossen|entschieden|решено|решили)\b|^\W*(?:use|keep)\b"
    r"|决定|採用|采用"
)
STAMP = (
    r"[*_`\[(]{0,3}(\d{4}-\d\d-\d\d)(?:[ T,]{1,2}\d\d?:\d\d[\d:]*+(?: ?(?:[AP]M|UTC|Z)\b)?)?"
    r"(?::?[*_`\])]{1,3})?[\s:—–-]*+"
)
# In "| Date | Decision | Rationale |" above a table's ruler, the word names a column.
_COLUMN_TITLES = r".*+\n[ \t]*+\|[ :]*+--"
# Where the text after a label ends: at a heading, at a bold label that is no sub-bullet, or at a well-known label.
_NEXT_LABEL = (
    rf"\n(?:#|\*\*[^*\n]{{1,40}}(?:[:.：]\*\*|\*\*[:：])|[ \t>*_+-]{{0,8}}(?:{statuses.ANY_PART}"
    r"|(?i:decision|(?:\w+ )?(?:alternatives?|options|rejected)(?: \w+)?))[*_]{0,2}:)"
)


def listed(block: Block, is_log: bool) -> Item | None:
    """An item right under a heading such as "Key decisions", or a log's dated line that tells of a choice."""
    stamp = re.match(STAMP, block.text)
    text = block.text[stamp.end() :] if stamp else block.text
    if not _is_marked(block, text, is_entry=bool(stamp) and is_log) or is_set_aside(block.titles):
        return None
    is_label = re.match(rf"\W*(?:{statuses.ANY_PART})\W{{0,2}}:", text) or re.search(statuses.label(NAMES), text)
    if is_label or not (is_made(text) and statuses.allow(text)):
        return None
    return Item(FACT, text, block.line, block.last_line, date=date_in(stamp[1]) if stamp else "")


def _is_marked(block: Block, text: str, is_entry: bool) -> bool:
    """Under "Decisions" each item is one. Under "Decision" the items may be the details of a single one."""
    title = markdown.plain_title(block.titles[-1][:200]) if block.titles else ""
    is_listed = block.shape == blocks.ITEM and not block.marker.endswith("] ") and bool(re.fullmatch(_HEADING, title))
    if is_choice(text):
        return is_listed or is_entry
    return is_listed and not title.endswith("decision") and not re.match(_CAPTION, text)


def labelled(section: Sequence[Block]) -> Iterator[Item]:
    """Each "Decision: …" among the blocks under one heading."""
    text, headings = blocks.as_text(section), section[0].headings
    if is_set_aside(headings) or not statuses.allow(text):
        return
    title = one_line(re.sub(r"^\d+[.)] |\*\*", "", headings[-1])) if len(headings) > 1 else ""
    if re.fullmatch(rf"{_HEADING}|(?:\w+ )?{statuses.ANY_PART}", markdown.plain_title(title)):
        title = ""
    date = date_in(" ".join(headings[-1:])) or date_in(statuses.value(text, ("date",)))
    for said in after_labels(text, NAMES[1:]):
        if is_made(said):
            yield Item(FACT, titled(title, said), section[0].line, section[-1].last_line, date=date)


def after_labels(text: str, names: Sequence[str]) -> Iterator[str]:
    """The text that follows each label with one of these names."""
    for label in re.finditer(statuses.label(names), blocks.without_code(text)):
        rest = text[label.end() : label.end() + 4 * LONGEST_FACT]
        if re.match(_COLUMN_TITLES, rest):
            continue
        if bullet := re.match(r"( *)[-*+] ", label[0]):  # it ends with its item
            rest = re.split(rf"\n {{0,{len(bullet[1])}}}(?=\S)", rest, maxsplit=1)[0]
        said = wording.of_block("- " + re.split(_NEXT_LABEL, rest, maxsplit=1)[0].strip("\n")).strip()
        yield re.sub(_OPTION_NUMBER, "", said)


def is_choice(text: str) -> bool:
    return re.search(_CHOICE, text) is not None


def is_made(text: str) -> bool:
    """Whether words that no status vouches for can stand alone as a decision."""
    is_doubtful = re.search(_UNDECIDED, text) or re.search(_TAKEN_BACK, text) or re.match(_WORK, text)
    is_prose = blocks.without_directives(text) == text
    is_long_enough = blocks.word_count(text) >= (2 if is_choice(text) else 4)
    return is_long_enough and is_prose and not is_doubtful and len(text) <= LONGEST_FACT and is_finished(text)


def is_set_aside(titles: Sequence[str]) -> bool:
    """Whether one of them says that what follows was not chosen, or not yet, or only lists the contents."""
    asides = [aside for title in titles for aside in (title, *re.findall(r"[(\[]([^()\[\]]+)[)\]]", title[:200]))]
    return any(re.fullmatch(_SET_ASIDE, markdown.plain_title(aside[:200])) for aside in asides)


def whole(text: str) -> str:
    """A record's decision. Of one that is too long, its first paragraph and list, if they state the choice; else ""."""
    text = re.sub(r"\n{3,}", "\n\n", blocks.without_directives(wording.without_comments(text))).strip()
    if len(text) > LONGEST_FACT:
        found = blocks.blocks(Source(text))
        text = blocks.as_text([*found[:1], *takewhile(lambda block: block.marker, found[1:])])
        if len(text) > LONGEST_FACT or not is_choice(text):
            return ""
    text = blocks.with_bold_headings(text)
    return text if blocks.word_count(text) and is_finished(text) else ""


def titled(title: str, text: str) -> str:
    title = re.sub(rf"^{STAMP}", "", title)
    if not title:
        return text
    gap = " " if re.match(r"[^\W\d]|\*\*|[`\"\[](?!``)", text) else "\n\n"
    mark = ":" if text[:1].islower() else "."
    return f"**{title.rstrip('.:。')}{mark}**{gap}{text}"


def date_in(text: str) -> str:
    found = re.search(r"\d{4}-\d\d-\d\d", text)
    return found[0] if found and footer.is_date(found[0]) else ""


def is_finished(text: str) -> bool:
    return not text.rstrip("*_ \n").endswith((":", "：", ",", "、"))
