"""What a fact's text claims, the code and manifests that it is held against, and contradictions."""

from functools import cached_property
from unittest import mock

from memtend.checks import contradictions, drift, recording, symbols
from memtend.checks.code import Code
from memtend.setup.stack import survey

from .inputs import SEPARATOR, Target, pair, pair_of, text_of


class _Tree(Code):
    """Files that are held in memory."""

    def __init__(self, files: dict[str, bytes]) -> None:
        super().__init__("")
        self._files = files

    @cached_property
    def paths(self) -> list[str]:
        return list(self._files)

    def exists(self, path: str) -> bool:
        return any(f"{each}/".startswith(f"{path}/") for each in self._files)

    def _read(self, path: str) -> bytes:
        return self._files.get(path, b"\0")

    def _grep(self, words: list[str]) -> list[tuple[str, str]]:
        return [(path, word) for path in self.paths for word in words if word in (self.text(path) or "")]


def claims(data: bytes) -> None:
    """Any text gives only checks that hold, and that can be stored."""
    code = _Tree({path: text.encode() for path, text in _SOURCES.items()})
    (checks,) = recording.checks_for([text_of(data)], code)
    assert all(recording.is_storable(check) and drift.verdict(check, code) == drift.HOLDS for check in checks)


def source_files(data: bytes) -> None:
    """Any source or config file can be asked about any name in it, and uses what it gives a value."""
    path, text = pair_of(data)
    if path not in _SOURCES:
        return
    read = symbols.read(path, text)
    for name in filter(None, [*read.names()[:8], "Client.send"]):
        read.defines(name), read.may_define(name), read.declares(name), read.uses(name)
        assert all(isinstance(value, str) and value for value in read.values(name))


def conflicts(data: bytes) -> None:
    """No text contradicts itself, and the order of two texts does not matter."""
    first, second = pair_of(data)
    assert not contradictions.conflict(first, first)
    assert bool(contradictions.conflict(first, second)) == bool(contradictions.conflict(second, first))


def manifests(data: bytes) -> None:
    """Any manifest gives facts of one line that forge nothing, and whose checks hold."""
    name, _, content = data.partition(SEPARATOR)
    if (path := text_of(name)) not in _MANIFESTS:
        return
    code = _Tree({path: content})
    with mock.patch.object(survey, "DiskCode", lambda root: code):
        found = survey.Survey("").facts
    for each in found:
        assert "\n" not in each.text and each.text.count("`") % 2 == 0
        assert "<!--" not in " ".join(each.text.split("`")[::2])  # outside its code spans
        assert each.checks and all(drift.verdict(check, code) == drift.HOLDS for check in each.checks)


_SOURCES = {
    "net.py": 'MAX_RETRIES = 5  # c\nclass Client(Base):\n    def send(self, timeout=30 * 1_000):\n        """d"""\n',
    "app.ts": "export const API_URL: string = `a${b}`; /* c */\nclass Client { send = (a) => { return 1 } }\n",
    "main.go": 'package main\nconst (\n\tWait = 30 * time.Second\n)\nfunc (c *Client) send() { x := "a" }\n',
    "App.java": "package a.b;\nclass Client { static final long MAX = 1000L; void send() {} }\n",
    "package.json": '{"scripts": {"test": "jest"}, "dependencies": {"react": "^18.2.0"}, "a": [1, {"b": null}]}',
    "tsconfig.jsonc": '{ // c\n"strict": true, }',
    "app.yml": "server: &a\n  port: 80\nb:\n  <<: *a\n  c: [d, e]\n---\nf: |\n  g\n",
    "app.toml": '[server]\nport = 80\nday = 2026-01-01\n[[a]]\nb = {c = "d"}\n',
    "app.ini": "[a]\nb = c ; d\nexport E='f' \\\n  g\n",
}
_MANIFESTS = {
    "Makefile": "test: a\n\tpytest -q\nlint:\n\t@ruff check\n",
    "justfile": "test *args:\n    cargo test\n",
    "Taskfile.yml": "tasks:\n  test:\n    cmds:\n      - go test\n",
    "pyproject.toml": '[project]\nname = "a"\nrequires-python = ">=3.11"\ndependencies = ["b>=1"]\n[tool.ruff]\n',
    "requirements.txt": "a==1.2\n-r b.txt\n",
    "tox.ini": "[tox]\nenvlist = py311\n[testenv]\ncommands = pytest\n",
    "package.json": '{"name": "a", "packageManager": "pnpm@9.1", "workspaces": ["b"], "scripts": {"test": "jest"}}',
    "Cargo.toml": '[package]\nname = "a"\nedition = "2021"\n[dependencies]\nb = "1"\n[workspace]\nmembers = ["c"]\n',
    "go.mod": "module a.b/c/v2\ngo 1.22\nrequire (\n\td.e/f v1.2.3\n)\n",
    "pom.xml": "<project><artifactId>a</artifactId><properties><java.version>17</java.version></properties></project>",
    "build.gradle": "plugins { id 'java' }\nsourceCompatibility = 17\ndependencies {\nimplementation 'a:b:1'\n}\n",
    "Gemfile": "ruby '3.2'\ngem 'rails', '~> 7'\ngroup :test do\ngem 'rspec'\nend\n",
    "composer.json": '{"name": "a/b", "require": {"php": "^8.2"}, "scripts": {"test": ["phpunit"]}}',
    "a.csproj": "<Project><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup></Project>",
    ".tool-versions": "nodejs 20.1.0\n",
    ".github/workflows/ci.yml": "on: [push]\njobs:\n  a:\n    steps:\n      - run: make test\n",
    ".gitlab-ci.yml": "test:\n  script:\n    - make test\n",
}
_CLAIMS = [
    b"`MAX_RETRIES` in `net.py` is 5, and `Client.send()` waits 30 seconds (see app.ts). We plan to drop it.",
    b'We use React 18; run `npm run test`. `server.port` is 80, not "81". `click>=8.1`',
]
_CONFLICTS = [
    pair("The timeout is 30 seconds in production.", "The timeout is 60 seconds in production."),
    pair("Always use `pnpm` for installs (CI too).", "Never use `pnpm` for installs; we don't retry."),
]
TARGETS = {
    "claims": Target(claims, _CLAIMS),
    "symbols": Target(source_files, [pair(*each) for each in _SOURCES.items()]),
    "contradictions": Target(conflicts, _CONFLICTS),
    "manifests": Target(manifests, [pair(*each) for each in _MANIFESTS.items()]),
}
