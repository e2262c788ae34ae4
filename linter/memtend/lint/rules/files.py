"""Files that cannot be read as what they should be."""

import re
from collections.abc import Iterator

from memtend.core import footer, layout, markdown
from memtend.core.memory import Memory
from memtend.core.text import Source
from memtend.lint.rule import ERROR, WARNING, Finding, Subject, about, rule

_CONFLICT_MARKER = r"(?m)^([<>|])\1{6,}(?: |$)"
# - **version:** 1.2.3
_VERSION_LINE = r"(?im)^[-*+ \t]*+[*_]*+version[*_]*+:[*_`v \t]*+\d+\.\d+\.\d+"
# By words in the fault's message.
_FOOTER_CURES = {
    "inside a code fence": "close the fence above it",
    "inside another comment": "remove that comment's marks; to retire the fact: memtend supersede ID",
}
_GIVE_IT_A_BULLET = 'put it directly below a "- " bullet of its own, with no blank line between'


@rule("encoding", ERROR, "A file is not UTF-8 text", "save it as UTF-8 (not UTF-16 or a code page)")
def encoding(subject: Subject) -> Iterator[Finding]:
    for fault in subject.memory.faults:
        if fault.is_encoding:
            yield Finding(fault.path, fault.line, f"file {fault.message}")
    for path, data in subject.configs.items():
        # Code pages keep ASCII, so their credentials are still found. UTF-16 would pass unseen.
        if b"\0" in data:
            yield Finding(path, 1, "file is not UTF-8 text, so it could not be scanned for credentials")


@rule("unreadable-file", ERROR, "A file is missing, a link, or too large", "restore it from git")
def unreadable_file(subject: Subject) -> Iterator[Finding]:
    memory = subject.memory
    for fault in memory.faults:
        if not fault.is_encoding:
            yield Finding(fault.path, fault.line, f"file {fault.message}", help=fault.help)
    if subject.memory_paths and not memory.has(layout.CONTINUITY):
        yield Finding(layout.CONTINUITY, 1, "file is missing")


@rule("conflict-marker", ERROR, "A merge was left unfinished", "keep what both sides added and delete the markers")
def conflict_marker(subject: Subject) -> Iterator[Finding]:
    for path in subject.memory_paths:
        if path.endswith(".md") and not path.startswith((layout.SESSIONS, layout.IMPORTED)):
            for line in conflict_lines(subject.memory, path):
                yield Finding(path, line, "merge conflict marker")


def conflict_lines(memory: Memory, path: str) -> list[int]:
    return memory.derive("conflicts", path, _conflict_lines)


def _conflict_lines(source: Source) -> list[int]:
    """The first marker of each conflict. A row of equals signs alone is a heading's underline."""
    if not any(sign * 7 in source.text for sign in "<>|"):
        return []
    lines = []
    is_open = False
    outside_fences = markdown.blanked(source.text, markdown.fences(source.text))
    for marker in re.finditer(_CONFLICT_MARKER, outside_fences):
        if not is_open or marker[1] == "<":
            lines.append(source.line(marker.start()))
        is_open = marker[1] != ">"
    return lines


@rule("footer", ERROR, "A footer is malformed or belongs to no bullet", f"write it as {footer.SHAPE}")
def malformed_footer(subject: Subject) -> Iterator[Finding]:
    memory = subject.memory
    for file in (memory.continuity, *memory.thread_files, *memory.archive_files, memory.file(layout.VISION)):
        for fault in file.faults:
            cure = next((cure for words, cure in _FOOTER_CURES.items() if words in fault.message), "")
            yield Finding(file.path, fault.line, fault.message, fault.column, fault.fact or None, help=cure)
    for fact in (*memory.live, *memory.archived):
        if not fact.has_bullet:
            yield about(fact, f'footer of "{fact.id}" belongs to no bullet', help=_GIVE_IT_A_BULLET)


@rule("thread-file", ERROR, "A thread file is not one checkbox with one footer", "keep one thread in each file")
def thread_file(subject: Subject) -> Iterator[Finding]:
    for file in subject.memory.thread_files:
        if subject.memory.fault(file.path):
            continue
        if len(file.facts) != 1:
            line = file.facts[1].footer_line if file.facts else 1
            cure = "" if file.facts else f"end its bullet with {footer.SHAPE}"
            yield Finding(file.path, line, f"thread file has {len(file.facts)} footers, not one", help=cure)
            continue
        (thread,) = file.facts
        if file.path != (expected := layout.thread_path(thread.id)):
            yield about(thread, f'file name does not match the id "{thread.id}"', help=f"rename it to {expected}")
        if not thread.is_thread or file.source.text[: thread.start].strip():
            cure = 'start it with "- [ ] " or "- [x] "'
            yield Finding(file.path, 1, "thread file does not start with a checkbox", fact=thread.id, help=cure)


@rule("duplicate-state-key", ERROR, "A Project State key repeats", "keep one line, with the later value")
def duplicate_state_key(subject: Subject) -> Iterator[Finding]:
    first: dict[str, int] = {}
    for entry in subject.memory.state:
        if first.setdefault(entry.key, entry.line) != entry.line:
            detail = f"first set at {layout.CONTINUITY}:{first[entry.key]}"
            yield Finding(layout.CONTINUITY, entry.line, f'"{entry.key}" is already set', detail=detail)


@rule("policy", ERROR, "The decay policy has a bad value or a misspelt key", "write each setting as - key: 20")
def policy(subject: Subject) -> Iterator[Finding]:
    for fault in subject.memory.policy_faults:
        level = ERROR if fault.is_error else WARNING
        yield Finding(layout.POLICY, fault.line, fault.message, help=fault.help, level=level)


@rule("version-manifest", ERROR, "The version stamp has no version", "restore its - **version:** X.Y.Z line from git")
def version_manifest(subject: Subject) -> Iterator[Finding]:
    memory, path = subject.memory, layout.VERSION_STAMP
    if memory.has(path) and not memory.fault(path) and not re.search(_VERSION_LINE, memory.source(path).text):
        yield Finding(path, 1, "no version is given")


@rule("skill", WARNING, "A skill breaks the Agent Skills specification", "mend its front matter")
def skill(subject: Subject) -> Iterator[Finding]:
    for each in subject.memory.skills:
        for fault in each.faults:
            yield Finding(each.path, fault.line, f'skill "{each.name}": {fault.message}', help=fault.help)
