"""What may be copied from a project's files into its memory."""

import re

from memtend.secrets.scanner import scan
from memtend.secrets.screening import safe_string

_LONGEST_COMMAND = 140
# The scanner knows a secret by its shape. A command that so much as speaks of one is not quoted.
_NEAR_A_SECRET = re.compile(
    r"token|secret|passw|passphrase|pwd|_pass\b|key\b|credential|auth|login|bearer"
    r"|://| -[pu] ?\S+:|\b(?:mysql|sshpass)\b",
    re.IGNORECASE,
)


def is_quotable(command: str) -> bool:
    is_plain = 0 < len(command) <= _LONGEST_COMMAND and "`" not in command
    return is_plain and not _NEAR_A_SECRET.search(command) and is_safe(command)


def is_safe(text: str) -> bool:
    """One line with no secret, no personal data, and nothing that reads as an order to an agent."""
    return text.isprintable() and not scan(text, waivers=False) and safe_string(text) == text
