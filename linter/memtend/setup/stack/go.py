"""Go: modules and workspaces."""

import re

from memtend.setup.stack import claims
from memtend.setup.stack.claims import LINT, PACKAGE, VERSION, Claim, Found, Task
from memtend.setup.stack.folder import Folder


def read(folder: Folder) -> Found:
    work = folder.file("go.work")
    yield from claims.members(work, [line[1] for line in work.find(r"(?:use )?\./(\S+)$")])
    if not (file := folder.file("go.mod")):
        return
    for line in file.find(r"go ([\w.]+)$"):
        yield from claims.language("Go", file, line[1], file.has(line[0]))
    yield from claims.language("Go", file)
    for line in file.find(r"toolchain (\S+)$"):
        yield Claim(VERSION, f"For development, `{file.path}` selects the toolchain `{line[1]}`.", [file.has(line[0])])
    for line in file.find(r"module (\S+)$"):
        yield Claim(PACKAGE, f"`{file.path}` describes the module `{line[1]}`.", [file.has(line[0])])
    if sums := folder.file("go.sum"):
        yield Claim(claims.MANAGER, f"Go modules keeps its checksums in `{sums.path}`.", [sums.exists()])
    required = "\n".join(re.findall(r"^require *(\([^()]*+\)|.*)", file.text, re.MULTILINE))
    direct = re.findall(r"^[ \t]*+([\w./-]++)[ \t]++v\S++(?![ \t]*// indirect)", required, re.MULTILINE)
    yield from claims.dependencies(file, direct)
    if linter := folder.file(".golangci.yml", ".golangci.yaml", ".golangci.toml"):
        yield Task(LINT, "golangci-lint run", linter.exists())
    yield from claims.built_in("Go", file, test="go test ./...", lint="go vet ./...", build="go build ./...")
