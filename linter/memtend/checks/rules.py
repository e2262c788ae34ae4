"""Rules that bind: which are in force, and whether a command, an edited path or an added line breaks one.

This runs before every tool call, so it imports nothing that reads a memory. Lint and every write load it too, and
read no command line, so the shell parser is imported where it is used.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from memtend.core import globs, layout
from memtend.core.text import one_line, pattern, printable, shorten

if TYPE_CHECKING:
    from memtend.core.facts import Fact
    from memtend.core.memory import Memory

COMMAND, TEXT, EDIT = "command", "text", "edit"
_COMMENT = pattern(r"#|(?<!:)//|/\*|<!--|\(\*|(?:^|\s)(?:--|;+|%+|'|REM)\s")
_MOST_RULES_TOLD = 5


class Rule(NamedTuple):
    """Plain JSON as a list. `scope` narrows `texts`. `source` names the memory that it is inherited from, if any."""

    id: str
    text: str
    commands: Sequence[str] = ()
    texts: Sequence[str] = ()
    edits: Sequence[str] = ()
    scope: Sequence[str] = ()
    source: str = ""


class Breach(NamedTuple):
    """`forbidden` is the rule's own words, text or glob. `where` is the path, or for a command what would run."""

    rule: Rule
    kind: str
    forbidden: str
    where: str
    line: int = 1

    @property
    def deed(self) -> str:
        """What the rule forbids, to follow the word "forbids"."""
        if self.kind == COMMAND:
            return f"the command `{self.forbidden}`"
        if self.kind == TEXT:
            return f"adding `{self.forbidden}` to {self.where}"
        return f"changing {self.where}" + ("" if self.where == self.forbidden else f" (`{self.forbidden}`)")


class Hit(NamedTuple):
    """A line with forbidden text. `likenesses` identify it, from the line in its place down to the line alone."""

    breach: Breach
    likenesses: tuple[tuple[str | None, ...], ...]


def rule_of(fact: "Fact", source: str = "") -> Rule:
    from memtend.core import footer  # whoever has a fact has loaded this already

    commands, texts, edits = (footer.items(fact.fields, key) for key in footer.FORBIDDING)
    return Rule(fact.id, fact.text, commands, texts, edits, fact.scope, source)


def rules_of(memory: "Memory", source: str = "") -> list[Rule]:
    """Those in force: live, and not superseded."""
    return [rule_of(fact, source) for fact in memory.current if fact.is_rule]


def fault(kind: str, value: str) -> str:
    """Why this cannot be forbidden, or ""."""
    from memtend.checks import command_match

    if not value.strip():
        return "is empty"
    if "\n" in value or "\r" in value:
        return "has more than one line"
    if kind == COMMAND and not command_match.patterns(value):
        return "names no command"
    if kind == EDIT and (value.startswith(("~/", "!")) or ".." in value.split("/")):
        return "is not a glob of paths inside the project"
    return ""


def check_command(
    rules: Sequence[Rule], line: str, folder: str = "", root: str = "", binds_in: Callable[[str], bool] = lambda _: True
) -> list[Breach]:
    """What a command line runs, and what it plainly writes. It runs in `folder`, under the absolute `root`.

    `binds_in` says whether the rules hold in a folder that a command runs in, or for a file that it writes.
    """
    from memtend.checks import command_match
    from memtend.core import shell_files
    from memtend.core.shell_runs import runs

    everywhere = list(command_match.calls_of(runs(line, folder)))
    calls = [call for call in everywhere if binds_in(call.run.command.folder)]
    known = command_match.vocabulary(calls)
    found = []
    for rule in rules:
        for forbidden in rule.commands:
            if call := command_match.first_match(forbidden, calls, known):
                found.append(Breach(rule, COMMAND, forbidden, call.shown))
    for use in dict.fromkeys(use for call in everywhere for use in shell_files.uses(call.run, root)):
        if use.kind == "read" or not binds_in(use.path):
            continue
        found += check_edit(rules, use.path, use.text)
        if use.kind == "remove":
            found += _check_removed_folder(rules, use.path)
    return found


def check_edit(rules: Sequence[Rule], path: str, new: str = "", old: str = "") -> list[Breach]:
    """A change of `old` to `new` in a file, whose path is relative to the root. Either may be a part of the file."""
    found = check_path(rules, path)
    for rule in rules:
        if any(text in new for text in rule.texts) and reads(rule, path):
            found += added(hits(rule, path, new), hits(rule, path, old))
    return found


def check_path(rules: Sequence[Rule], path: str) -> list[Breach]:
    found = []
    for rule in rules:
        if glob := next((glob for glob in rule.edits if _guards(glob, path)), ""):
            found.append(Breach(rule, EDIT, glob, path))
    return found


def reads(rule: Rule, path: str) -> bool:
    """Whether the rule's texts are forbidden in this file. The memory must be free to speak of them."""
    return not _in_any_memory(path) and (not rule.scope or any(globs.matches(glob, path) for glob in rule.scope))


def hits(rule: Rule, path: str, content: str) -> list[Hit]:
    """The lines that hold one of the rule's texts and are not waived."""
    present = [text for text in rule.texts if text in content]
    lines = ["", *content.removeprefix("\ufeff").split("\n"), ""] if present else []
    found = []
    for number, line in enumerate(lines):
        text = next((text for text in present if _holds(line, text)), "")
        if text and not _is_waived(line, rule):
            above, own, below = (each.strip() for each in lines[number - 1 : number + 2])
            likenesses = ((own, path, above, below), (own, path, above), (own, path, None, below), (own, path), (own,))
            found.append(Hit(Breach(rule, TEXT, text, path, number), likenesses))
    return found


def added(new: list[Hit], old: list[Hit]) -> list[Breach]:
    """Each old line excuses one new line like it, the likest first. So a line that moved or was indented is not new."""
    for closeness in range(len(new[0].likenesses) if new else 0):
        new, old = _unpaired(new, old, closeness), _unpaired(old, new, closeness)
    return [hit.breach for hit in new]


def _unpaired(ours: list[Hit], theirs: list[Hit], closeness: int) -> list[Hit]:
    left = Counter(hit.likenesses[closeness] for hit in theirs)
    unpaired = []
    for hit in ours:
        left[hit.likenesses[closeness]] -= 1
        if left[hit.likenesses[closeness]] < 0:
            unpaired.append(hit)
    return unpaired


def denial(breaches: Sequence[Breach]) -> str:
    """What an agent is told. It names no way round the rule."""
    firsts: dict[tuple[str, str], Breach] = {}
    for breach in breaches:
        firsts.setdefault((breach.rule.source, breach.rule.id), breach)
    lines = []
    for breach in list(firsts.values())[:_MOST_RULES_TOLD]:
        rule = breach.rule
        owner = rule.source or "this project's memory"
        deed, reason = shorten(one_line(breach.deed), 300), shorten(one_line(rule.text), 600)
        lines.append(f"The rule {rule.id} in {owner} forbids {deed}: {reason}")
    advice = "Nothing was run or changed. Take a way that keeps the rule; if there is none, ask the user."
    return printable("\n".join([*lines, advice]))


def _guards(glob: str, path: str) -> bool:
    """A wide glob such as `*.md` must not stop the memory from being kept, so only one that names it reaches it."""
    if _spares_memory(glob, path):
        return False
    is_simple = "?" not in glob and "[" not in glob and "{" not in glob
    # Compiling a pattern for each of many globs would take longer than all the rest.
    if is_simple and not all(piece in path or piece == "." for piece in glob.replace("*", "/").split("/")):
        return False
    return globs.matches(glob, path)


def _in_any_memory(path: str) -> bool:
    """In this memory, or plainly in one further down, as in a package. Code may have a folder called memory too."""
    end = layout.from_memory_on(path)
    return layout.in_memory(path) or layout.holds_memory(end) or end in layout.PROTOCOL_DOCUMENTS


def _spares_memory(glob: str, path: str) -> bool:
    if layout.in_memory(path):
        return not layout.in_memory(glob.lstrip("./"))
    # A memory further down is reached by a glob that starts with a folder above it, such as `vendor/**`.
    return _in_any_memory(path) and not path.startswith(f"{glob.lstrip('./').partition('/')[0]}/")


def _check_removed_folder(rules: Sequence[Rule], path: str) -> Iterator[Breach]:
    for rule in rules:
        for glob in rule.edits:
            if glob.removeprefix("./").lstrip("/").startswith(f"{path}/"):
                yield Breach(rule, EDIT, glob, path)


def _holds(line: str, text: str) -> bool:
    """A text that starts or ends with a letter or digit is not found inside a longer name: `eval(` in `retrieval(`."""
    if text not in line:
        return False
    before = r"(?<!\w)" if text[0].isalnum() else ""
    after = r"(?!\w)" if text[-1].isalnum() else ""
    return re.search(before + re.escape(text) + after, line) is not None


def _is_waived(line: str, rule: Rule) -> bool:
    comment = _COMMENT().search(line) if rule.id in line else None
    if not comment:
        return False
    mentions = re.findall(rf"(?<![\w-]){re.escape(rule.id)}(?![\w-])", line[comment.end() :])
    # Where the id is itself the forbidden word, a comment that holds only that word is the breach.
    return len(mentions) > (rule.id in rule.texts and not _holds(line[: comment.start()], rule.id))
