"""Where a rule file applies, and turning one that is for certain files into facts with that scope."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from memtend.core import markdown
from memtend.core.errors import MemtendError
from memtend.core.text import one_line
from memtend.importer import blocks, decisions, sources
from memtend.importer.blocks import Header, header_value
from memtend.importer.items import FACT, HISTORY, LONGEST_FACT, RULE, Document, Item, Record, anchor
from memtend.write import reach

# Cursor and Windsurf; Copilot; Claude Code and Cline; Kiro.
_GLOB_KEYS = ("globs", "glob", "applyto", "paths", "filematchpattern")
# Windsurf; Kiro; Cursor.
_MODE_KEYS = ("trigger", "inclusion", "alwaysapply")
_ALWAYS = ("always_on", "always", "true")
_AGENT_DECIDES = ("model_decision", "auto")
_EVERY_FILE = {"*", "**", "**/*"}
# A hook gives this much of a fact when its file is touched.
_SERVED_WHOLE = 900
# Titles, in lower-case words, of the parts of a rule file that only describe or illustrate.
_NO_RULES = (
    r"(?:\w+ ){0,2}(?:overview|introduction|purpose|examples?|references?|resources|structure)(?: of .*)?"
    r"|related.*|see also"
)
_NAMES_RULES = (
    r"\b(?:rules|conventions|guidelines|standards|code style|practices|constraints|avoid|never|do not|don.?ts?)\b"
)


class Scope(NamedTuple):
    """`sentence` is "" for rules that always apply. `globs` are empty unless files alone decide."""

    sentence: str
    globs: tuple[str, ...] = ()
    is_by_folder: bool = False


def of(document: Document, header: Header) -> Scope:
    mode = next((header_value(header, key).lower() for key in _MODE_KEYS if header.get(key)), "")
    listed = _globs(header)
    globs = [] if mode in _ALWAYS or _EVERY_FILE.intersection(listed) else list(dict.fromkeys(listed))
    when = _when(document, mode, header_value(header, "description"), bool(listed))
    # The ledger's fingerprints hold this wording.
    words = " ".join(part for part in (_where(document.folder, globs), document.scope, when) if part)
    sentence = f"Applies {words.rstrip('.')}." if words else ""
    return Scope(sentence, () if when or document.scope else _from_root(document.folder, globs), not globs)


def applied(scope: Scope, items: Sequence[Item]) -> Iterator[Item]:
    """Rules for certain files become facts, a section at a time. Those that wait to be asked for become history."""
    # Nothing declares a subfolder's AGENTS.md to be rules, and a long one is mostly a manual of the code.
    is_manual = scope.is_by_folder and sum(len(item.text) for item in items) > LONGEST_FACT
    rules = []
    for item in items:
        if item.kind != RULE:
            yield _within(scope, item)
        elif scope.globs and _is_under_rules(item.headings, is_manual):
            rules.append(item._replace(kind=HISTORY, scope=scope.sentence))
        else:
            yield item._replace(kind=HISTORY, scope=scope.sentence)
    yield from _facts(scope, rules)


def _facts(scope: Scope, rules: Sequence[Item]) -> Iterator[Item]:
    """An introduction that is cut off from the sections below it stays history."""
    parents = {rule.headings[:depth] for rule in rules for depth in range(len(rule.headings))}
    numbers: Counter[tuple[str, ...]] = Counter()
    for parts in _pieces(rules):
        headings = parts[-1].headings
        numbers[headings] += 1
        is_introduction = headings in parents and not any(part.marker for part in parts)
        yield from parts if is_introduction else _as_fact(scope, parts, numbers[headings])


def _is_under_rules(headings: Sequence[str], is_manual: bool) -> bool:
    # The file's title says nothing of a section.
    titles = [markdown.plain_title(heading[:200]) for heading in headings[1:] or headings]
    if any(re.fullmatch(_NO_RULES, title) for title in titles):
        return False
    return not is_manual or any(re.search(_NAMES_RULES, title) for title in titles)


def _within(scope: Scope, item: Item) -> Item:
    parts = tuple(part._replace(scope=scope.sentence) for part in item.parts)
    return item._replace(scope=scope.sentence, globs=scope.globs if item.kind == FACT else (), parts=parts)


def _pieces(rules: Sequence[Item]) -> Iterator[list[Item]]:
    """Sections, and long ones in pieces. An introduction stays with what it introduces, and steps stay together."""
    piece: list[Item] = []
    for rule in rules:
        if piece and not _belongs(rule, piece):
            yield piece
            piece = []
        piece.append(rule)
    if piece:
        yield piece


def _belongs(rule: Item, piece: Sequence[Item]) -> bool:
    last = piece[-1]
    fits = sum(len(each.text) for each in (*piece, rule)) <= _SERVED_WHOLE
    if rule.headings != last.headings:
        is_below = rule.headings[: len(last.headings)] == last.headings
        return fits and is_below and not any(each.marker for each in piece)
    is_same_list = rule.lead and rule.lead == last.lead
    return bool(fits or is_same_list or (blocks.is_numbered(last.marker) and blocks.is_numbered(rule.marker)))


def _as_fact(scope: Scope, parts: Sequence[Item], number: int) -> Sequence[Item]:
    """Under its headings, since "Use mocks" means another thing under "Avoid". What is mostly code is a sample."""
    texts, above = [], 0
    for headings, group in groupby(parts, lambda part: part.headings):
        section = list(group)
        is_file_name = headings and re.fullmatch(r"\S+\.mdc?", headings[0])
        title = ": ".join(headings[max(above, bool(is_file_name)) :]).replace("**", "")
        is_one = len(section) == 1 and not section[0].lead
        texts.append(decisions.titled(title, section[0].text if is_one else blocks.as_text(section)))
        above = len(headings)
    text = "\n\n".join(texts)
    if (
        not _is_prose("\n".join(part.text for part in parts))
        or len(text) > LONGEST_FACT
        or not decisions.is_finished(text)
    ):
        return parts
    name = anchor(" ".join(parts[-1].headings[1:] or parts[-1].headings)) or "rules"
    record = Record(anchor=f"{name}-{number}" if number > 1 else name)
    fact = Item(FACT, text, parts[0].line, parts[-1].last_line, section="convention", record=record, parts=tuple(parts))
    return [_within(scope, fact)]


def _is_prose(text: str) -> bool:
    code = sum(end - start for start, end in markdown.fences(text))
    return blocks.word_count(text) > 1 and code * 2 <= len(text)


def _where(folder: str, globs: Sequence[str]) -> str:
    if not globs:
        return f"to {_code(folder + '**')}" if folder else ""
    listed = ", ".join(map(_code, globs))
    return f"to {listed} under {_code(folder)}" if folder else f"to {listed}"


def _when(document: Document, mode: str, description: str, has_globs: bool) -> str:
    if mode in _ALWAYS:
        return ""
    # With no globs, Cursor and Copilot leave a rule to the agent if it has a description.
    is_optional = not has_globs and (mode == "false" or document.name.endswith(".instructions.md"))
    is_cursors = document.name.endswith(".mdc") or sources.stem(document.name) == "RULE"
    if mode == "manual" or (is_optional and not description):
        return "only on request"
    if mode in _AGENT_DECIDES or is_optional or (is_cursors and description and not has_globs):
        return f"when relevant: {description}" if description else "when relevant"
    return ""


def _globs(header: Header) -> list[str]:
    globs = []
    for key in _GLOB_KEYS:
        for value in header.get(key, ()):
            listed = value.partition(" #")[0].strip()
            if listed.startswith("[") and listed.endswith("]"):
                listed = listed[1:-1]
            # Commas part them, except within braces.
            globs += [glob.strip(" \"'") for glob in re.findall(r"(?:\{[^{}]*\}|[^,])+", listed)]
    return [glob for glob in globs if glob]


def _from_root(folder: str, globs: Sequence[str]) -> tuple[str, ...]:
    """None, if `add --scope` would refuse one: an exception, say, which left out would widen the rule."""
    if folder:
        globs = [folder + (glob.lstrip("/") if "/" in glob else f"**/{glob}") for glob in globs] or [f"{folder}**"]
    try:
        reach.fields({reach.SCOPE: globs})
    except MemtendError:
        return ()
    return () if any("/!" in glob for glob in globs) else tuple(globs)


def _code(text: str) -> str:
    return f"`{one_line(text.replace('`', ''))}`"
