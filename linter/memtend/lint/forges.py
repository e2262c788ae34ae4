"""Findings in the forms that forges show beside the code."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from typing import Any
from urllib.parse import quote

from memtend import __version__
from memtend.core.text import printable
from memtend.lint import manual
from memtend.lint.engine import RULES
from memtend.lint.rule import ERROR, NOTE, WARNING, Finding

# In a SARIF message square brackets make a link, and braces a placeholder.
_SARIF_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def github(findings: Sequence[Finding]) -> str:
    lines = []
    for found in findings:
        path = _escaped(found.path, "%25", {":": "%3A", ",": "%2C"})
        properties = f"file={path},line={found.line},col={found.column},title={found.rule}"
        level = "notice" if found.level == NOTE else found.level
        lines.append(f"::{level} {properties}::{_escaped(_text(found), '%25', {})}")
    return "\n".join(lines)


def azure(findings: Sequence[Finding]) -> str:
    """Azure has no level below a warning, so notes are plain log lines."""
    lines = []
    for found in findings:
        path = _escaped(found.path, "%AZP25", {"]": "%5D", ";": "%3B"})
        text = _escaped(_text(found), "%AZP25", {"##vso[": "## vso["})
        if found.level == NOTE:
            lines.append(f"note: {path}:{found.line}: {text}")
        else:
            place = f"sourcepath={path};linenumber={found.line};columnnumber={found.column}"
            lines.append(f"##vso[task.logissue type={found.level};{place};code={found.rule};]{text}")
    return "\n".join(lines)


def gitlab(findings: Sequence[Finding]) -> str:
    severities = {ERROR: "major", WARNING: "minor", NOTE: "info"}
    issues = [
        {
            "description": _text(found),
            "check_name": found.rule,
            "fingerprint": fingerprint,
            "severity": severities[found.level],
            "location": {"path": found.path, "lines": {"begin": found.line}},
        }
        for found, fingerprint in _fingerprinted(findings)
    ]
    return json.dumps(issues, indent=2)


def sarif(findings: Sequence[Finding]) -> str:
    rules = [
        {
            "id": rule.id,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": " ".join(manual.entries()[rule.id].about.split())},
            "help": {"text": rule.help},
            "defaultConfiguration": {"level": rule.level},
        }
        for rule in RULES.values()
    ]
    run = {
        "tool": {"driver": {"name": "memtend", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(found, fingerprint) for found, fingerprint in _fingerprinted(findings)],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


FORMATS: dict[str, Callable[[Sequence[Finding]], str]] = {
    "github": github,
    "gitlab": gitlab,
    "azure": azure,
    "sarif": sarif,
}


def _sarif_result(found: Finding, fingerprint: str) -> dict[str, Any]:
    region = {
        "startLine": found.line,
        "startColumn": found.column,
        "endLine": found.line,
        "endColumn": found.column + 1,
    }
    location = {"artifactLocation": {"uri": quote(found.path, errors="surrogateescape")}, "region": region}
    return {
        "ruleId": found.rule,
        "level": found.level,
        "message": {"text": _text(found).translate(_SARIF_ESCAPES)},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"primaryLocationLineHash": f"{fingerprint[:16]}:1"},
    }


def _text(found: Finding) -> str:
    detail = f"{found.detail}\n" if found.detail else ""
    return f"{found.message} [{found.rule}]\n{detail}help: {found.help}"


def _escaped(text: str, percent: str, more: dict[str, str]) -> str:
    for old, new in {"%": percent, "\r": "%0D", "\n": "%0A", **more}.items():
        text = text.replace(old, new)
    return printable(text)


def _fingerprinted(findings: Sequence[Finding]) -> Iterator[tuple[Finding, str]]:
    """Unique, and free of line numbers and counts, so that a finding keeps its identity while the file changes."""
    seen: Counter[tuple[str, str, str | None]] = Counter()
    for found in findings:
        key = found.rule, found.path, found.fact
        seen[key] += 1
        yield found, sha256(ascii((*key, seen[key])).encode()).hexdigest()
