"""Failures that are expected, and so are shown as a message rather than a traceback."""


class MemtendError(Exception):
    """Says what is wrong and, in `help`, what to do about it."""

    exit_code = 1

    def __init__(self, message: str, help: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.help = help


class Refusal(MemtendError):
    """The request was understood, and carrying it out would be wrong or unsafe."""


class UsageError(MemtendError):
    """The request makes no sense here: a bad argument, or no memory."""

    exit_code = 2


class NoMemory(UsageError):
    """`folder` is where the search started."""

    def __init__(self, message: str, help: str, folder: str) -> None:
        super().__init__(message, help)
        self.folder = folder


class UnknownFact(UsageError):
    def __init__(self, fact_id: str, help: str) -> None:
        super().__init__(f'no fact has the id "{fact_id}"', help)
        self.fact_id = fact_id


class Unreadable(Refusal):
    """A file is there but may not be read: a link, too large, or closed to us."""


def did_you_mean(word: str, choices: list[str]) -> str:
    """A help line that names the nearest choice, or nothing when none is near."""
    from difflib import get_close_matches  # not at the top: every hook imports this module

    near = get_close_matches(word[:200], choices, n=1, cutoff=0.7)
    return f'did you mean "{near[0]}"?' if near else ""
