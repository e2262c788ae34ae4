"""Redacting secrets in files that already hold them."""

import os
from collections.abc import Sequence

from memtend.core import layout
from memtend.core.errors import Refusal, UsageError
from memtend.core.memory import Memory
from memtend.core.text import Source, Splice, count
from memtend.secrets.scanner import replacement, scan
from memtend.store import files
from memtend.write import session_log
from memtend.write.draft import Draft
from memtend.write.writer import Receipt, Writer


def redact(writer: Writer, names: Sequence[str] = ()) -> Receipt:
    """`names` are files, or folders of memory, relative to the working directory. The default is all of memory."""
    return writer.write(lambda draft: _plan_redaction(draft, writer.root, names), in_place=True)


def _plan_redaction(draft: Draft, root: str, names: Sequence[str]) -> None:
    contents: dict[str, bytes] = {}
    for name in names or [os.path.join(root, layout.MEMORY)]:
        contents.update(_text_files(draft.before, root, files.relative(name, root)))
    draft.result["places"] = []
    for path, data in contents.items():
        _redact_file(draft, path, data)
    if draft.changes:
        session_log.mention(draft, f"redacted {count(len(draft.result['places']), 'value')}")
    else:
        draft.messages.append(f"nothing to redact in {count(len(contents), 'file')}")


def _text_files(memory: Memory, root: str, path: str) -> dict[str, bytes]:
    """The content of the memory's text files at or under a path; if it has none there, of that one file."""
    within = [each for each in memory.paths if path == "." or f"{each}/".startswith(f"{path}/")]
    if not within:
        return {path: _read_outside_memory(root, path)}
    contents = {each: memory.snapshot.read(each) for each in within}
    return {each: data for each, data in contents.items() if b"\0" not in data}


def _read_outside_memory(root: str, path: str) -> bytes:
    if not os.path.isfile(files.locate(root, path)):
        raise UsageError(f"{path} is not a file", f"name files in the repository, or folders under {layout.MEMORY}/")
    data = files.read_optional(root, path) or b""
    if b"\0" in data:
        raise Refusal(f"{path} is not UTF-8 text, so it cannot be redacted", "save it as UTF-8")
    return data


def _redact_file(draft: Draft, path: str, data: bytes) -> None:
    """Waived lines stay as they are. Outside memory, so does personal data."""
    source = Source.decode(data)
    secrets = scan(source.text, personal=layout.in_memory(path))
    if not secrets:
        return
    if draft.before.has(path):
        draft.named.update(fact.id for fact in draft.before.file(path).facts)
    else:
        draft.outside[path] = data
    draft.put(path, source.splice(Splice(each.start, each.end, replacement(each)) for each in secrets))
    for secret in secrets:
        line = source.line(secret.start)
        draft.result["places"].append({"path": path, "line": line, "kind": secret.kind})
        draft.messages.append(f"{path}:{line}: redacted {secret.kind}")
    if not all(secret.personal for secret in secrets):
        draft.warnings[:] = ["a credential that was ever committed stays in git's history: rotate it"]
