"""Matching paths against the globs in a fact's footer. They read as in a .gitignore.

`*` and `?` stay within one name and `**` crosses folders. A glob with no slash but at its end matches at any depth,
and one that matches a folder matches all that is in it. `{a,b}` gives alternatives.
"""

from fnmatch import fnmatchcase

_MOST_ALTERNATIVES = 64


def matches(glob: str, path: str) -> bool:
    """`path` is relative to the root, with forward slashes."""
    names = path.split("/")
    return any(_matches_names(_parts(each), names) for each in alternatives(glob))


def alternatives(glob: str) -> list[str]:
    """The glob with its braces expanded. Braces past the limit on alternatives stay as text."""
    done: list[str] = []
    waiting = [glob]
    while waiting:
        each = waiting.pop()
        inner, closing, after = each.partition("}")
        before, opening, choices = inner.rpartition("{")
        has_room = len(done) + len(waiting) + choices.count(",") < _MOST_ALTERNATIVES
        if opening and closing and "," in choices and has_room:
            waiting += [before + choice.strip() + after for choice in choices.split(",")]
        else:
            done.append(each)
    return done


def _parts(glob: str) -> list[str]:
    is_anchored = "/" in glob.rstrip("/")
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    return parts if is_anchored else ["**", *parts]


def _matches_names(parts: list[str], names: list[str]) -> bool:
    """Keeps every count of names that the parts so far could have used, so that no glob needs backtracking."""
    used = {0}
    for part in parts:
        if part == "**":
            used = set(range(min(used), len(names) + 1))
        else:
            used = {count + 1 for count in used if count < len(names) and _matches_name(part, names[count])}
        if not used:
            return False
    return True


def _matches_name(part: str, name: str) -> bool:
    # A name such as [id].tsx matches itself, and a plain name costs no pattern.
    return part == name or (any(mark in part for mark in "*?[") and fnmatchcase(name, part))
