"""What a command is for, and what kind of file a path names."""

import re

from memtend.learn.shell import ELIDED, Part, inside, unquoted

# Changes nothing that could mend a failure; edits files that it names; rewrites code in ways that cannot be seen;
# tests or lints; anything else.
LOOK, EDIT, REWRITE, CHECK, ACT = "look", "edit", "rewrite", "check", "act"


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_WRAPPERS = word_set("sudo env timeout nohup nice command exec xargs npx bunx uvx")
RUNNERS = word_set("uv poetry pipenv pdm hatch bundle pnpm yarn npm bun")
INTERPRETERS = word_set("python py node ruby perl php deno")
_LOOKS = word_set(
    "ls ll dir cat bat head tail less more grep egrep fgrep rg ag ack find fd tree wc sort uniq cut tr awk sed jq yq "
    "diff cmp comm file stat du df pwd echo printf which whereis type whoami id uname hostname date printenv ps pgrep "
    "top lsof netstat ss sleep wait true false : test [ [[ nl od xxd strings realpath readlink basename dirname man "
    "ping dig nslookup free uptime nproc ldd sha256sum md5sum column seq set popd exit clear history jobs read for fi "
    "done } case esac tee journalctl pg_isready nc memtend memory-lint get-content get-childitem select-string"
)
_QUERIES = word_set(
    "list ls ps show view info status logs log inspect describe get images version help outdated freeze why search "
    "tree top diff doctor which whoami policy env"
)
_QUERIED = word_set(
    "npm pnpm yarn pip uv poetry conda gem bundle cargo go docker podman docker-compose kubectl helm gh brew apt "
    "apt-cache systemctl terraform rustup composer dotnet flutter nvm pyenv"
)
# In any program's verb or script's name.
_ASKING = r"(?:show[a-z]*|list|ls|get(?=-)|describe|print|debug|inspect|status|repro|scratch|ping)(?![a-z])"
_GIT_ACTS = word_set(
    "submodule lfs config clone init clean tag push fetch commit worktree update-index sparse-checkout"
)
_GIT_REWRITES = word_set(
    "checkout switch restore reset stash revert pull merge rebase cherry-pick apply am mv rm bisect"
)
_CHECKS = word_set(
    "test tests t check lint vet clippy typecheck type-check e2e verify pytest unittest tox nox jest vitest mocha "
    "rspec phpunit ctest mypy pyright tsc eslint flake8 pylint ruff rubocop shellcheck golangci-lint pre-commit"
)
_FORMATTERS = word_set("fmt format fix black isort prettier gofmt goimports rustfmt clang-format spotlessapply patch")
_REWRITING_FLAGS = word_set("--fix --write --autocorrect --update-snapshots --updateSnapshot --snapshot-update")
_ASKING_FLAGS = word_set("--version -version --help --dry-run")
_FILE_COMMANDS = word_set("cp mv rm touch")
# Their operands are names, not verbs.
PLACING = _FILE_COMMANDS | word_set("mkdir chmod chown ln createdb export source")
_CODE = word_set(
    "py pyi js jsx mjs cjs ts tsx vue svelte rs go java kt scala c h cc cpp hpp cs fs rb php swift m dart ex exs erl "
    "hs ml clj lua r jl zig sh bash sql css scss html erb md rst snap proto tf ipynb"
)
_CODE_AS_CONFIG = (".config.", "rc.", "conftest.py", "setup.py", "settings.py", "build.rs", "mix.exs", "package.swift")
SCRATCH_FOLDERS = ("/tmp/", "/var/folders/")
_TEST_FOLDERS = word_set("test tests spec __tests__ testdata fixtures __snapshots__")
_SOURCE_FOLDERS = word_set("src lib app pkg internal locales templates public docs")
_TOOL_FOLDERS = word_set("node_modules build dist target .venv vendor")


def program(part: Part) -> list[str]:
    """A part's words from the program that does the work, which is in lower case and has no folder or version."""
    words = [unquoted(word) for word in part.words]
    while words:
        name = words[0].replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
        name = plain if (plain := name.rstrip("0123456789.")) in ("python", "pip") else name
        if name in _WRAPPERS and words[1:2] != ["-v"]:
            words = words[1:]
            while words and (words[0].startswith("-") or words[0][:1].isdigit() or "=" in words[0]):
                del words[0]
        elif len(words) > 2 and (
            (words[1] == "-m" and name == "python") or (words[1] in ("run", "exec") and name in RUNNERS)
        ):
            words = words[2:]
        else:
            return [name, *words[1:]]
    return []


def role(part: Part) -> str:
    name, *rest = program(part) or [""]
    if name == "git":
        return _git_role(rest)
    verbs = [word.lower() for word in rest if not word.startswith("-")][:2]
    if edited(part):
        return EDIT
    if not name:
        return ACT if part.settings else LOOK
    if name in ("sed", "perl") and _in_place(rest):
        return REWRITE
    if _only_looks(name, rest, verbs):
        return LOOK
    if name == ELIDED or _is_inline_script(part):
        return CHECK if _is_probe(part) else REWRITE
    # A file or a package may have any name.
    about = {piece for word in (name, *verbs) for piece in word.split(":")}
    if name in PLACING or about & {"install", "add", "i"}:
        return ACT
    if about & _FORMATTERS or _REWRITING_FLAGS.intersection(rest) or (about & _CHECKS and "-u" in rest):
        return CHECK if {"--check", "check"} & {*rest, *about} and "--fix" not in rest else REWRITE
    return CHECK if about & _CHECKS and not about & {"prepare", "setup", "db"} else ACT


def edited(part: Part) -> list[str]:
    """The files that a part writes text into, and the code that it moves or removes."""
    name, *rest = program(part) or [""]
    operands = [word for word in rest if not word.startswith(("-", "<"))]
    paths = list(part.writes) if name in _LOOKS or not name else []
    if name in ("sed", "perl") and _in_place(rest):
        paths += operands[1:][-1:]
    elif name == "tee":
        paths += operands
    elif name in _FILE_COMMANDS and not any(".example" in word or ".sample" in word for word in operands):
        paths += [path for path in operands if is_code(path) and "." in path.rpartition("/")[2]]
    return [inside(part.folder, path) for path in paths if not is_scratch(unquoted(path))]


def without_content(part: Part, line_writes: bool) -> Part:
    """The part without text that is bound for a file, or is itself a program."""
    name, *rest = program(part) or [""]
    kept = part.words[: len(part.words) - len(rest)]
    if name in ("echo", "printf", "set-content", "add-content") and (line_writes or "-" in name):
        return part._replace(words=(*kept, ELIDED))
    if name in ("sed", "perl") and _in_place(rest):
        return part._replace(words=(*kept, "-i", ELIDED, *part.words[-1:]))
    if _is_inline_script(part) and not _is_probe(part):
        return part._replace(words=(*kept, "-c", ELIDED))
    return part._replace(words=tuple(ELIDED if "\n" in word else word for word in part.words))


def _is_probe(part: Part) -> bool:
    """A one-line script that is too short to hold a file, and writes none."""
    script = " ".join(program(part)[2:])
    risks = (ELIDED, "\n", "<<", "write", "open", "dump", "replace", "remove", "mkdir", "makedirs")
    return 0 < len(script) <= 100 and not any(each in script.lower() for each in risks)


def _is_inline_script(part: Part) -> bool:
    name, *rest = program(part) or [""]
    return name in INTERPRETERS and any(word in ("-c", "-e", "-p", "-r", "-") or word[:2] == "<<" for word in rest[:1])


def is_code(path: str) -> bool:
    """Code, tests and prose, as against what sets a project up: manifests, build files and configuration."""
    *folders, name = path.lower().split("/")
    if _TOOL_FOLDERS.intersection(folders) or (any(mark in name for mark in _CODE_AS_CONFIG) and "src." not in name):
        return False
    configures = any(mark in path.lower() for mark in ("config", "settings", "application", "env", "package.json"))
    is_content = not configures and not _SOURCE_FOLDERS.isdisjoint(folders)
    return is_content or name.rpartition(".")[2] in _CODE or bool(_TEST_FOLDERS.intersection(folders))


def is_scratch(path: str) -> bool:
    return path.startswith((*SCRATCH_FOLDERS, "memory/")) or path.endswith((".log", ".out")) or path == ELIDED


def _only_looks(name: str, rest: list[str], verbs: list[str]) -> bool:
    if name == "find":
        return {"-delete", "rm", "chmod"}.isdisjoint(rest)
    if name in ("curl", "wget"):
        return (name == "curl" and {"-o", "-O", "-X", "-d", "-LO", "-Lo"}.isdisjoint(rest)) or "/dev/null" in rest
    if name in _LOOKS or name == "command" or rest in (["-v"], ["-V"], ["-h"]) or _ASKING_FLAGS.intersection(rest):
        return True
    if name in PLACING or {"install", "add", "run", "i"}.intersection(verbs):
        return False
    if len(verbs) > 1 and (name, verbs[0]) in (("go", "get"), ("npm", "version"), ("poetry", "version")):
        return False
    works = not _CHECKS.isdisjoint((name, *verbs)) or "build" in verbs or name == "make"
    asks = not works and any(re.match(_ASKING, word.rpartition("/")[2]) for word in (name, *verbs))
    return asks or (name in _QUERIED and not _QUERIES.isdisjoint(verbs))


def _git_role(rest: list[str]) -> str:
    while rest and rest[0].startswith("-"):
        rest = rest[2 if rest[0] in ("-C", "-c") else 1 :]
    verb, *options = rest or [""]
    lists = {"list", "status", "--list", "-l", "--get", "show"}.intersection(options)
    if lists or (verb == "tag" and not options) or (verb == "config" and sum(w[:1] != "-" for w in options) < 2):
        return LOOK
    return ACT if verb in _GIT_ACTS else REWRITE if verb in _GIT_REWRITES else LOOK


def _in_place(options: list[str]) -> bool:
    return any(word.startswith(("-i", "-pi", "-Ei", "-ri", "-0pi", "--in-place")) for word in options)
