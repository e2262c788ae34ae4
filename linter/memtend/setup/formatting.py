"""What a file says, apart from how a formatter has laid it out."""

import html
import re

import pyromark
import yaml

from memtend.harnesses.harness import instruction_files

_FRONT_MATTER = re.compile(r"---\n(.*?)\n---\n", re.S)
_COMMENT = re.compile(r"(?<!\S)#.*")
# A list's items are paragraphs only when blank lines part them.
_LAYOUT = re.compile(r"\s+|</?p>")


def of(path: str, text: str) -> str:
    """The same for two markdown or YAML texts that differ only in style. Any other text stands for itself."""
    if path.endswith((".yml", ".yaml")):
        return _yaml(text)
    if not path.endswith((".md", ".mdc", *instruction_files())):
        return text
    if header := _FRONT_MATTER.match(text):
        return _yaml(header[1]) + _markdown(text[header.end() :])
    return _markdown(text)


def _markdown(text: str) -> str:
    rendered = pyromark.html(text.encode(errors="replace").decode(), options=pyromark.Options.ENABLE_TABLES)
    return html.unescape(_LAYOUT.sub("", rendered))


def _yaml(text: str) -> str:
    """From the parser's events, since aliases can make the loaded value enormous."""
    try:
        events = [f"{type(event).__name__} {getattr(event, 'value', '')}" for event in yaml.parse(text)]
    except yaml.YAMLError:
        return text
    return "\n".join([*events, *(comment.rstrip() for comment in _COMMENT.findall(text))])
