"""The files that come with the package: the protocol, hooks and skills, and the templates."""

import os
from functools import cache
from typing import TYPE_CHECKING

from memtend.core.text import Source

if TYPE_CHECKING:
    from jinja2 import Environment

_HERE = os.path.dirname(os.path.abspath(__file__))


def folder() -> str:
    """A wheel holds them inside the package. An editable install reads the checkout, so that they are never stale."""
    package = os.path.dirname(_HERE)
    inside = os.path.join(package, "shipped")
    return inside if os.path.isdir(inside) else os.path.dirname(os.path.dirname(package))


def read(path: str) -> str:
    with open(os.path.join(folder(), path), "rb") as file:
        return Source.decode(file.read()).text


def skill_names() -> list[str]:
    return sorted(entry.name for entry in os.scandir(os.path.join(folder(), "agent-skills")) if entry.is_dir())


def render(template: str, **values: object) -> str:
    """Nothing is escaped here: values must already be fit for the file's format."""
    return _environment().get_template(f"{template}.jinja").render(values)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader(os.path.join(_HERE, "templates"))
    return Environment(loader=loader, undefined=StrictUndefined, keep_trailing_newline=True, trim_blocks=True)
