"""Which files other tools keep their rules and memory in."""

import re
from typing import NamedTuple

# How a document is read. A file's content can still show it to be a decision record.
RULES = "rules"  # standing rules, unless a heading says otherwise
PROGRESS = "progress"  # history, unless a heading says otherwise
NOTES = "notes"  # any markdown: each block is judged by its heading and wording
RECORDS = "records"
DECISIONS = "decisions"  # every block is a decision
ARCHIVE = "history"  # every block is history
CHAT = "chat"
AUTO_MEMORY = "auto-memory"
PRIVATE = "private"
SKILL = "skill"
OTHER_MARKUP = "other markup"


class Source(NamedTuple):
    """`pattern` matches the end of a path. What stands before the match is the folder that it governs."""

    tool: str
    pattern: str
    form: str


_TEXT = r".+\.(?:mdc?|txt|markdown)"
_ADR_FOLDER = r"(?i:adrs?|decisions|(?:arch(?:itecture|itectural)?[-_])?decision(?:s|[-_]records|[-_]log))"

# The first match wins. Duplicates merge into the earlier row's file.
SOURCES = (
    Source(
        "skills", r"\.(?:claude|agents|cursor|codex|gemini|github|kiro|opencode|windsurf|cline|roo)/skills/.+", SKILL
    ),
    Source("Claude Code", r"(?:CLAUDE|AGENTS|GEMINI)\.local\.md", PRIVATE),
    Source("AGENTS.md", r"(?:\.codex/)?AGENTS(?:\.override)?\.md", RULES),
    Source("Claude Code", r"(?:\.claude/)?CLAUDE\.md|\.claude/rules/.+\.md", RULES),
    Source("Gemini", r"(?:\.gemini/)?GEMINI\.md", RULES),
    Source("Copilot", r"\.github/(?:copilot-instructions|instructions/.+\.instructions)\.md", RULES),
    Source("Cursor", r"\.cursorrules|\.cursor/rules(?:/.+\.mdc?)?", RULES),
    Source("Windsurf", r"\.windsurfrules|\.(?:windsurf|devin)/rules/.+\.md", RULES),
    Source("Cline", rf"\.clinerules(?:-(?P<mode>[\w-]+)|/(?!hooks/){_TEXT})?", RULES),
    Source("Roo", rf"\.roo(?:rules|/rules)(?:-(?P<mode>[\w-]+))?(?:/{_TEXT})?", RULES),
    Source("Kiro", r"\.kiro/steering/.+\.md", RULES),
    Source("Aider", r"CONVENTIONS\.md", RULES),
    Source("Aider", r"\.aider\.chat\.history\.md", CHAT),
    Source("memory bank", r"memory-bank/(?i:project_?brief|(?:product|tech)_?context|system_?patterns)\.md", RULES),
    Source("memory bank", r"memory-bank/.+\.md", PROGRESS),
    Source("ADRs", rf"{_ADR_FOLDER}/.+\.(?:md|markdown)", RECORDS),
    Source("ADRs", rf"{_ADR_FOLDER}/.+\.(?:rst|adoc)", OTHER_MARKUP),
    Source("ADRs", r"(?i:adrs?|(?:architecture[-_])?decisions|decision[-_]?log)\.md", RECORDS),
)
# Folders that hold sources even where git ignores them, as teams often have it do.
TOOL_FOLDER = (
    r"\.(?:claude|agents|cursor|codex|gemini|github|kiro|opencode|windsurf|devin|cline|clinerules|roo)|memory-bank"
)
# What is kept in these describes some other project.
SAMPLE_FOLDER = r"(?:^|/)(?:_*fixtures_*|testdata|examples?|samples?|templates?)/"


class Match(NamedTuple):
    rank: int
    form: str
    folder: str
    scope: str


def could_match(path: str) -> bool:
    """A quick test that nearly every file of a repository fails."""
    return path.endswith((".md", ".mdc", ".markdown", ".rst", ".adoc")) or "rules" in path


def match(path: str) -> Match | None:
    for rank, source in enumerate(SOURCES):
        if found := re.search(rf"(?:^|(?<=/))(?:{source.pattern})$", path):
            folder = path[: found.start()]
            # Aider's conventions and a memory bank are often kept among the docs, and still govern everything.
            folder = "" if re.fullmatch(r"(?:docs?|\.\w+)/", folder) and source.tool in _ANYWHERE else folder
            mode = found.groupdict().get("mode")
            return Match(rank, source.form, folder, f"in {source.tool}'s {mode} mode" if mode else "")
    return None


_ANYWHERE = ("Aider", "memory bank")


def holds_sources(folder: str) -> bool:
    return any(match(f"{folder}/{name}") for name in ("x.md", "x.instructions.md", "rules/x.md"))
