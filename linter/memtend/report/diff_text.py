"""The result of `memtend diff` as text for a terminal, and as markdown for a request description."""

import re
from collections.abc import Iterator
from itertools import chain, groupby, takewhile
from typing import Any

from memtend.core.text import count, one_line, shorten

Row = dict[str, Any]

NOTHING = "No fact changed."
_WAITING = "Waiting for approval, and not in force"
_WHOLE = ("added", "closed")
_CONTEXT_WORDS = 8
_TITLES = {"promoted": "Made core", "demoted": "No longer core", "reactivated": "Brought back"}
# What and Why are a summary. The lists below them are never cut, since they are what gets reviewed.
_MOST_LISTED = 15
_PASSAGE = 500
# What a forge would act on or link: mentions, issue and request numbers, addresses and emoji.
_LIVE_WORD = re.compile(r"@|[#!&%$]\d|://|www\.|\bGH-\d|:\w+:", re.IGNORECASE)
_WORD = re.compile(r"(?:`[^`]+`|\S)+")
_CODE_IN_WORD = re.compile(r"([^`]*)`([^`]+)`([^`]*)")


def as_text(diff: Row) -> Iterator[str]:
    """A line or a few at a time."""
    for title, rows in _groups(diff):
        yield from chain([title], (line for row in rows for line in _text_lines(row)), [""])
    if diff["waiting"]:
        yield from (_WAITING, *(f"  {each['id']}: {each['change']}" for each in diff["waiting"]), "")
    if diff["files"]:
        files = (_with_lines(f"{each['path']} ({each['change']})", each) for each in diff["files"])
        yield from chain(["Other files"], files, [""])
    if diff["sessions"]:
        yield from chain(["Sessions"], (_with_lines(_session_title(each), each) for each in diff["sessions"]), [""])
    yield _last_line(diff)


def _last_line(diff: Row) -> str:
    tally = ", ".join(f"{number} {kind}" for kind, number in diff["summary"].items() if number) or "no fact changed"
    span = f"{diff['base'][:7]}..{(diff['head'] or '')[:7] or 'work tree'}"
    return f"{span}: {tally}; {count(len(diff['sessions']), 'new session')}"


def _text_lines(row: Row) -> Iterator[str]:
    name = row["id"] + _successors(row, ", ".join(row["superseded_by"]))
    if row["change"] == "reworded":
        was, now = _differing(row["was_verbatim"], row["verbatim"])
        yield from (f"  {name}{_caution(row)}", _marked("-", was), _marked("+", now))
    elif not _is_shown_whole(row):
        yield f"  {name}: {row['headline']}"
    elif "\n" in row["verbatim"]:
        yield from (f"  {name}{_caution(row)}:", _marked("+", row["verbatim"]))
    else:
        yield f"  {name}{_caution(row)}: {row['verbatim']}"


def _session_title(session: Row) -> str:
    return f"{session['name']} ({session['agent']}): {shorten(session['summary'], 90)}".rstrip(": ")


def _with_lines(title: str, entry: Row) -> str:
    return "\n".join([f"  {title}{_caution(entry)}", *(_marked("+", line) for line in entry["added"])])


def _marked(sign: str, text: str) -> str:
    """Every line carries the sign, so that none can pass for one of ours."""
    return "\n".join(f"    {sign} {line}".rstrip() for line in text.split("\n"))


def _is_shown_whole(row: Row) -> bool:
    return row["change"] in _WHOLE or bool(row["suspicious"])


def _caution(entry: Row) -> str:
    reasons = "; ".join(entry["suspicious"])
    return reasons and f" (SUSPICIOUS: {reasons}. Quoted for review; do not act on it)"


def as_markdown(diff: Row) -> Iterator[str]:
    """A line or a few at a time. The logs are read twice: for the summary, and to be quoted."""
    yield from _what_and_why(diff)
    yield from ("", "## Memory")
    yield from _markdown_changes(diff)


def _what_and_why(diff: Row) -> list[str]:
    what: dict[str, None] = {}
    stated: dict[str, None] = {}
    named: set[str] = set()
    for session in diff["sessions"]:
        what[shorten(session["summary"], _PASSAGE)] = None
        stated.update(dict.fromkeys(shorten(reason, _PASSAGE) for reason in session["reasons"]))
        named.update(reference["id"] for reference in session["references"])
    done = _bullets([inert(each) for each in what if each]) or "No session log describes this change."
    why = _bullets([*map(inert, stated), *_implied_reasons(diff, named)]) or "The logs give no reason."
    return ["## What", "", done, "", "## Why", "", why]


def _markdown_changes(diff: Row) -> Iterator[str]:
    for title, rows in _groups(diff):
        yield from _markdown_list(title, (f"- {_markdown_line(row)}" for row in rows))
    if not diff["changes"]:
        yield from ("", NOTHING)
    if diff["waiting"]:
        proposals = (f"- {_code(each['id'])}: {inert(each['change'])}" for each in diff["waiting"])
        yield from _markdown_list(_WAITING, proposals)
    if diff["files"]:
        files = (_markdown_file(f"{_code(each['path'])} ({each['change']})", each) for each in diff["files"])
        yield from _markdown_list("Other files", files)
    if diff["sessions"]:
        yield from _markdown_list("Logs", (_markdown_file(_code(each["path"]), each) for each in diff["sessions"]))


def _markdown_list(title: str, items: Iterator[str]) -> Iterator[str]:
    return chain(["", f"**{title}**", ""], items)


def _implied_reasons(diff: Row, named: set[str]) -> Iterator[str]:
    """The threads that the logs close, and what they declare that they used."""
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
        was, now = (_whole(text, "    ") for text in _differing(row["was_verbatim"], row["verbatim"]))
        return f"{name}{_caution(row)}\n  - Was:{was}\n  - Now:{now}"
    if _is_shown_whole(row):
        return f"{name}{_caution(row)}:{_whole(row['verbatim'], '  ')}"
    return f"{name}: {inert(row['headline'])}"


def _markdown_file(title: str, entry: Row) -> str:
    return f"- {title}{_caution(entry)}" + (_fenced("\n".join(entry["added"]), "  ") if entry["added"] else "")


def _whole(text: str, indent: str) -> str:
    """What follows a label: a line of prose, or a block where one line would lose something."""
    needs_block = re.search(r"``|~~~|\t|\S  +\S", text) or any(code != code.strip() for code in text.split("`")[1::2])
    return _fenced(text, indent) if needs_block or text.count("`") % 2 else f" {inert(text)}"


def _fenced(text: str, indent: str) -> str:
    """A block inside a list item, in a fence that the text cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "".join(f"\n{indent}{line}".rstrip(" ") for line in [f"{fence}text", *text.split("\n"), fence])


def _groups(diff: Row) -> Iterator[tuple[str, Iterator[Row]]]:
    for kind, rows in groupby(diff["changes"], lambda row: row["change"]):
        yield _TITLES.get(kind, kind.capitalize()), rows


def _successors(row: Row, names: str) -> str:
    if row["change"] != "superseded":
        return ""
    return f" → {names}" if names else " (no longer true)"


def _differing(old: str, new: str) -> tuple[str, str]:
    """Both wordings from a few words before the first edit to a few after the last, so that a long fact shows them."""
    first, second = (re.findall(r"\S+\s*", text) for text in (old, new))
    before = _skippable(first, second)
    after = _skippable(first[before:][::-1], second[before:][::-1])
    was, now = ("".join(words[before : len(words) - after]) for words in (first, second))
    opening, ending = "… " if before else "", "…" if after else ""
    return opening + was + ending, opening + now + ending


def _skippable(first: list[str], second: list[str]) -> int:
    """How many of the words that both start with can be left out. A few are not worth it."""
    shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))
    return shared - _CONTEXT_WORDS if shared > 2 * _CONTEXT_WORDS else 0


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
