"""The result of `memtend diff` as text for a terminal, and as markdown for a request description."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from memtend.text import count, one_line, shorten

Row = dict[str, Any]

NOTHING = "No fact changed."
_TITLES = {"promoted": "Made core", "demoted": "No longer core", "reactivated": "Brought back"}
# Forges cap a description, the strictest at a few thousand characters, and reviewers stop reading sooner.
_MOST_LISTED = 15
_PASSAGE = 500
# What a forge would act on or link: mentions, issue and request numbers, addresses and emoji.
_LIVE_WORD = re.compile(r"@|[#!&%$]\d|://|www\.|\bGH-\d|:\w+:", re.IGNORECASE)
_WORD = re.compile(r"(?:`[^`]+`|\S)+")
_CODE_IN_WORD = re.compile(r"([^`]*)`([^`]+)`([^`]*)")


def as_text(diff: Row) -> str:
    parts = []
    for title, rows in _groups(diff):
        parts.append("\n".join([title, *(line for row in rows for line in _text_lines(row))]))
    if diff["files"]:
        parts.append("\n".join(["Other files", *(f"  {each['path']} ({each['change']})" for each in diff["files"])]))
    if diff["sessions"]:
        lines = (f"  {each['name']} ({each['agent']}): {shorten(each['summary'], 90)}" for each in diff["sessions"])
        parts.append("\n".join(["Sessions", *(line.rstrip(": ") for line in lines)]))
    tally = ", ".join(f"{number} {kind}" for kind, number in diff["summary"].items() if number) or "no fact changed"
    span = f"{diff['base'][:7]}..{(diff['head'] or '')[:7] or 'work tree'}"
    return "\n\n".join([*parts, f"{span}: {tally}; {count(len(diff['sessions']), 'new session')}"])


def _text_lines(row: Row) -> Iterator[str]:
    if row["change"] == "reworded":
        was, now = _differing(row["was"], row["text"])
        yield from (f"  {row['id']}", f"    - {was}", f"    + {now}")
    else:
        yield f"  {row['id']}{_successors(row, ', '.join(row['superseded_by']))}: {row['headline']}"


def as_markdown(diff: Row) -> str:
    what = [shorten(each["summary"], _PASSAGE) for each in diff["sessions"] if each["summary"]]
    parts = ["## What", _bullets(list(map(inert, dict.fromkeys(what)))) or "No session log describes this change."]
    parts += ["## Why", _bullets(list(_reasons(diff))) or "The logs give no reason."]
    parts.append("## Memory")
    for title, rows in _groups(diff):
        parts += [f"**{title}**", _bullets([_markdown_line(row) for row in rows])]
    if not diff["changes"]:
        parts.append(NOTHING)
    if diff["files"]:
        parts += ["**Other files**", _bullets([f"{_code(each['path'])} ({each['change']})" for each in diff["files"]])]
    return "\n\n".join(parts)


def _reasons(diff: Row) -> Iterator[str]:
    """The reasons that the logs state; then the threads that they close, and what they declare that they used."""
    stated = (reason for session in diff["sessions"] for reason in session["reasons"])
    yield from (inert(shorten(reason, _PASSAGE)) for reason in dict.fromkeys(stated))
    named = {reference["id"] for session in diff["sessions"] for reference in session["references"]}
    for row in diff["changes"]:
        if row["change"] == "closed" and row["id"] in named:
            serves = "".join(f", which serves {_code(goal)}" for goal in row["serves"][:1])
            yield f"Closes {_code(row['id'])}{serves}: {inert(row['headline'])}"
    for kind, verb in (("vision", "Serves"), ("thread", "Relates to"), ("fact", "Relies on")):
        used = (row for row in diff["used"] if row["kind"] == kind)
        yield from (f"{verb} {_code(row['id'])}: {inert(row['headline'])}" for row in used)


def _markdown_line(row: Row) -> str:
    name = _code(row["id"]) + _successors(row, ", ".join(map(_code, row["superseded_by"])))
    if row["change"] == "reworded":
        was, now = map(inert, _differing(row["was"], row["text"]))
        return f"{name}\n  - Was: {was}\n  - Now: {now}"
    return f"{name}: {inert(row['headline'])}"


def _groups(diff: Row) -> Iterator[tuple[str, list[Row]]]:
    for kind, rows in groupby(diff["changes"], lambda row: row["change"]):
        yield _TITLES.get(kind, kind.capitalize()), list(rows)


def _successors(row: Row, names: str) -> str:
    if row["change"] != "superseded":
        return ""
    return f" → {names}" if names else " (no longer true)"


def _differing(old: str, new: str) -> tuple[str, str]:
    """Both wordings, from a few words before they part, so that a long fact shows its edit."""
    first, second = old.split(), new.split()
    shared = next((at for at, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1]), None)
    start = (min(len(first), len(second)) if shared is None else shared) - 8
    was, now = (" ".join(["…", *words[start:]] if start > 8 else words) for words in (first, second))
    return shorten(was, 240), shorten(now, 240)


def _bullets(items: list[str]) -> str:
    more = [f"and {len(items) - _MOST_LISTED} more"] if len(items) > _MOST_LISTED else []
    return "\n".join(f"- {item}" for item in [*items[:_MOST_LISTED], *more])


def inert(text: str) -> str:
    """One line of markdown that shows these words and does nothing: no markup, link, mention or closed issue."""
    line = _WORD.sub(lambda word: _inert_word(word[0]), one_line(text))
    return re.sub(r"\A(\d*)([-+=/]|(?<=\d)[.)](?= |$))", r"\1\\\2", line)


def _inert_word(word: str) -> str:
    parts = _CODE_IN_WORD.fullmatch(word)
    before, code, after = parts.groups() if parts else (word, "", "")
    if (not parts and "`" in word) or _LIVE_WORD.search(f"{before} {after}"):
        return _code(word)
    return _escaped(before) + (code and _code(code)) + _escaped(after)


def _escaped(text: str) -> str:
    return re.sub(r"[\\*_\[\]<>#|~$]|&(?=.)", r"\\\g<0>", text)


def _code(text: str) -> str:
    bare = one_line(text.replace("`", ""))
    return f"`{bare}`" if bare else ""
