"""Ecosystems of which only the language and its version are read, and version managers that serve any language."""

from memtend.setup.stack import claims
from memtend.setup.stack.claims import Claim, Found
from memtend.setup.stack.folder import Folder

_MOST_TOOLS = 6


def language(name: str, manifest: str, version_line: str) -> claims.Reader:
    def read(folder: Folder) -> Found:
        if file := folder.file(manifest):
            for line in file.find(version_line):
                yield from claims.language(name, file, line[1], file.has(line.string))
            yield from claims.language(name, file)

    return read


def tool_versions(folder: Folder) -> Found:
    file = folder.file(".tool-versions")
    if lines := [line[0] for line in file.find(r"[\w-]+ [\w.+-]+$")][:_MOST_TOOLS]:
        text = f"For development, `{file.path}` selects {claims.listed(lines)}."
        yield Claim("versions", text, [file.has(line) for line in lines])
