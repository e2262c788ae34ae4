"""TODO."""

import os
from collections.abc import Mapping, Sequence

from memtend.core import layout
from memtend.core.errors import Refusal, UsageError
from memtend.core.text import Source, Splice, count
from memtend.secrets.scanner import replacement, scan
from memtend.store import files
from memtend.write import session_log
from memtend.write.draft import Draft
from memtend.write.writer import Receipt, Writer


def _read(root: str, path: str) -> bytes:
    if not os.path.isfile(files.locate(root, path)):
        raise UsageError(f"{path} is not a file", "name files in the repository, or folders under memory/")
    data = files.read_optional(root, path) or b""
    if b"\0" in data:
        raise Refusal(f"{path} is not UTF-8 text, so it cannot be redacted", "save it as UTF-8")
    return data


def plan_redaction(draft: Draft, contents: Mapping[str, bytes]) -> None:
    """Replace secrets in these files. Waived lines stay, and outside memory/ so does personal data."""
    draft.result["places"] = []
    for path, data in contents.items():
        source = Source.decode(data)
        if secrets := scan(source.text, personal=layout.in_memory(path)):
            if draft.before.has(path):
                draft.named.update(fact.id for fact in draft.before.file(path).facts)
            else:
                draft.outside[path] = data
            draft.put(path, source.splice(Splice(each.start, each.end, replacement(each)) for each in secrets))
            places = [{"path": path, "line": source.line(each.start), "kind": each.kind} for each in secrets]
            draft.result["places"] += places
            draft.messages += [f"{path}:{place['line']}: redacted {place['kind']}" for place in places]
            if not all(secret.personal for secret in secrets):
                draft.warnings[:] = ["a credential that was ever committed stays in git's history: rotate it"]
    if draft.changes:
        session_log.mention(draft, f"redacted {count(len(draft.result['places']), 'value')}")
    else:
        draft.messages.append(f"nothing to redact in {count(len(contents), 'file')}")


def redact(writer: Writer, names: Sequence[str] = ()) -> Receipt:
    """`names` are files, or folders of memory, relative to the working directory. The default is all of memory/."""

    def plan(draft: Draft) -> None:
        contents: dict[str, bytes] = {}
        for name in names or [os.path.join(writer.root, layout.MEMORY)]:
            path = files.relative(name, writer.root)
            within = [each for each in draft.before.paths if path == "." or f"{each}/".startswith(f"{path}/")]
            contents |= {each: draft.before.snapshot.read(each) for each in within} or {path: _read(writer.root, path)}
        plan_redaction(draft, {path: data for path, data in contents.items() if b"\0" not in data})

    return writer.write(plan)
