"""The comment that makes a bullet a fact: `<!-- id: x | created: ... -->`."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from memtend.core import markdown
from memtend.core.text import pattern, shorten

TIERS = ("core", "active", "working", "archive-candidate", "archived", "superseded")
REQUIRED = ("id", "created", "last_used", "uses", "tier")
SHAPE = "<!-- id: ID | created: YYYY-MM-DD | last_used: YYYY-MM-DD | uses: N | tier: TIER -->"

# An editor's automatic dashes are matched too, so that they are reported rather than read as prose.
_OPENING = pattern(r"<![-–—]{1,3}\s*(?=(?:id|created|last_used|uses|tier)[ \t]*:)", re.IGNORECASE)
# A wrapped footer goes on until it closes, or until a line that cannot be part of it.
_ENDING = pattern(r"-->|<!|\n[ \t>]*(?:\n|[-*+] |\d{1,9}[.)] |#)|\Z")
_FIELD = pattern(r"[\s>]*([\w-]+)[ \t]*:[\s>]*")
_ID = pattern(r"\w(?:[\w.-]{0,198}\w)?")
_DATE = pattern(r"\d{4}-\d\d-\d\d", re.ASCII)


class Footer(NamedTuple):
    start: int
    end: int
    fields: dict[str, str]
    faults: list[str]


def find(text: str) -> Iterator[Footer]:
    """Everything shaped like a footer, wherever it stands."""
    for opening in _OPENING().finditer(text):
        if markdown.is_escaped(text, opening.start()):
            continue
        ending = _ENDING().search(text, opening.end())
        assert ending
        closed = ending[0] == "-->"
        stop = ending.start()
        if not closed and (line_end := text.find("\n", opening.end(), stop)) >= 0:
            stop = line_end
        fields, faults = _read_fields(text[opening.end() : stop])
        if "id" not in fields and len(fields.keys() & set(REQUIRED)) < 3:
            continue  # an ordinary comment, such as "uses: actions/checkout"
        if not opening[0].startswith("<!--"):
            faults = ["opens with a typographic dash instead of <!--"]
        elif not closed:
            faults = ["has no closing -->"]
        yield Footer(opening.start(), ending.end() if closed else stop, fields, faults)


def render(fields: Mapping[str, str]) -> str:
    return f"<!-- {' | '.join(f'{key}: {value}' for key, value in fields.items())} -->"


def updated(footer: str, changes: Mapping[str, str | None]) -> str:
    """A well-formed footer with these fields set, or removed for None. The rest keeps its spelling and order."""
    pending = dict(changes)
    parts = []
    for part in footer[4:-3].split("|"):
        field = _FIELD().match(part)
        if field and field[1].lower() in pending:
            value = pending.pop(field[1].lower())
            if value is None:
                continue
            part = part[: field.end()] + value + part[max(field.end(), len(part.rstrip())) :]
        parts.append(part)
    parts += [f" {key}: {value} " for key, value in pending.items() if value is not None]
    return f"<!--{'|'.join(parts)}-->"


def linked_ids(value: str) -> list[str]:
    """The ids in a `supersedes` or `superseded-by` value. A remark in parentheses is not one."""
    words = re.findall(r"[^\s,;`\[\]]+", re.sub(r"\([^()]*\)", " ", value))
    return [word for word in words if is_id(word) and word.lower() not in ("none", "and")]


def is_id(word: str) -> bool:
    return _ID().fullmatch(word) is not None and ".." not in word


def looks_like_date(word: str) -> bool:
    """By its shape alone, which spares hooks the import of datetime."""
    return _DATE().fullmatch(word) is not None


def is_date(word: str) -> bool:
    from datetime import date

    try:
        return looks_like_date(word) and bool(date.fromisoformat(word))
    except ValueError:
        return False


def _read_fields(body: str) -> tuple[dict[str, str], list[str]]:
    fields: dict[str, str] = {}
    faults = []
    for part in body.split("|"):
        if field := _FIELD().match(part):
            key = field[1].lower()
            if key in fields and key in REQUIRED:
                faults.append(f"gives {key} twice")
            fields.setdefault(key, " ".join(word for word in part[field.end() :].split() if word != ">"))
    if "tier" in fields:
        fields["tier"] = fields["tier"].lower()
    if missing := [key for key in REQUIRED if key not in fields]:
        faults.append(f"lacks {', '.join(missing)}")
    for key, valid, expected in _CHECKS:
        if key in fields and not valid(fields[key]):
            faults.append(f'has {key} "{shorten(fields[key], 200)}", which is not {expected}')
    return fields, faults


_CHECKS = (
    ("id", is_id, "made of letters, digits, dots and hyphens"),
    ("created", is_date, "a date written YYYY-MM-DD"),
    ("last_used", is_date, "a date written YYYY-MM-DD"),
    ("uses", lambda value: value.isascii() and value.isdigit() and len(value) < 10, "a whole number"),
    ("tier", TIERS.__contains__, f"one of {', '.join(TIERS)}"),
)
