"""One folder of a project, and its files as the readers see them."""

import json
import re
import tomllib
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple
from xml.etree import ElementTree

import yaml

from memtend.checks import config_files
from memtend.checks.code import Code
from memtend.checks.items import DEFINES, HAS, SETS, USES, Check, bare_line


class Unparsed(Exception):
    """A file that is not in the format that its name promises."""


class File(NamedTuple):
    """False if it is absent. Its methods make the checks that tie a claim to it."""

    path: str
    text: str
    is_there: bool

    def __bool__(self) -> bool:
        return self.is_there

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def toml(self) -> Any:
        return self._parsed(tomllib.loads)

    def json(self) -> Any:
        return self._parsed(lambda text: json.loads(text or "{}"))

    def yaml(self) -> Any:
        # The base loader builds nothing but strings, lists and dictionaries, so 3.10 stays "3.10".
        return self._parsed(lambda text: yaml.load(text, yaml.BaseLoader))

    def xml(self) -> ElementTree.Element:
        """Tags lose their namespace."""
        root: ElementTree.Element = self._parsed(lambda text: ElementTree.fromstring(text.strip()))
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        return root

    def find(self, pattern: str) -> list[re.Match[str]]:
        """The lines that start with the pattern, without their indentation and any comment at the end."""
        return [found for line in self.text.split("\n") if (found := re.match(pattern, bare_line(line)))]

    def exists(self) -> Check:
        return Check(self.path)

    def defines(self, name: str) -> Check:
        return Check(self.path, DEFINES, name)

    def uses(self, name: str) -> Check:
        return Check(self.path, USES, name)

    def has(self, line: str) -> Check:
        return Check(self.path, HAS, value=bare_line(line))

    def sets(self, key: str, value: str) -> Check:
        return Check(self.path, SETS, key, config_files.spelled(value))

    def _parsed(self, parse: Callable[[str], Any]) -> Any:
        try:
            return parse(self.text)
        except (ValueError, RecursionError, yaml.YAMLError, ElementTree.ParseError) as error:
            # The parser's own message may quote the file, and so a secret.
            line = re.search(r"\bline (\d+)", str(error))
            raise Unparsed(f"{self.path}:{line[1]}" if line else self.path) from None


class Folder:
    """`path` is "" for the top. `below` is every file under it that git does not ignore, from here."""

    def __init__(self, code: Code, path: str, below: Sequence[str], top: "Folder | None" = None) -> None:
        self._code = code
        self.path = path
        self.below = below
        self.top = top or self
        self._known = frozenset(below)

    def file(self, *names: str) -> File:
        """The first of these that is there."""
        for name in names:
            path = f"{self.path}/{name}".removeprefix("/")
            if name in self._known and self._code.exists(path):
                return File(path, self._code.text(path) or "", is_there=True)
        return File("", "", is_there=False)

    def files(self, glob: str) -> list[File]:
        names = [name for name in self.below if name.count("/") == glob.count("/") and fnmatchcase(name, glob)]
        return list(filter(None, map(self.file, sorted(names))))


def at(document: Any, key: str) -> Any:
    """The value at a dotted key, or None."""
    for part in key.split("."):
        document = document.get(part) if isinstance(document, dict) else None
    return document


def text_at(document: Any, key: str) -> str:
    value = at(document, key)
    return value if isinstance(value, str) else ""


def names_at(document: Any, key: str) -> list[str]:
    """The keys of a table, the strings of a list, or a string alone."""
    return [each for each in items_at(document, key) if isinstance(each, str)]


def items_at(document: Any, key: str) -> list[Any]:
    value = at(document, key)
    return list(value) if isinstance(value, dict | list) else [value] if value else []
