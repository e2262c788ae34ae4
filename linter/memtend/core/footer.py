"""The comment that makes a bullet a fact, `<!-- id: x | created: ... -->`, and the one table of its fields.

To add a field, add a row to `FIELDS`. A field with no row is kept as it is written, and never checked.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from memtend.core import markdown
from memtend.core.text import pattern, shorten

TIERS = ("core", "active", "working", "archive-candidate", "archived", "superseded")
# The tiers that someone decided on. The others are counted from the logs.
DECIDED_TIERS = ("core", "superseded")
SHAPE = "<!-- id: ID | created: YYYY-MM-DD | last_used: YYYY-MM-DD | uses: N | tier: TIER -->"

_TIERS_WEAKEST_FIRST = ("archived", "archive-candidate", "working", "active", "core", "superseded")
_ID = pattern(r"\w(?:[\w.-]{0,198}\w)?")
# One item of a list of texts: a JSON string, or whatever stands before the next comma.
_TEXT_ITEM = pattern(r'\s*+(?:("(?:[^"\\]|\\.)*+")\s*+(?:,|$)|([^,]++))')
# What would end the field or the comment, or be lost when the footer's white space and quote marks are read.
_UNSAFE_IN_FOOTER = pattern(r"^>|\||(?<=--)>|(?<=--!)>|<(?=!)|(?<![^ ])>(?![^ ])|(?<= ) |[^\S ]")
_DATE = pattern(r"\d{4}-\d\d-\d\d", re.ASCII)


def is_id(word: str) -> bool:
    return _ID().fullmatch(word) is not None and ".." not in word


def looks_like_date(word: str) -> bool:
    """By its shape alone, which spares hooks the import of datetime."""
    return _DATE().fullmatch(word) is not None


def is_date(word: str) -> bool:
    from datetime import date  # not at the top: a hook that finds its files cached checks no date

    try:
        date.fromisoformat(word)
    except ValueError:
        return False
    return looks_like_date(word)


def linked_ids(value: str) -> list[str]:
    """The ids in a value that lists some. A remark in parentheses is not one."""
    words = re.findall(r"[^\s,;`\[\]]+", re.sub(r"\([^()]*\)", " ", value))
    return [word for word in words if is_id(word) and word.lower() not in ("none", "and")]


def joined(items: Iterable[str]) -> str:
    """The value of a field that holds a list."""
    return ", ".join(items)


def texts(value: str) -> list[str]:
    """The items of a field that lists free texts, such as globs or commands. See `quoted`."""
    found = []
    for in_quotes, bare in _TEXT_ITEM().findall(value):
        try:
            found.append(json.loads(in_quotes) if in_quotes else bare.strip())
        except ValueError:  # typed by hand, with a backslash that is no escape
            found.append(in_quotes[1:-1])
    return [text for text in found if text]


def quoted(text: str) -> str:
    """One item as `texts` reads it: as it is where that is safe, and otherwise as a JSON string."""
    if text == text.strip() and text[:1] != '"' and "," not in text and not _UNSAFE_IN_FOOTER().search(text):
        return text
    return _UNSAFE_IN_FOOTER().sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))


def listed(items: Iterable[str]) -> str:
    """The value of a field that lists free texts."""
    return joined(map(quoted, dict.fromkeys(items)))


def _is_count(value: str) -> bool:
    return value.isascii() and value.isdigit() and len(value) < 10


def _earlier(ours: str, theirs: str) -> str:
    return min(ours, theirs) or max(ours, theirs)


def _larger_count(ours: str, theirs: str) -> str:
    return max(ours, theirs, key=lambda value: (value.isdigit(), len(value), value))


def _stronger_tier(ours: str, theirs: str) -> str:
    known = [tier for tier in _TIERS_WEAKEST_FIRST if tier in (ours, theirs)]
    return known[-1] if known else max(ours, theirs)


def _all_ids(ours: str, theirs: str) -> str:
    return joined(sorted({*linked_ids(ours), *linked_ids(theirs)}))


class Check(NamedTuple):
    """`expected` ends the sentence "..., which is not"."""

    accepts: Callable[[str], bool]
    expected: str


class Field(NamedTuple):
    """How one field is read, checked, merged and exported."""

    key: str
    is_required: bool = False
    # Applied to the value as it is read.
    normalise: Callable[[str], str] = str
    # For a field that holds a list: takes the value apart.
    split: Callable[[str], list[str]] | None = None
    check: Check | None = None
    # A review works it out, so a change to it is nobody's edit.
    is_derived: bool = False
    # The value when both sides of a merge changed it, whichever side is ours. With no rule, a person chooses.
    merge: Callable[[str, str], str] | None = None
    # For a list, in place of `merge`: keep what either side added, and drop what either removed.
    merges_as_set: bool = False
    # When a spare copy of a fact is dropped, what it has here goes over to the copy that is kept.
    is_carried_over: bool = False
    # `show` and `export` give the stored value under this JSON key.
    exported_as: str = ""


_AN_ID = Check(is_id, "made of letters, digits, dots and hyphens")
_A_DATE = Check(is_date, "a date written YYYY-MM-DD")
_A_COUNT = Check(_is_count, "a whole number")
_A_TIER = Check(lambda value: value in TIERS, f"one of {', '.join(TIERS)}")

# In the order in which a new footer is written.
FIELDS = {
    field.key: field
    for field in (
        Field("id", is_required=True, check=_AN_ID),
        Field("created", is_required=True, check=_A_DATE, merge=_earlier, exported_as="created"),
        Field("last_used", is_required=True, check=_A_DATE, is_derived=True, merge=max),
        Field("uses", is_required=True, check=_A_COUNT, is_derived=True, merge=_larger_count),
        Field("tier", is_required=True, normalise=str.lower, check=_A_TIER, is_derived=True, merge=_stronger_tier),
        Field("supersedes", split=linked_ids, is_derived=True, merge=_all_ids, is_carried_over=True),
        # Those of the superseded ids that are another memory's.
        Field("inherited", split=linked_ids, is_derived=True, merge=_all_ids, is_carried_over=True),
        Field("learned", exported_as="learned"),
        Field("origin", is_derived=True, merge=_earlier),
        # The latest log when a review folded the branch that added it, and the last branch that used it.
        Field("landed", is_derived=True, merge=max),
        Field("last_landed", is_derived=True, merge=max),
        Field("source"),
        Field("scope", split=texts, merges_as_set=True, exported_as="scope"),
        Field("checks", split=texts, merges_as_set=True, exported_as="checks"),
        Field("distinct", split=linked_ids, merges_as_set=True, is_carried_over=True, exported_as="distinct"),
        Field("clashes-with", split=linked_ids, merges_as_set=True, exported_as="clashes_with"),
        Field("forbid-command", split=texts, merges_as_set=True, exported_as="forbid_command"),
        Field("forbid-text", split=texts, merges_as_set=True, exported_as="forbid_text"),
        Field("forbid-edit", split=texts, merges_as_set=True, exported_as="forbid_edit"),
        # Different successors are a conflict before this rule is asked, so it only chooses a spelling.
        Field("superseded-by", split=linked_ids, merge=max, is_carried_over=True),
    )
}
REQUIRED = tuple(key for key, field in FIELDS.items() if field.is_required)
# Any of these makes a fact a rule that binds.
FORBIDDING = ("forbid-command", "forbid-text", "forbid-edit")
DATES = tuple(key for key, field in FIELDS.items() if field.check is _A_DATE)

# An editor's automatic dashes are matched too, so that they are reported rather than read as prose.
_OPENING = pattern(rf"<![-–—]{{1,3}}\s*(?=(?:{'|'.join(REQUIRED)})[ \t]*:)", re.IGNORECASE)
# A wrapped footer goes on until it closes, or until a line that cannot be part of it.
_ENDING = pattern(r"-->|<!|\n[ \t>]*(?:\n|[-*+] |\d{1,9}[.)] |#)|\Z")
_KEY = pattern(r"[\s>]*([\w-]+)[ \t]*:[\s>]*")


class Footer(NamedTuple):
    start: int
    end: int
    fields: dict[str, str]
    faults: list[str]


class Fate(NamedTuple):
    """What someone decided about a fact: one of `DECIDED_TIERS`, or ""."""

    tier: str = ""
    successors: tuple[str, ...] = ()


def find(text: str) -> Iterator[Footer]:
    """Everything shaped like a footer, wherever it stands."""
    for opening in _OPENING().finditer(text):
        if markdown.is_escaped(text, opening.start()):
            continue
        found = _read(text, opening)
        # An ordinary comment, such as "uses: actions/checkout", has too few of the fields.
        if "id" in found.fields or len(found.fields.keys() & REQUIRED) >= 3:
            yield found


def new_fields(fact_id: str, today: str, tier: str = "working", more: Mapping[str, str] = {}) -> dict[str, str]:
    """The fields of a fact created today, in the table's order. `more` adds to them or replaces them."""
    fields = {"id": fact_id, "created": today, "last_used": today, "uses": "1", "tier": tier, **more}
    return {key: fields[key] for key in (*FIELDS, *fields) if key in fields}


def render(fields: Mapping[str, str]) -> str:
    body = " | ".join(f"{key}: {value}" for key, value in fields.items())
    return f"<!-- {body} -->"


def is_closed(footer: str) -> bool:
    """Whether it opens and closes as a comment, so that it can be `updated`."""
    return footer.startswith("<!--") and footer.endswith("-->")


def updated(footer: str, changes: Mapping[str, str | None]) -> str:
    """A closed footer with these fields set, or removed for None. The rest keeps its spelling and order."""
    pending = dict(changes)
    parts = []
    for part in footer[4:-3].split("|"):
        key = _KEY().match(part)
        if key and key[1].lower() in pending:
            value = pending.pop(key[1].lower())
            if value is None:
                continue
            value_end = max(key.end(), len(part.rstrip()))
            part = part[: key.end()] + value + part[value_end:]
        parts.append(part)
    parts += [f" {name}: {value} " for name, value in pending.items() if value is not None]
    return f"<!--{'|'.join(parts)}-->"


def row(key: str) -> Field:
    """The table's row for a key. An unknown key has one with every default."""
    return FIELDS.get(key) or Field(key)


def items(fields: Mapping[str, str], key: str) -> list[str]:
    """What a field that holds a list has in it."""
    split = FIELDS[key].split
    return split(fields[key]) if split and key in fields else []


def fate(fields: Mapping[str, str]) -> Fate:
    successors = tuple(sorted(items(fields, "superseded-by")))
    if successors or fields.get("tier") == "superseded":
        return Fate("superseded", successors)
    return Fate("core") if fields.get("tier") == "core" else Fate()


def carried_over(kept: Mapping[str, str], dropped: Mapping[str, str]) -> dict[str, str]:
    """The fields to set on the kept copy of a fact, so that nothing is lost with the dropped one."""
    changes = {}
    for key, field in FIELDS.items():
        if not (field.is_carried_over and key in dropped):
            continue
        if field.split:
            own = items(kept, key)
            if more := [item for item in items(dropped, key) if item not in own]:
                changes[key] = listed(own + more)
        elif key not in kept:
            changes[key] = dropped[key]
    return changes


def exported(fields: Mapping[str, str]) -> dict[str, str | list[str] | None]:
    """The exported fields by JSON key. An absent one is None, or an empty list."""
    values: dict[str, str | list[str] | None] = {}
    for key, field in FIELDS.items():
        if field.exported_as:
            values[field.exported_as] = items(fields, key) if field.split else fields.get(key)
    return values


def _read(text: str, opening: re.Match[str]) -> Footer:
    ending = _ENDING().search(text, opening.end())
    assert ending
    closes = ending[0] == "-->"
    body = text[opening.end() : ending.start()]
    if not closes:
        body = body.partition("\n")[0]
    fields, faults = _read_fields(body)
    if not opening[0].startswith("<!--"):
        faults = ["opens with a typographic dash instead of <!--"]
    elif not closes:
        faults = ["has no closing -->"]
    return Footer(opening.start(), ending.end() if closes else opening.end() + len(body), fields, faults)


def _read_fields(body: str) -> tuple[dict[str, str], list[str]]:
    fields: dict[str, str] = {}
    repeats = []
    for part in body.split("|"):
        match = _KEY().match(part)
        if not match:
            continue
        key = match[1].lower()
        if key not in fields:
            # A footer that wraps inside a quote has ">" among its words.
            words = [word for word in part[match.end() :].split() if word != ">"]
            fields[key] = row(key).normalise(" ".join(words))
        elif key in REQUIRED:
            repeats.append(f"gives {key} twice")
    return fields, repeats + _faults(fields)


def _faults(fields: Mapping[str, str]) -> list[str]:
    faults = []
    if missing := [key for key in REQUIRED if key not in fields]:
        faults.append(f"lacks {', '.join(missing)}")
    for key, field in FIELDS.items():
        if field.check and key in fields and not field.check.accepts(fields[key]):
            faults.append(f'has {key} "{shorten(fields[key], 200)}", which is not {field.check.expected}')
    return faults
