"""What a command is for: whether it looks, edits, checks or acts, and whether it could cure a failure."""

import re
from itertools import dropwhile

from memtend.core import layout
from memtend.core.shell import ELIDED, Part, inside, unquoted


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Roles
LOOK = "look"  # changes nothing that could mend a failure
EDIT = "edit"  # edits files that it names
REWRITE = "rewrite"  # changes code in ways that cannot be seen
CHECK = "check"  # tests or lints
ACT = "act"  # anything else

# Purposes of a command that acts. The first three surely change something; the others may only be probes.
SETS_UP = "sets up"
BUILDS = "builds"
PLACES = "places"  # a file command
ON_TOPIC = "on topic"  # names something to set up
OWN = "own"  # the project's own script or task
FOREIGN = "foreign"  # an unknown program
UNSURE = (ON_TOPIC, OWN, FOREIGN)

_WRAPPERS = _word_set("sudo env timeout nohup nice command exec xargs npx bunx uvx")
_RUNNERS = _word_set("uv poetry pipenv pdm hatch bundle pnpm yarn npm bun")
_INTERPRETERS = _word_set("python py node ruby perl php deno")
_LOOKS = _word_set(
    "ls ll dir cat bat head tail less more grep egrep fgrep rg ag ack find fd tree wc sort uniq cut tr awk sed jq yq "
    "diff cmp comm file stat du df pwd echo printf which whereis type whoami id uname hostname date printenv ps pgrep "
    "top lsof netstat ss sleep wait true false : test [ [[ nl od xxd strings realpath readlink basename dirname man "
    "ping dig nslookup free uptime nproc ldd sha256sum md5sum column seq set popd exit clear history jobs read for fi "
    "done } case esac tee journalctl pg_isready nc memtend memory-lint get-content get-childitem select-string"
)
_QUERIES = _word_set(
    "list ls ps show view info status logs log inspect describe get images version help outdated freeze why search "
    "tree top diff doctor which whoami policy env"
)
_QUERIED = _word_set(
    "npm pnpm yarn pip uv poetry conda gem bundle cargo go docker podman docker-compose kubectl helm gh brew apt "
    "apt-cache systemctl terraform rustup composer dotnet flutter nvm pyenv"
)
# In any program's verb or script's name.
_ASKING_NAME = r"(?:show[a-z]*|list|ls|get(?=-)|describe|print|debug|inspect|status|repro|scratch|ping)(?![a-z])"
_GIT_ACTS = _word_set(
    "submodule lfs config clone init clean tag push fetch commit worktree update-index sparse-checkout"
)
_GIT_REWRITES = _word_set(
    "checkout switch restore reset stash revert pull merge rebase cherry-pick apply am mv rm bisect"
)
_CHECKS = _word_set(
    "test tests t check lint vet clippy typecheck type-check e2e verify pytest unittest tox nox jest vitest mocha "
    "rspec phpunit ctest mypy pyright tsc eslint flake8 pylint ruff rubocop shellcheck golangci-lint pre-commit"
)
_FORMATTERS = _word_set("fmt format fix black isort prettier gofmt goimports rustfmt clang-format spotlessapply patch")
_REWRITING_FLAGS = _word_set("--fix --write --autocorrect --update-snapshots --updateSnapshot --snapshot-update")
_LOOKING_FLAGS = _word_set("--version -version --help --dry-run")
_IN_PLACE_FLAGS = ("-i", "-pi", "-Ei", "-ri", "-0pi", "--in-place")
_FILE_COMMANDS = _word_set("cp mv rm touch")
# Their operands are names, not verbs.
_PLACING = _FILE_COMMANDS | _word_set("mkdir chmod chown ln createdb export source")
_CODE = _word_set(
    "py pyi js jsx mjs cjs ts tsx vue svelte rs go java kt scala c h cc cpp hpp cs fs rb php swift m dart ex exs erl "
    "hs ml clj lua r jl zig sh bash sql css scss html erb md rst snap proto tf ipynb"
)
_CODE_AS_CONFIG = (".config.", "rc.", "conftest.py", "setup.py", "settings.py", "build.rs", "mix.exs", "package.swift")
SCRATCH_FOLDERS = ("/tmp/", "/var/folders/")
_TEST_FOLDERS = _word_set("test tests spec __tests__ testdata fixtures __snapshots__")
_SOURCE_FOLDERS = _word_set("src lib app pkg internal locales templates public docs")
_TOOL_FOLDERS = _word_set("node_modules build dist target .venv vendor")


_TASK_RUNNERS = _word_set("make just task rake mvn gradle sh bash zsh")
_SETTING_UP = _word_set(
    "install i ci add get sync restore fetch pull download update upgrade tidy vendor init setup bootstrap configure "
    "prepare migrate makemigrations seed generate gen codegen protoc rebuild sysctl clean clear prune reset up start "
    "restart login use activate source export unset ulimit chmod chown ln kill pkill fuser create createdb venv "
    "enable link set"
)
_SET_UP_TOPICS = _word_set(
    "deps dependency dependencies config migration migrations db fixtures proto submodule lfs cache"
)
_ASKING_VERBS = _word_set(
    "status list ls show info versions tree graph history heads current pending outdated audit view print "
    "describe inspect why metadata whoami logs ps search validate doctor diff"
)
_ASKING_FLAGS = _word_set("--list --status --show --print --query --display --get --check --plan --pretend --info")
_SQL_QUERIES = ("select ", "show ", "describe ", "explain ", "\\d", "\\l", ".tables", ".schema")
_ASKING_ALONE = ("version", "submodule", "lfs env", "dependencies", "compose config")
# Where one of these stands, the words after it are names.
_TAKING_NAMES = _word_set("install i add remove uninstall up start restart pull create use set")


def program(part: Part) -> list[str]:
    """A part's words from the program that does the work, which is in lower case and has no folder or version."""
    words = [unquoted(word) for word in part.words]
    while words:
        name = _program_name(words[0])
        if name in _WRAPPERS and words[1:2] != ["-v"]:
            words = list(dropwhile(_is_wrapper_option, words[1:]))
        elif len(words) > 2 and _runs_another(name, words[1]):
            words = words[2:]
        else:
            return [name, *words[1:]]
    return []


def role(part: Part) -> str:
    name, *rest = program(part) or [""]
    if name == "git":
        return _git_role(rest)
    if edited(part):
        return EDIT
    if not name:
        return ACT if part.settings else LOOK
    if _edits_in_place(name, rest):
        return REWRITE
    if _only_looks(name, rest):
        return LOOK
    if name == ELIDED or _is_inline_script(part):
        return CHECK if _is_probe(part) else REWRITE
    return _role_by_verbs(name, rest)


def edited(part: Part) -> list[str]:
    """The files that a part writes text into, and the code that it moves or removes."""
    name, *rest = program(part) or [""]
    paths = list(part.writes) if name in _LOOKS or not name else []
    paths += _edited_operands(name, rest)
    return [inside(part.folder, path) for path in paths if not is_scratch(unquoted(path))]


def without_content(part: Part, line_writes: bool) -> Part:
    """The part without text that is bound for a file, or is itself a program."""
    name, *rest = program(part) or [""]
    kept = part.words[: len(part.words) - len(rest)]
    if name in ("echo", "printf", "set-content", "add-content") and (line_writes or "-" in name):
        return part._replace(words=(*kept, ELIDED))
    if _edits_in_place(name, rest):
        return part._replace(words=(*kept, "-i", ELIDED, *part.words[-1:]))
    if _is_inline_script(part) and not _is_probe(part):
        return part._replace(words=(*kept, "-c", ELIDED))
    return part._replace(words=tuple(ELIDED if "\n" in word else word for word in part.words))


def is_code(path: str) -> bool:
    """Code, tests and prose, as against what sets a project up: manifests, build files and configuration."""
    *folders, name = path.lower().split("/")
    if _TOOL_FOLDERS.intersection(folders) or (any(mark in name for mark in _CODE_AS_CONFIG) and "src." not in name):
        return False
    configures = any(mark in path.lower() for mark in ("config", "settings", "application", "env", "package.json"))
    is_content = not configures and not _SOURCE_FOLDERS.isdisjoint(folders)
    return is_content or name.rpartition(".")[2] in _CODE or bool(_TEST_FOLDERS.intersection(folders))


def is_scratch(path: str) -> bool:
    return path.startswith((*SCRATCH_FOLDERS, f"{layout.MEMORY}/")) or path.endswith((".log", ".out")) or path == ELIDED


def purpose(part: Part) -> str:
    """How likely a command that acts is to be the cure for a failure."""
    words = program(part)
    name = words[0] if words else ""
    named = " ".join(word.rpartition("/")[2] for word in words[:5] if not word.startswith("-"))
    pieces = set(re.split(r"[\W_]+", named.lower()))
    if pieces & _SETTING_UP or _sets_up_without_verb(name, words):
        return SETS_UP
    if pieces & {"build", "compile"}:
        return BUILDS
    if name in _PLACING:
        return PLACES
    if pieces & _SET_UP_TOPICS:
        return ON_TOPIC
    return OWN if _runs_own_code(name, part.words[0]) else FOREIGN


def only_asks(part: Part) -> bool:
    """Like `db:migrate:status`: it may fail in a way worth learning from, but it mends nothing."""
    name, *rest = program(part) or [""]
    if name in ("ulimit", "sysctl"):
        return not any(_is_new_limit(word) for word in _verbs(rest))
    if name in _PLACING:
        return False
    if (name == "make" and "-n" in rest) or any(word.lower().startswith(_SQL_QUERIES) for word in rest):
        return True
    return _arguments_ask(rest)


def operands(part: Part) -> list[str]:
    """Its words as paths from the root, though most are none."""
    return [inside(part.folder, word.rpartition("=")[2]) for word in part.words[1:]]


def _program_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
    unversioned = name.rstrip("0123456789.")
    return unversioned if unversioned in ("python", "pip") else name


def _is_wrapper_option(word: str) -> bool:
    return word.startswith("-") or word[:1].isdigit() or "=" in word


def _runs_another(name: str, verb: str) -> bool:
    return (name == "python" and verb == "-m") or (name in _RUNNERS and verb in ("run", "exec"))


def _verbs(arguments: list[str]) -> list[str]:
    return [word.lower() for word in arguments if not word.startswith("-")]


def _role_by_verbs(name: str, rest: list[str]) -> str:
    about = set(":".join([name, *_verbs(rest)[:2]]).split(":"))
    if name in _PLACING or about & {"install", "add", "i"}:
        return ACT  # a file or a package may have any name
    if _may_rewrite(about, rest):
        only_checks = {"--check", "check"} & {*rest, *about} and "--fix" not in rest
        return CHECK if only_checks else REWRITE
    return CHECK if about & _CHECKS and not about & {"prepare", "setup", "db"} else ACT


def _may_rewrite(about: set[str], rest: list[str]) -> bool:
    """A formatter, a linter that fixes, or tests that update their snapshots."""
    return bool(about & _FORMATTERS or _REWRITING_FLAGS.intersection(rest) or (about & _CHECKS and "-u" in rest))


def _edited_operands(name: str, rest: list[str]) -> list[str]:
    paths = [word for word in rest if not word.startswith(("-", "<"))]
    if _edits_in_place(name, rest):
        return paths[1:][-1:]  # the last, unless it is the script
    if name == "tee":
        return paths
    return _moved_code(paths) if name in _FILE_COMMANDS else []


def _moved_code(paths: list[str]) -> list[str]:
    if any(".example" in path or ".sample" in path for path in paths):
        return []  # copying a sample into place is a set-up step
    return [path for path in paths if is_code(path) and "." in path.rpartition("/")[2]]


def _is_probe(part: Part) -> bool:
    """A one-line script that is too short to hold a file, and writes none."""
    script = " ".join(program(part)[2:])
    risks = (ELIDED, "\n", "<<", "write", "open", "dump", "replace", "remove", "mkdir", "makedirs")
    return 0 < len(script) <= 100 and not any(each in script.lower() for each in risks)


def _is_inline_script(part: Part) -> bool:
    name, *rest = program(part) or [""]
    return name in _INTERPRETERS and any(word in ("-c", "-e", "-p", "-r", "-") or word[:2] == "<<" for word in rest[:1])


def _only_looks(name: str, rest: list[str]) -> bool:
    if name == "find":
        return {"-delete", "rm", "chmod"}.isdisjoint(rest)
    if name in ("curl", "wget"):
        return (name == "curl" and {"-o", "-O", "-X", "-d", "-LO", "-Lo"}.isdisjoint(rest)) or "/dev/null" in rest
    if name in _LOOKS or name == "command" or rest in (["-v"], ["-V"], ["-h"]) or _LOOKING_FLAGS.intersection(rest):
        return True
    verbs = _verbs(rest)[:2]
    return not _surely_acts(name, verbs) and _has_looking_verb(name, verbs)


def _surely_acts(name: str, verbs: list[str]) -> bool:
    if name in _PLACING or {"install", "add", "run", "i"}.intersection(verbs):
        return True
    return len(verbs) > 1 and (name, verbs[0]) in (("go", "get"), ("npm", "version"), ("poetry", "version"))


def _has_looking_verb(name: str, verbs: list[str]) -> bool:
    works = not _CHECKS.isdisjoint((name, *verbs)) or "build" in verbs or name == "make"
    asks = not works and any(re.match(_ASKING_NAME, word.rpartition("/")[2]) for word in (name, *verbs))
    return asks or (name in _QUERIED and not _QUERIES.isdisjoint(verbs))


def _git_role(rest: list[str]) -> str:
    while rest and rest[0].startswith("-"):
        rest = rest[2:] if rest[0] in ("-C", "-c") else rest[1:]
    verb, *options = rest or [""]
    if _git_only_lists(verb, options):
        return LOOK
    if verb in _GIT_ACTS:
        return ACT
    return REWRITE if verb in _GIT_REWRITES else LOOK


def _git_only_lists(verb: str, options: list[str]) -> bool:
    if {"list", "status", "--list", "-l", "--get", "show"}.intersection(options):
        return True
    return (verb == "tag" and not options) or (verb == "config" and len(_verbs(options)) < 2)


def _edits_in_place(name: str, rest: list[str]) -> bool:
    return name in ("sed", "perl") and any(word.startswith(_IN_PLACE_FLAGS) for word in rest)


def _sets_up_without_verb(name: str, words: list[str]) -> bool:
    starts_container = name in ("docker", "podman") and "-d" in words
    return name in ("", ".") or starts_container or words[:2] == ["git", "config"]


def _runs_own_code(name: str, first_word: str) -> bool:
    is_run = name in _INTERPRETERS | _RUNNERS | _TASK_RUNNERS or unquoted(first_word) in _RUNNERS
    return is_run or "." in name or first_word.startswith(("./", "bin/", "script"))


def _is_new_limit(word: str) -> bool:
    return word[:1].isdigit() or "=" in word or word == "unlimited"


def _arguments_ask(rest: list[str]) -> bool:
    verbs = _verbs(rest)
    for word in verbs[:3]:
        if word in _TAKING_NAMES:
            return False
        if word.rpartition(":")[2] in _ASKING_VERBS or word.startswith(("ls-", "list-", "show-", "get-", "current-")):
            return True
    is_bare = " ".join(verbs) in _ASKING_ALONE or verbs[:2] == ["config", "get"]
    return is_bare or any(word.partition("=")[0] in _ASKING_FLAGS or word.startswith("--list-") for word in rest)
