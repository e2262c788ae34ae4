"""How likely a command that acts is to be the cure for a failure."""

import re

from memtend.learn import roles
from memtend.learn.roles import word_set
from memtend.learn.shell import Part, inside, unquoted

# These surely change something: a set-up step, a build, a file command.
SETS_UP, BUILDS, PLACES = "sets up", "builds", "places"
# These may only be probes: one that names something to set up, the project's own script or task, an unknown program.
ON_TOPIC, OWN, FOREIGN = UNSURE = "on topic", "own", "foreign"

_TASK_RUNNERS = word_set("make just task rake mvn gradle sh bash zsh")
_SETTING_UP = word_set(
    "install i ci add get sync restore fetch pull download update upgrade tidy vendor init setup bootstrap configure "
    "prepare migrate makemigrations seed generate gen codegen protoc rebuild sysctl clean clear prune reset up start "
    "restart login use activate source export unset ulimit chmod chown ln kill pkill fuser create createdb venv "
    "enable link set"
)
_SET_UP_TOPICS = word_set(
    "deps dependency dependencies config migration migrations db fixtures proto submodule lfs cache"
)
_ASKING = word_set(
    "status list ls show info versions tree graph history heads current pending outdated audit view print "
    "describe inspect why metadata whoami logs ps search validate doctor diff"
)
_ASKING_FLAGS = word_set("--list --status --show --print --query --display --get --check --plan --pretend --info")
_QUERIES = ("select ", "show ", "describe ", "explain ", "\\d", "\\l", ".tables", ".schema")
_ASKING_ALONE = ("version", "submodule", "lfs env", "dependencies", "compose config")
# Where one of these stands, the words after it are names.
_TAKING_NAMES = word_set("install i add remove uninstall up start restart pull create use set")


def purpose(part: Part) -> str:
    words = roles.program(part)
    name = "".join(words[:1])
    named = " ".join(word.rpartition("/")[2] for word in words[:5] if not word.startswith("-"))
    pieces = set(re.split(r"[\W_]+", named.lower()))
    runs_container = name in ("docker", "podman") and "-d" in words
    if name in ("", ".") or pieces & _SETTING_UP or runs_container or words[:2] == ["git", "config"]:
        return SETS_UP
    if pieces & {"build", "compile"}:
        return BUILDS
    if name in roles.PLACING:
        return PLACES
    if pieces & _SET_UP_TOPICS:
        return ON_TOPIC
    is_run = name in roles.INTERPRETERS | roles.RUNNERS | _TASK_RUNNERS or unquoted(part.words[0]) in roles.RUNNERS
    return OWN if is_run or "." in name or part.words[0].startswith(("./", "bin/", "script")) else FOREIGN


def only_asks(part: Part) -> bool:
    """Like `db:migrate:status`: it may fail in a way worth learning from, but it mends nothing."""
    name, *rest = roles.program(part) or [""]
    verbs = [word.lower() for word in rest if not word.startswith("-")]
    if name in ("ulimit", "sysctl"):
        return not any(word[:1].isdigit() or "=" in word or word == "unlimited" for word in verbs)
    if name in roles.PLACING:
        return False
    if (name == "make" and "-n" in rest) or any(word.lower().startswith(_QUERIES) for word in rest):
        return True
    for word in verbs[:3]:
        if word in _TAKING_NAMES:
            return False
        if word.rpartition(":")[2] in _ASKING or word.startswith(("ls-", "list-", "show-", "get-", "current-")):
            return True
    is_bare = " ".join(verbs) in _ASKING_ALONE or verbs[:2] == ["config", "get"]
    return is_bare or any(word.partition("=")[0] in _ASKING_FLAGS or word.startswith("--list-") for word in rest)


def operands(part: Part) -> list[str]:
    """Its words as paths from the root, though most are none."""
    return [inside(part.folder, word.rpartition("=")[2]) for word in part.words[1:]]
