"""Where other tools keep their rules and memory, and finding those files in a repository or at named paths."""

import os
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from memtend.core import layout
from memtend.core.errors import Unreadable, UsageError
from memtend.core.memory import undecodable_line
from memtend.core.text import Source
from memtend.harnesses import harness
from memtend.importer.items import Document, Outcome
from memtend.setup import adapters, markers, pointers
from memtend.sources import below
from memtend.store import files, portability, walk

# How a document is read. A file's content can still show it to be a decision record.
RULES = "rules"  # standing rules, unless a heading says otherwise
NOTES = "notes"  # history, but for what is marked as a decision or a task
RECORDS = "records"
DECISIONS = "decisions"  # every block is a decision
ARCHIVE = "history"  # every block is history
CHAT = "chat"
AUTO_MEMORY = "auto-memory"
PRIVATE = "private"
SKILL = "skill"

AUTO_MEMORY_INDEX = "MEMORY.md"
_AUTO_MEMORY_FOLDER = "memory"


class KnownSource(NamedTuple):
    """`pattern` matches the end of a path. What stands before the match is the folder that it governs."""

    tool: str
    pattern: str
    form: str


_TEXT = r".+\.(?:mdc?|txt|markdown)"
_ADR_FOLDER = r"(?i:adrs?|decisions|(?:arch(?:itecture|itectural)?[-_])?decision(?:s|[-_]records?|[-_]log))"

# The harness that reads AGENTS.md as its own comes first, since that file is the one that others copy.
_HARNESSES = sorted(harness.known(), key=lambda each: not re.fullmatch(each.rule_files, pointers.HUB))
_OTHER_TOOLS = (".agents", ".kiro", ".opencode", ".windsurf", ".cline", ".roo")
_SKILL_FOLDERS = [*(each.skills for each in _HARNESSES if each.skills), *(f"{tool}/skills" for tool in _OTHER_TOOLS)]

# The first match wins. Duplicates merge into the earlier row's file.
SOURCES = (
    KnownSource("skills", f"(?:{'|'.join(map(re.escape, _SKILL_FOLDERS))})/.+", SKILL),
    KnownSource("AGENTS.md", r"AGENTS\.local\.md", PRIVATE),
    *(KnownSource(each.agent, each.private_files, PRIVATE) for each in _HARNESSES if each.private_files),
    *(KnownSource(each.agent, each.rule_files, RULES) for each in _HARNESSES if each.rule_files),
    KnownSource("Windsurf", r"\.windsurfrules|\.(?:windsurf|devin)/rules/.+\.md", RULES),
    KnownSource("Cline", rf"\.clinerules(?:-(?P<mode>[\w-]+)|/(?!hooks/){_TEXT})?", RULES),
    KnownSource("Roo", rf"\.roo(?:rules|/rules)(?:-(?P<mode>[\w-]+))?(?:/{_TEXT})?", RULES),
    KnownSource("Kiro", r"\.kiro/steering/.+\.md", RULES),
    KnownSource("Aider", r"CONVENTIONS\.md", RULES),
    KnownSource("Aider", r"\.aider\.chat\.history\.md", CHAT),
    KnownSource("memory bank", r"memory-bank/.+\.md", NOTES),
    KnownSource("ADRs", rf"{_ADR_FOLDER}/.+\.(?:md|markdown)", RECORDS),
    KnownSource("ADRs", rf"{_ADR_FOLDER}/.+\.(?:rst|adoc)", ARCHIVE),
    KnownSource("ADRs", r"(?i:adrs?|(?:architecture[-_])?decisions|decision[-_]?log)\.md", RECORDS),
)
# These tools' files are often kept among the docs, and still govern everything.
_KEPT_IN_DOCS = ("Aider", "memory bank")
# Folders that hold sources even where git ignores them, as teams often have it do.
_TOOL_FOLDERS = {*(folder.partition("/")[0] for folder in _SKILL_FOLDERS), ".devin", ".clinerules", "memory-bank"}
# What is kept in these describes some other project.
_SAMPLE_FOLDER = r"(?:^|/)(?:_*fixtures_*|testdata|examples?|samples?|templates?|tests?/resources)/"
# Rules in these are for the tests, but records and notes are test data.
_TEST_FOLDER = r"(?i)(?:^|/)(?:[\w-]*[-_])?tests?(?:[-_]\w*)?/"

_MARKDOWN = (".md", ".mdc", ".markdown")
_OURS = (f"{layout.MEMORY}/", f"{layout.SKILLS}/")
_NEVER_IMPORTED = (*_OURS, ".git/")
_MOST_FILES = 20_000


class Found(NamedTuple):
    """A file to read. `document` has no text yet."""

    location: str
    document: Document
    rank: int = 0


class Match(NamedTuple):
    """What a path says of a file. `rank` is its row in `SOURCES`."""

    rank: int
    form: str
    folder: str
    scope: str


class Gathered(NamedTuple):
    """`documents` gives each one's place on disk. `skills` are SKILL.md files; `left` says why others were not read."""

    documents: dict[Document, str]
    skills: list[Document]
    left: list[Outcome]
    ignored: walk.Ignored
    # The folders of other memtend memories.
    memories: list[str]

    def leave(self, name: str, reason: str) -> None:
        self.left.append(Outcome(name).skip(reason))


def gather(root: str, names: Sequence[str] = (), form: str | None = None) -> Gathered:
    """`names` are relative to the working directory. `form` overrides how each is read."""
    gathered = Gathered({}, [], [], walk.Ignored.of(root), [])
    found = [] if names else _outside_packages(root, _discover(root, gathered), gathered)
    for name in names:
        found += _named(root, name, gathered)
    unique: dict[str, Found] = {}
    for each in sorted(found, key=lambda each: (each.rank, each.document.folder.count("/"), each.document.name)):
        unique.setdefault(os.path.realpath(each.location), each)
    if len(unique) > _MOST_FILES:
        raise UsageError(f"that is more than {_MOST_FILES:,} files", "name the folders that hold the notes")
    for location, each in unique.items():
        _read(location, each.document._replace(form=form or each.document.form), gathered)
    return gathered


def match(path: str) -> Match | None:
    for rank, source in enumerate(SOURCES):
        if found := re.search(rf"(?:^|(?<=/))(?:{source.pattern})$", path):
            folder = path[: found.start()]
            if source.tool in _KEPT_IN_DOCS and re.fullmatch(r"(?:docs?|\.\w+)/", folder):
                folder = ""
            mode = found.groupdict().get("mode")
            return Match(rank, source.form, folder, f"in {source.tool}'s {mode} mode" if mode else "")
    return None


def stem(name: str) -> str:
    return re.split(r"[/:]", name)[-1].rpartition(".")[0]


def is_decision_log(document: Document) -> bool:
    return re.search(r"(?i)^adrs?$|decisions|decision[-_]?log", stem(document.name)) is not None


def _is_source(path: str, any_markdown: bool) -> bool:
    if not _could_match(path):
        return False
    return (any_markdown and path.endswith(_MARKDOWN)) or match(path) is not None


def _discover(root: str, gathered: Gathered, top: str = "") -> list[Found]:
    """The known sources. Under a `top` that the user named, any markdown too."""
    found, samples = [], set()
    for name, is_link in walk.walk(os.path.join(root, top), lambda folder: _is_searched(top + folder, gathered)):
        path = top + name
        location = os.path.join(root, path)
        if _could_match(path) and portability.stand_in_target(root, path):
            location, is_link = os.path.join(root, portability.resolve(root, path)), True
        if (is_link or not name) and os.path.isdir(location):
            _note_linked_folder(root, path, location, gathered)
        elif not _is_source(path, any_markdown=bool(top)):
            continue
        elif sample := _sample_folder(name):
            samples.add(top + sample)
        elif _is_safe(root, location, is_link):
            found.append(_inside(location, path, is_named=False, is_link=is_link))
        else:
            gathered.leave(path, "a link to something other than this project's own markdown")
    _note_samples(samples, gathered)
    return found


def _outside_packages(root: str, found: list[Found], gathered: Gathered) -> list[Found]:
    """A package with its own memory imports its own files. Here they would reach an agent twice."""
    for package in below.find(root) if found else ():
        outside = [each for each in found if not each.document.name.startswith(f"{package}/")]
        if len(outside) < len(found):
            gathered.leave(f"{package}/", "has a memory of its own; run import there")
        found = outside
    return found


def _could_match(path: str) -> bool:
    """A quick test that nearly every file of a repository fails."""
    return path.endswith((*_MARKDOWN, ".rst", ".adoc")) or "rules" in path


def _is_searched(folder: str, gathered: Gathered) -> bool:
    if folder in _OURS or folder.endswith(".claude/worktrees/"):
        return False
    return folder not in gathered.ignored.paths or folder.rstrip("/").rpartition("/")[2] in _TOOL_FOLDERS


def _note_linked_folder(root: str, path: str, location: str, gathered: Gathered) -> None:
    holds_sources = any(match(f"{path}/{name}") for name in ("x.md", "x.instructions.md", "rules/x.md"))
    if holds_sources and not (walk.within(root, location) or "").startswith(_OURS):
        gathered.leave(path, "a link to a folder; name that folder to import it")


def _sample_folder(path: str) -> str:
    """The folder of sample data that holds this file, or "". One within a tool's own dot folder does not count."""
    above_dot_folder = re.split(r"(?:^|/)\.", path)[0]
    sample = re.search(_SAMPLE_FOLDER, above_dot_folder + "/")
    if not sample and (known := match(path)) and known.form in (RECORDS, NOTES, ARCHIVE):
        sample = re.search(_TEST_FOLDER, known.folder)
    return path[: sample.end()] if sample else ""


def _note_samples(folders: set[str], gathered: Gathered) -> None:
    for folder in sorted(folders):
        gathered.leave(folder, "looks like sample data; name it to import it")


def _is_safe(root: str, location: str, is_link: bool) -> bool:
    """A link is followed only to the project's own markdown."""
    if not is_link:
        return True
    target = walk.within(root, location) or ""
    return _is_source(target, any_markdown=True) and not target.startswith(_NEVER_IMPORTED) and os.path.isfile(location)


def _named(root: str, name: str, gathered: Gathered) -> list[Found]:
    location = os.path.abspath(os.path.expanduser(name))
    if not os.path.exists(location):
        raise UsageError(f"{name} does not exist", "name a markdown file or a folder, or nothing to search the project")
    path = walk.within(root, location)
    if f"{path}/".startswith(_NEVER_IMPORTED):
        raise UsageError(f"{name} is already part of the memory, or of git", "name another tool's files")
    if path != "" and (memory := _memory_at(location)):
        gathered.memories.append(memory)
        return []
    if path is None:
        return list(_named_outside(location, gathered))
    if not os.path.isdir(location):
        return [_inside(location, path, is_named=True)]
    if not path:
        return _discover(root, gathered)
    found = _discover(root, gathered, f"{path}/")
    return [each._replace(document=each.document._replace(is_named=True)) for each in found]


def _memory_at(location: str) -> str:
    """The folder of a memtend memory, if this is it, its project or its continuity; else ""."""
    name = os.path.basename(layout.CONTINUITY)
    places = [location, os.path.join(location, name), os.path.join(location, layout.CONTINUITY)]
    return next(
        (os.path.dirname(each) for each in places if os.path.basename(each) == name and os.path.isfile(each)), ""
    )


def _named_outside(location: str, gathered: Gathered) -> Iterator[Found]:
    if not os.path.isdir(location):
        yield _outside(location, os.path.basename(location))
        return
    # A Claude Code project folder holds transcripts, and the notes in a folder of their own.
    if os.path.isfile(os.path.join(location, _AUTO_MEMORY_FOLDER, AUTO_MEMORY_INDEX)):
        location = os.path.join(location, _AUTO_MEMORY_FOLDER)
    for path, is_link in walk.walk(location, lambda _: True):
        if not _is_source(path, any_markdown=True):
            continue
        found = _outside(os.path.join(location, path), path)
        if is_link:
            gathered.leave(found.document.name, "a link; name its target to import it")
        else:
            yield found


def _inside(location: str, path: str, is_named: bool, is_link: bool = False) -> Found:
    known = match(path) or Match(len(SOURCES), NOTES, "", "")
    form = AUTO_MEMORY if known.form == NOTES and _is_auto_memory(location) else known.form
    document = Document(path, "", form, known.scope, known.folder, is_named=is_named)
    # A link ranks after the file that it points to.
    return Found(location, document, known.rank + len(SOURCES) if is_link else known.rank)


def _outside(location: str, path: str) -> Found:
    """Its name leaves out the folders above what was named, which would give the user's name away."""
    known = match(location.replace(os.sep, "/")) or Match(len(SOURCES), NOTES, "", "")
    home = os.path.join(os.path.expanduser("~"), "")
    form, origin = known.form, "external"
    if _is_auto_memory(location):
        form, origin = AUTO_MEMORY, "claude-memory"
    elif form == RULES and known.folder.replace("/", os.sep) == home:
        form = PRIVATE  # one person's rules for every project
    return Found(location, Document(f"{origin}:{path}", "", form, known.scope, is_outside=True, is_named=True))


def _is_auto_memory(location: str) -> bool:
    folder = os.path.dirname(location)
    is_claudes = os.path.basename(folder) == _AUTO_MEMORY_FOLDER or "agent-memory" in folder.split(os.sep)[-2:]
    return is_claudes and os.path.isfile(os.path.join(folder, AUTO_MEMORY_INDEX))


def _read(location: str, document: Document, gathered: Gathered) -> None:
    if document.form == SKILL and not re.search(r"(?:^|[/:])SKILL\.md$", document.name):
        return  # it goes with its skill
    outcome = Outcome(document.name)
    try:
        source = Source.decode(files.read_regular(location))
    except Unreadable as error:
        gathered.left.append(outcome.fail(0, f"file {error.message}", error.help))
        return
    if line := undecodable_line(source):
        cure = "save it as UTF-8 (not UTF-16 or a code page)"
        gathered.left.append(outcome.fail(line, "file is not UTF-8 text", cure))
    elif not (adapters.is_adapter_path(document.name) and adapters.is_generated(source.text)):
        _keep(location, document, source.text, gathered)


def _keep(location: str, document: Document, text: str, gathered: Gathered) -> None:
    if document.form == SKILL:
        gathered.skills.append(document._replace(text=text))
    elif (own_text := _without_pointers(text)).strip():
        gathered.documents[document._replace(text=own_text)] = location
    elif document.is_named:
        gathered.leave(document.name, "only a pointer to the memory" if text.strip() else "empty")


def _without_pointers(text: str) -> str:
    """With blank lines in their place, so that line numbers hold."""
    if (kept := markers.without_pointers(text)) == text:
        return text
    lines = text.split("\n")
    blanked = [""] * len(lines)
    for start, _, size in SequenceMatcher(None, lines, kept.split("\n")).get_matching_blocks():
        blanked[start : start + size] = lines[start : start + size]
    return "\n".join(blanked)
