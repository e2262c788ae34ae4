"""This install of memtend: where it is, and what comes with it: the protocol, hooks, skills and templates."""

import os
import shutil
import sys
import sysconfig
from functools import cache

import jinja2

from memtend.core import layout
from memtend.core.text import Source


def location() -> str:
    """The console script of the install that is running, or ""."""
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    folders = [os.path.dirname(sys.executable), *(sysconfig.get_path("scripts", scheme) for scheme in schemes)]
    found = shutil.which("memtend", path=os.pathsep.join(folders)) or shutil.which("memtend")
    return os.path.abspath(found).replace(os.sep, "/") if found else ""


_HERE = os.path.dirname(os.path.abspath(__file__))


def folder() -> str:
    """Where the shipped files are: inside the package in a wheel, or in the checkout for an editable install."""
    package = os.path.dirname(_HERE)
    inside = os.path.join(package, "shipped")
    return inside if os.path.isdir(inside) else os.path.dirname(os.path.dirname(package))


def read(path: str) -> str:
    with open(os.path.join(folder(), path), "rb") as file:
        return Source.decode(file.read()).text


def skill_names() -> list[str]:
    return sorted(entry.name for entry in os.scandir(os.path.join(folder(), layout.SKILLS)) if entry.is_dir())


def render(template: str, **values: object) -> str:
    """Nothing is escaped here: values must already be fit for the file's format."""
    return _environment().get_template(f"{template}.jinja").render(values, layout=layout)


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(os.path.join(_HERE, "templates")),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
