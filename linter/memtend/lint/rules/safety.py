"""Text that must not be shared, or must not be obeyed."""

from collections.abc import Iterator

from memtend.core import layout
from memtend.core.facts import FactFile
from memtend.core.text import Source
from memtend.lint.rule import WARNING, Finding, Subject, rule
from memtend.secrets import screening

_WAIVE = "if it is not one, put lint:allow-secret-material on the line"
ROTATE = "A credential that was ever committed stays in git's history: rotate it."
CREDENTIAL = "possible credential"


@rule("secret-material", WARNING, "A credential or personal data", f"run: memtend redact; {_WAIVE}")
def secret_material(subject: Subject) -> Iterator[Finding]:
    for path in subject.memory_paths:
        for leak in screening.leaks(subject.memory, path):
            yield _leak(path, leak)
    for path, data in subject.configs.items():
        for leak in screening.locate_secrets(Source.decode(data), personal=False):
            yield _leak(path, leak)._replace(help=f"read it from the environment or a secret store; {_WAIVE}")


def _leak(path: str, leak: screening.Leak) -> Finding:
    return Finding(path, leak.line, f"{'personal data' if leak.personal else CREDENTIAL}: {leak.kind}", leak.column)


@rule(
    "suspicious-instruction",
    WARNING,
    "Text tries to give orders to the agent that reads it",
    "a person should find out who wrote it (git blame), and remove or reword it",
)
def suspicious_instruction(subject: Subject) -> Iterator[Finding]:
    memory = subject.memory
    for path in subject.memory_paths:
        if path.endswith(".md") and path not in layout.PROTOCOL_DOCUMENTS:
            for suspect in screening.suspects(memory, path):
                fact_id = _fact_at(memory.file(path), suspect.start)
                yield Finding(path, suspect.line, f"suspicious text: {suspect.reason}", suspect.column, fact_id)


def _fact_at(file: FactFile, offset: int) -> str | None:
    for fact in file.facts:
        if fact.start <= offset < fact.end:
            return fact.id
    return None
