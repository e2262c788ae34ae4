"""Which of the sessions in one work tree changed a file.

An edit tool names its files. A shell command does not, so it answers for what changed while it ran.
"""

from collections.abc import Sequence

from memtend.hooks.agent_session import Visit
from memtend.learn import roles, shell
from memtend.learn.capture import Record
from memtend.learn.spool import session_name

# How directly a call accounts for a change, the most direct first.
_NAMED, _EDITS, _MAY_WRITE, _CHECKS, _NO_CLAIM = range(5)
_KEPT = 200
_CLOCK_TICK = 0.02  # a file's time comes from a coarser clock than ours
_ABANDONED_SECONDS = 3600  # a turn with no event for this long is taken to have crashed


def note(visit: Visit, call: Record, now: float) -> None:
    """Remember what a call that has just ended may have changed. It began after the session's previous event."""
    for path in call.paths:
        visit.edited.pop(session_name(path), None)
        visit.edited[session_name(path)] = now
    visit.edited = dict(list(visit.edited.items())[-_KEPT:])
    if (rank := min(map(_rank, shell.parts(call.command)), default=_NO_CLAIM)) != _NO_CLAIM:
        visit.commands = [*visit.commands[-_KEPT:], [rank, visit.last_event, now]]


def own_change(visit: Visit, others: Sequence[Visit], path: str, moment: float) -> float:
    """When this session last changed a file that was last changed at `moment`; 0 if it did not."""
    is_explained = _claim(visit, path, moment)[0] != _NO_CLAIM
    # A change that no call explains is this session's only if no other was at work.
    is_possible = is_explained or not any(_was_working(other, moment) for other in others)
    if is_possible and not is_anothers(visit, others, path, moment):
        return moment
    return _edited_at(visit, path)


def is_anothers(visit: Visit, others: Sequence[Visit], path: str, moment: float) -> bool:
    """Whether a call of another session explains the change better than any of this one's."""
    own = _claim(visit, path, moment)
    return any(_claim(other, path, moment) < own for other in others)


def _rank(part: shell.Part) -> int:
    role = roles.role(part)
    name, *rest = roles.program(part) or [""]
    # To `roles`, memtend only looks and memory/ is scratch, since neither mends a failure.
    if role in (roles.EDIT, roles.REWRITE) or (name == "memtend" and rest[:1] == ["log"]):
        return _EDITS
    if role == roles.CHECK:
        return _CHECKS
    return _MAY_WRITE if role != roles.LOOK or part.writes or name in ("memtend", "tee") else _NO_CLAIM


def _claim(visit: Visit, path: str, moment: float) -> tuple[int, float]:
    """The rank of the session's best call for a change, and when it ended. The lower claim is the better."""
    claims = [(_NO_CLAIM, 0.0)]
    if moment <= (edited := _edited_at(visit, path)):
        claims.append((_NAMED, edited))
    for row in visit.commands:
        match row:
            case [int(rank), float(began), float(ended)] if began - _CLOCK_TICK <= moment <= ended:
                claims.append((rank, ended))
    return min(claims)


def _edited_at(visit: Visit, path: str) -> float:
    moment = visit.edited.get(session_name(path))
    return moment if isinstance(moment, float) else 0.0


def _was_working(visit: Visit, moment: float) -> bool:
    """Whether it may have made the change with a call that has not ended, or that no hook sees."""
    turn_end = visit.last_event + _ABANDONED_SECONDS if visit.in_turn else visit.turn_ended
    return bool(visit.turn_began) and visit.turn_began - _CLOCK_TICK <= moment <= turn_end
