"""Where each part of a memory lives. Paths are relative to the root, with forward slashes."""

from memtend.core.text import pattern

MEMORY = "memory"
MEMORY_FOLDER = "memory/"
CONTINUITY = "memory/continuity.md"
INSTRUCTIONS = "memory/instructions.md"
VISION = "memory/vision.md"
POLICY = "memory/decay-policy.md"
THREADS = "memory/open-threads/"
SESSIONS = "memory/sessions/"
ARCHIVE = "memory/archive/"
# Changes made off the default branch, one file each, until a review folds them into the other files.
FRAGMENTS = "memory/fragments/"
FOLDED = "memory/fragments/folded.list"
# An agent's changes to core facts and rules, one file each, until a person settles them.
PROPOSALS = "memory/proposals/"
INDEX = "memory/archive/INDEX.md"
SMOKE_TEST = "memory/smoke-test.md"
PROTOCOL = "memory/PROTOCOL.md"
# Never on disk: the name under which a user's own preferences are parsed.
PREFERENCES = "memory/preferences.md"
IMPORTED = "memory/imported/"
IMPORT_LEDGER = "memory/imported/ledger.list"
PROTOCOL_DOCUMENTS = (PROTOCOL, "memory/DECAY.md", "memory/REVIEW.md")
SINGLE_FILES = (CONTINUITY, INSTRUCTIONS, VISION, POLICY, INDEX)
SKILLS = "agent-skills"
SKILLS_FOLDER = "agent-skills/"
SKILL_FILE = "SKILL.md"
VERSION_STAMP = ".agent/version.md"
MANAGED_RECORD = ".agent/memtend.json"
LOCAL_STATE = ".memtend"
SCAN_IGNORE = ".agent/secret-scan-ignore"

# What a snapshot lists, as git pathspecs; `belongs` narrows it.
SCOPE = (MEMORY, SKILLS, VERSION_STAMP)

CONFIG_SUFFIXES = (".json", ".yml", ".yaml", ".properties", ".toml", ".ini", ".env")

_LOG = pattern(r"memory/sessions/(?:.*/)?\d{4}-\d\d-\d\d[^/]*\.md")
# A fragment, and a log written off the default branch, end in this many random bytes, in hexadecimal.
UNIQUE_BYTES = 5
_UNIQUE_NAME = pattern(rf"\d{{4}}-\d\d-\d\d-\d{{6}}-[0-9a-f]{{{2 * UNIQUE_BYTES}}}")


def belongs(path: str) -> bool:
    """Whether a snapshot holds this file. Of a skill it holds SKILL.md alone."""
    return in_memory(path) or path == VERSION_STAMP or is_skill(path)


def in_memory(path: str) -> bool:
    return path.startswith(MEMORY_FOLDER)


def in_skills(path: str) -> bool:
    return path.startswith(SKILLS_FOLDER)


def from_memory_on(path: str) -> str:
    """The end of a longer path, from its last memory folder on; "" if it has none."""
    _, folder, rest = f"/{path}".rpartition(f"/{MEMORY_FOLDER}")
    return MEMORY_FOLDER + rest if folder else ""


def is_skill(path: str) -> bool:
    return in_skills(path) and path.endswith(f"/{SKILL_FILE}") and path.count("/") == 2


def is_config(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return name.endswith(CONFIG_SUFFIXES) or name.startswith(".env.")


def is_page(path: str, folder: str | tuple[str, ...]) -> bool:
    """Whether this is a markdown file of such a folder, other than the folder's own guide or index."""
    if not (path.startswith(folder) and path.endswith(".md")):
        return False
    name = path.rpartition("/")[2]
    return name.lower() not in ("readme.md", "index.md") and not name.startswith(".")


def holds_facts(path: str) -> bool:
    """Whether this is continuity, a thread file or an archive file."""
    return path == CONTINUITY or is_page(path, (THREADS, ARCHIVE))


def is_log(path: str) -> bool:
    return _LOG().fullmatch(path) is not None


def is_fragment(path: str) -> bool:
    return is_page(path, FRAGMENTS)


def is_unique_name(name: str) -> bool:
    """Whether a log with this name was written off the default branch."""
    return len(name) > 17 and _UNIQUE_NAME().fullmatch(name) is not None


def holds_memory(path: str) -> bool:
    """Whether memtend writes memory to such a path, and reads it from there."""
    if is_log(path) or path in SINGLE_FILES or path in (IMPORT_LEDGER, FOLDED):
        return True
    return is_page(path, (THREADS, ARCHIVE, FRAGMENTS, PROPOSALS, IMPORTED))


def stem(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".md")


def log_path(name: str) -> str:
    return f"{SESSIONS}{name}.md"


def skill_path(name: str) -> str:
    return f"{SKILLS}/{name}/{SKILL_FILE}"


def thread_path(fact_id: str) -> str:
    return f"{THREADS}thread-{fact_id}.md"


def seen_path(number: int, is_archived: bool) -> str:
    """The name under which another memory's facts are parsed. With its two slashes, no file on disk can have it."""
    return f"{ARCHIVE if is_archived else THREADS}/{number}.md"


def is_seen(path: str) -> bool:
    return "//" in path


def archive_path(date: str) -> str:
    return f"{ARCHIVE}{date[:4]}-Q{(int(date[5:7]) + 2) // 3}.md"


def is_cited_by(path: str, citation: str) -> bool:
    """Whether a citation names this file: in full, by a folder above it, or by the end of its path."""
    return path == citation or path.startswith(f"{citation}/") or ("." in citation and path.endswith(f"/{citation}"))


def has_time(log_name: str) -> bool:
    return log_name[11:17].isdigit() and len(log_name) >= 17


def log_time(name: str) -> str:
    """When a log was opened, as a full timestamp: git would give a bare date the current time of day."""
    time = name[11:17] if has_time(name) else "000000"
    return f"{name[:10]}T{time[:2]}:{time[2:4]}:{time[4:]}Z"
