"""The line of an output that says what went wrong, and the signature by which that failure is known again.

Signatures are committed in facts. A change to `normal` or `signature` makes recorded lessons unrecognisable.
"""

import re
from zlib import crc32


def _phrases(text: str) -> list[str]:
    return text.split("|")


LINE_CHARACTERS = 200
_LONGEST_READ = 1000
_MOST_LINES = 8

# Something that the work needs is absent, stale or shut: the fault is in the setting, not in the code.
_SETTING = _phrases(
    "not found|no such file|no module named|cannot find module|cannot find package|could not find|couldn't find|"
    "can't find|unable to find|unable to locate|cannot open|can't open|could not open|cannot load|could not load|"
    "could not resolve|cannot resolve|can't resolve|failed to resolve|unable to resolve|not installed|"
    "not recognized|permission denied|access denied|eacces|enoent|eaddrinuse|econnrefused|connection refused|"
    "cannot connect|can't connect|could not connect|already in use|already allocated|not running|does not exist|"
    "doesn't exist|no such table|no such column|does not contain|missing|is not set|not configured|"
    "improperlyconfigured|environment variable|must be set|is required|requires |required,|not supported|"
    "unsupported|incompatible|out of date|outdated|out of sync|not in sync|stale|pending|please run|"
    "did not initialize|not initialized|out of memory|no space left|too many open files|credential|unauthorized|"
    "authentication|certificate|lock file|lockfile|is locked|no rule to make|outside a module|externally-managed|"
    "dubious ownership|who you are|not be found|inconsistent|has expired|unbound variable|bad interpreter|"
    "undefined reference|different node.js version"
)
# A test or a compiler objects to the code.
_CODE = _phrases(
    "assert|expected|expect(|--- fail|tomatch|nameerror|typeerror|attributeerror|referenceerror|nullpointer|"
    "in this scope|cannot find symbol|not assignable|mismatched types|undefined:|undeclared|would reformat|"
    "missing return|positional argument|missing field|missing semicolon|unused"
)
# It would have passed on another try.
_TRANSIENT = _phrases(
    "timed out|timeout|etimedout|econnreset|connection reset|temporar|try again|rate limit|too many requests|"
    "service unavailable|bad gateway|eai_again|socket hang up|deadline exceeded|unexpected eof"
)
_ERROR = _phrases(
    "error|exception|fatal|panic|fail|cannot |can't |could not |unable to |denied|invalid|refus|abort|err!"
)
# Lines that only say that something else failed.
_SUMMARY = _phrases(
    "make: ***|]: ***|elifecycle|traceback (most|see above|complete log|re-run maven|to rerun|for more information|"
    "errors occurred|could not compile|while importing|npm error code|npm err! code|short test summary|"
    "error collecting|aborted!|usage: |failed with an exception|failed to load config from|error during build:"
)
# These do too, unless the line goes on to say why.
_BARE = _phrases("exit code|exit status|exited with|build failed|build failure")
_ASIDES = ("warn", "npm warn", "[warn", "note:", "hint:", "help:", "info", "[info", "debug", "ok ", "pass", "✓", "✔")
_PROGRESS = ("installing ", "downloading ", "resolving ", "checking ", "compiling ", "loading ", "writing ", "using ")
_QUOTED_CODE = (
    "at ",
    'file "',
    "raise ",
    "throw ",
    "from ",
    "import ",
    "return ",
    "if ",
    ">  ",
    "|",
    "#",
    "//",
    "+",
    "-",
)
# Without an exit status, only a line like one of these shows that a command failed.
_VERDICT = (
    r"^(?:E +)?(?:[\w.]*(?:Error|Exception)\b[^\n:]{0,40}:|(?:error|ERROR|fatal|FATAL|panic)(?:\[\w+\])?:"
    r"|\[ERROR\]|npm (?:ERR!|error)|(?:--- )?FAIL|CMake Error|make\S{0,5}: \*\*\*|BUILD FAIL)"
    r"|: (?:fatal )?error\b|: (?:command )?not found$|: Permission denied$|: No such file or directory$"
    r"|: No module named |\b[1-9]\d{0,5} failed\b"
)
_PREFIX = r"^(?:e +|npm (?:err!|error) |\[?error\]?:? |\S*sh: (?:(?:line )?\d+: )?)+"
_FILE_TYPES = (
    "py js jsx mjs cjs ts tsx go rs java kt c cc cpp cs rb php sh swift sql proto html css md json yml yaml toml xml "
    "ini cfg conf properties env txt csv log lock pid sock db sqlite sqlite3 bin dat pkl parquet jar pem zip gz"
)
# Once its path is masked, such a line could be about anything.
_VAGUE = ("no such file", "permission denied", "cannot find module", "not found", "does not exist", "t open")


def error_lines(output: str) -> list[str]:
    """The lines that best explain a failure, the best first. Lines that quote source code are left out."""
    ranked = []
    follows_frame = False
    for line in _plain(output).splitlines():
        text = line.strip()
        is_code = follows_frame and line.startswith(" ")
        follows_frame = text.startswith('File "') or ": in " in text[-60:]
        if len(text) <= _LONGEST_READ and not is_code and (rank := _rank(text.lower())):
            ranked.append((rank, " ".join(text.split())))
    best = [text for _, text in sorted(ranked, key=lambda pair: -pair[0])]
    return list(dict.fromkeys(best))[:_MOST_LINES]


def explanation(output: str) -> list[str]:
    """`error_lines` of a sure failure. Where they tell nothing, the last sentence before them comes first."""
    errors = error_lines(output)
    if errors and not is_summary(errors[0]):
        return errors
    for line in reversed(_plain(output).rstrip().splitlines()[-4:]):
        if not is_summary(line):
            is_sentence = len(line) <= _LONGEST_READ and " " in line.strip() and line[0].isalnum()
            return [" ".join(line.split()), *errors] if is_sentence else errors
    return errors


def shows_failure(lines: list[str]) -> bool:
    return any(re.search(_VERDICT, line) for line in lines)


def blames_setting(line: str) -> bool:
    return _has(line.lower(), _SETTING) and not blames_code(line)


def blames_code(line: str) -> bool:
    return _has(line.lower().replace("unexpected", ""), _CODE)


def is_summary(line: str) -> bool:
    lower = line.lower()
    is_tally = re.match(r"[= ]*\d+ (?:failed|errors?)\b", lower) is not None
    is_bare = _has(lower, _BARE) and len(lower.split()) < 8
    return (is_tally or is_bare or _has(lower, _SUMMARY)) and not _has(lower, _SETTING)


def is_transient(line: str) -> bool:
    return _has(line.lower(), _TRANSIENT)


def signature(line: str, program: str) -> str:
    """The same for the same failure with other numbers or paths. A vague line counts only from the same program."""
    text = normal(line)
    is_vague = "§" in text and any(each in text for each in _VAGUE)
    return key("f", f"{program} {text}" if is_vague or len(re.findall(r"[a-z]{2,}", text)) < 3 else text)


def key(letter: str, text: str) -> str:
    data = text.encode(errors="replace")
    return f"{letter}{crc32(data):08x}{crc32(data[::-1]) & 0xF:x}"


def normal(line: str) -> str:
    """Paths become § and numbers 0. The names of packages, headers and libraries stay, since they decide the fix."""
    text = re.sub(_PREFIX, "", line[:LINE_CHARACTERS].lower()).replace("command not found", "not found")
    words = [_masked(word) for word in re.split(r"""[\s'"`‘’“”()\[\],;=]+""", text)]
    return " ".join(filter(None, words))


def _masked(word: str) -> str:
    word = word.strip(":.")
    name = word.partition(":")[0]
    if word.endswith((".h", ".hpp")):
        return word.rpartition("/")[2]
    stem, _, extension = name.rpartition(".")
    if not name.startswith("@") and ("/" in word or "\\" in word or (stem and extension in _FILE_TYPES.split())):
        return "§"
    if len(word) > 6 and not word.strip("0123456789abcdefx-"):
        return "0"
    return re.sub(r"\d[\d.:]*", "0", word)


def _rank(lower: str) -> int:
    """How well a line explains a failure, from 0 for not at all."""
    if not _has(lower, _ERROR) and not _has(lower, _SETTING):
        return 0
    if _quotes_code(lower) or _is_aside(lower) or _is_progress(lower) or _is_passed_test(lower):
        return 0
    if is_summary(lower):
        return 1
    return 3 if _has(lower, _SETTING) else 2


def _quotes_code(lower: str) -> bool:
    has_line_number = lower.partition("|")[0].strip("> ").isdigit()
    return has_line_number or (lower.startswith(_QUOTED_CODE) and not lower.startswith("--- fail"))


def _is_aside(lower: str) -> bool:
    return (lower.startswith(_ASIDES) and not lower.startswith("password")) or "warning:" in lower or " " not in lower


def _is_passed_test(lower: str) -> bool:
    return " passed" in lower.partition("::")[2] or lower.endswith("... ok")


def _is_progress(lower: str) -> bool:
    """Such as "Installing dependencies from lock file", which a run that passes prints too."""
    return lower.startswith(_PROGRESS) and not _has(lower, _ERROR) and " not " not in lower and ": " not in lower


def _has(lower: str, phrases: list[str]) -> bool:
    return any(map(lower.__contains__, phrases))


def _plain(output: str) -> str:
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output) if "\x1b" in output else output
