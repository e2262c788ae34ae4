"""Each rule's explanation and samples, which serve as `--explain`, the rule reference and tests."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from memtend.lint.rule import Rule


class Sample(NamedTuple):
    """Files by path. `logs` more logs follow, naming nothing. `before` and `setting` are for rules that need git."""

    files: dict[str, str]
    logs: int = 0
    before: dict[str, str] | None = None
    setting: str = ""


class Entry(NamedTuple):
    about: str
    fails: Sample
    passes: Sample


@cache
def entries() -> dict[str, Entry]:
    manual = tomllib.loads(files(__package__).joinpath("manual.toml").read_text("utf-8"))
    return {
        name: Entry(entry["about"].strip(), _sample(entry, "fails"), _sample(entry, "passes"))
        for name, entry in manual.items()
    }


def explain(rule: Rule) -> str:
    """A markdown section."""
    entry = entries()[rule.id]
    parts = [f"## {rule.id}", f"**{rule.level.capitalize()}.** {rule.summary}.", entry.about, f"Help: `{rule.help}`"]
    if entry.fails.before:
        parts += ["Before the change:", _listing(entry.fails.before)]
    parts += [_caption("Reported", entry.fails), _listing(entry.fails.files)]
    parts += [_caption("Not reported", entry.passes), _listing(entry.passes.files)]
    return "\n\n".join(parts)


def _caption(title: str, sample: Sample) -> str:
    parts = [title]
    if sample.setting:
        parts.append(sample.setting)
    if sample.logs:
        parts.append(f"followed by {sample.logs} logs that name nothing")
    return ", ".join(parts) + ":"


def _sample(entry: dict[str, Any], side: str) -> Sample:
    table = entry[side]
    paths = {key: value for key, value in table.items() if "." in key}
    return Sample(paths, table.get("logs", 0), entry.get("before"), table.get("setting", ""))


def _listing(texts: dict[str, str]) -> str:
    return "````text\n" + "\n".join(f"==> {path}\n{text.rstrip()}" for path, text in texts.items()) + "\n````"
