"""Finding what there is to import, in the repository or at the paths that a user names, and reading it."""

import os
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from memtend.core import layout
from memtend.core.errors import Unreadable, UsageError
from memtend.core.memory import undecodable_line
from memtend.core.text import Source
from memtend.importer import auto_memory, sources
from memtend.importer.items import Document
from memtend.importer.outcome import Outcome
from memtend.setup import adapters, markers
from memtend.store import files, portability, walk

_MARKDOWN = (".md", ".mdc", ".markdown")
_OURS = (f"{layout.MEMORY}/", f"{layout.SKILLS}/")
_MOST_FILES = 20_000


class Found(NamedTuple):
    """A file to read. `document` has no text yet."""

    location: str
    document: Document
    rank: int = 0


class Gathered(NamedTuple):
    """`skills` are paths of SKILL.md files; `left` says why other files were not read."""

    documents: dict[Document, str]
    skills: list[Document]
    left: list[Outcome]
    ignored: walk.Ignored


def gather(root: str, names: Sequence[str] = (), form: str | None = None) -> Gathered:
    """`names` are relative to the working directory. `form` overrides how each is read."""
    gathered = Gathered({}, [], [], walk.Ignored.of(root))
    found = [each for name in names for each in _named(root, name, gathered)] if names else _discover(root, gathered)
    unique: dict[str, Found] = {}
    for each in sorted(found, key=lambda each: (each.rank, each.document.folder.count("/"), each.document.name)):
        unique.setdefault(os.path.realpath(each.location), each)
    if len(unique) > _MOST_FILES:
        raise UsageError(f"that is more than {_MOST_FILES:,} files", "name the folders that hold the notes")
    for location, each in unique.items():
        _read(location, each.document._replace(form=form or each.document.form), gathered)
    return gathered


def _discover(root: str, gathered: Gathered, top: str = "") -> list[Found]:
    """The known sources. Under a `top` that the user named, any markdown too."""

    def enters(folder: str) -> bool:
        path = top + folder
        if path in _OURS or path.endswith(".claude/worktrees/"):
            return False
        return path not in gathered.ignored.paths or bool(re.search(rf"(?:^|/)(?:{sources.TOOL_FOLDER})/$", path))

    found, samples = [], set()
    for name, is_link in walk.walk(os.path.join(root, top), enters):
        path = top + name
        location = os.path.join(root, path)
        if sources.could_match(path) and portability.stand_in_target(root, path):
            location, is_link = os.path.join(root, portability.resolve(root, path)), True
        if (is_link or not name) and os.path.isdir(location):
            if sources.holds_sources(path) and not (walk.within(root, location) or "").startswith(_OURS):
                gathered.left.append(Outcome(path).skip("a link to a folder; name that folder to import it"))
        elif sources.could_match(path) and (sources.match(path) or (top and path.endswith(_MARKDOWN))):
            if sample := re.search(sources.SAMPLE_FOLDER, re.split(r"(?:^|/)\.", name)[0] + "/"):
                samples.add(top + name[: sample.end()])
            elif is_link and not _is_safe_link(root, location):
                gathered.left.append(Outcome(path).skip("a link to something other than this project's own markdown"))
            else:
                found.append(_inside(location, path, is_named=False, is_link=is_link))
    gathered.left.extend(Outcome(each).skip("looks like sample data; name it to import it") for each in sorted(samples))
    return found


def _is_safe_link(root: str, location: str) -> bool:
    target = walk.within(root, location) or ""
    is_text = target.endswith(_MARKDOWN) or sources.match(target) is not None
    return is_text and not target.startswith((*_OURS, ".git/")) and os.path.isfile(location)


def _inside(location: str, path: str, is_named: bool, is_link: bool = False) -> Found:
    rank, form, folder, scope = sources.match(path) or sources.Match(len(sources.SOURCES), sources.NOTES, "", "")
    if form == sources.NOTES and _is_auto_memory(location):
        form = sources.AUTO_MEMORY
    document = Document(path, "", form, scope, folder, is_named=is_named)
    return Found(location, document, rank + is_link * len(sources.SOURCES))


def _named(root: str, name: str, gathered: Gathered) -> Iterator[Found]:
    location = os.path.abspath(os.path.expanduser(name))
    if not os.path.exists(location):
        raise UsageError(f"{name} does not exist", "name a markdown file or a folder, or nothing to search the project")
    path = walk.within(root, location)
    if path is not None and f"{path}/".startswith((*_OURS, ".git/")):
        raise UsageError(f"{name} is already part of the memory, or of git", "name another tool's files")
    if not os.path.isdir(location):
        yield _outside(location, os.path.basename(location)) if path is None else _inside(location, path, True)
    elif path is not None:
        found = _discover(root, gathered, f"{path}/" if path else "")
        yield from (each._replace(document=each.document._replace(is_named=bool(path))) for each in found)
    else:
        # A Claude Code project folder holds transcripts, and the notes under memory/.
        if os.path.isfile(os.path.join(location, "memory", auto_memory.INDEX)):
            location = os.path.join(location, "memory")
        for each, is_link in walk.walk(location, lambda _: True):
            if each.endswith(_MARKDOWN) or (sources.could_match(each) and sources.match(each)):
                found_file = _outside(os.path.join(location, each), each)
                if is_link:
                    gathered.left.append(Outcome(found_file.document.name).skip("a link; name its target to import it"))
                else:
                    yield found_file


def _outside(location: str, path: str) -> Found:
    """Its label leaves out the folders above what was named, which would give the user's name away."""
    whole = location.replace(os.sep, "/")
    match = sources.match(whole)
    form = sources.AUTO_MEMORY if _is_auto_memory(location) else match.form if match else sources.NOTES
    # ~/.claude/CLAUDE.md and its like are one person's rules for every project.
    if (
        match
        and form == sources.RULES
        and os.path.join(os.path.expanduser("~"), "") == match.folder.replace("/", os.sep)
    ):
        form = sources.PRIVATE
    name = f"{'claude-memory' if form == sources.AUTO_MEMORY else 'external'}:{path}"
    return Found(location, Document(name, "", form, match.scope if match else "", is_outside=True, is_named=True))


def _is_auto_memory(location: str) -> bool:
    folder = os.path.dirname(location)
    is_claudes = os.path.basename(folder) == "memory" or "agent-memory" in folder.split(os.sep)[-2:]
    return is_claudes and os.path.isfile(os.path.join(folder, auto_memory.INDEX))


def _read(location: str, document: Document, gathered: Gathered) -> None:
    is_skill = document.form == sources.SKILL
    if is_skill and not re.search(r"(?:^|[/:])SKILL\.md$", document.name):
        return  # it goes with its skill
    outcome = Outcome(document.name)
    try:
        source = Source.decode(files.read_regular(location))
    except Unreadable as error:
        gathered.left.append(outcome.fail(0, f"file {error.message}", error.help))
        return
    if line := undecodable_line(source):
        gathered.left.append(
            outcome.fail(line, "file is not UTF-8 text", "save it as UTF-8 (not UTF-16 or a code page)")
        )
    elif adapters.is_adapter_path(document.name) and adapters.is_generated(source.text):
        pass  # memtend's own, and there are several for each skill
    elif is_skill:
        gathered.skills.append(document._replace(text=source.text))
    elif (text := _without_pointers(source.text)).strip():
        gathered.documents[document._replace(text=text)] = location
    elif document.is_named:
        gathered.left.append(outcome.skip("only a pointer to the memory" if source.text.strip() else "empty"))


def _without_pointers(text: str) -> str:
    """With blank lines in their place, so that line numbers hold."""
    if (kept := markers.without_pointers(text)) == text:
        return text
    lines = text.split("\n")
    blanked = [""] * len(lines)
    for start, _, size in SequenceMatcher(None, lines, kept.split("\n")).get_matching_blocks():
        blanked[start : start + size] = lines[start : start + size]
    return "\n".join(blanked)
