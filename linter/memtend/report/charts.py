"""The geometry of the page's charts. Every coordinate is a percentage, with y growing downwards."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import Any, NamedTuple

from memtend.core.text import count

USE_BINS, USE_HEIGHT = 30, 10
_MOST_DATES = 4
_MOST_BARS = 90
_AGENTS_COLOURED = 4
_OTHERS = "others"


class Series(NamedTuple):
    """`key` is its colour's class. `latest` is its last value, as text."""

    key: str
    label: str
    points: str
    latest: str


class Column(NamedTuple):
    """The strip around one sample, and what pointing at it shows."""

    x: float
    width: float
    text: str


class Chart(NamedTuple):
    series: list[Series]
    levels: list[tuple[float, str]]
    dates: list[tuple[float, str]]
    columns: list[Column]


class Share(NamedTuple):
    key: str
    start: float
    length: float


class Activity(NamedTuple):
    """Sessions in bars of `days` days, split by agent. `agents` gives the name for each colour's key.

    Each bar comes with its parts, and the names of its sessions.
    """

    agents: dict[str, str]
    bars: list[tuple[Column, list[Share], list[str]]]
    first: date
    last: date
    days: int
    peak: int


def line_chart(
    labels: Sequence[str], lines: Mapping[tuple[str, str], Sequence[int]], unit: Callable[[int], str] = "{:,}".format
) -> Chart:
    """Two or more samples, evenly spaced. `lines` gives the values for each key and label."""
    step = _step(max(max(values) for values in lines.values()))
    top = max(step * -(-max(values) // step) for values in lines.values()) or step
    gap = 100 / (len(labels) - 1)
    series = [
        Series(
            key,
            label,
            " ".join(f"{at * gap:.2f},{100 - 100 * value / top:.2f}" for at, value in enumerate(values)),
            unit(values[-1]),
        )
        for (key, label), values in lines.items()
    ]
    columns = []
    for at, name in enumerate(labels):
        left, right = max(0, (at - 0.5) * gap), min(100, (at + 0.5) * gap)
        text = "\n".join([name, *(f"{label}: {unit(values[at])}" for (_, label), values in lines.items())])
        columns.append(Column(round(left, 2), round(right - left, 2), text))
    shown = min(_MOST_DATES, len(labels))
    marks = [n * (len(labels) - 1) // (shown - 1) for n in range(shown)]
    levels = [(100 - 100 * value / top, unit(value)) for value in range(0, top + 1, step)]
    return Chart(series, levels, [(round(at * gap, 2), labels[at]) for at in marks], columns)


def _step(highest: int) -> int:
    """The least round number of which four reach the highest value."""
    steps: Iterable[int] = (digit * 10**power for power in range(len(str(highest)) + 1) for digit in (1, 2, 5))
    return next(step for step in steps if 4 * step >= highest)


def shares(numbers: Mapping[str, int], whole: int = 0) -> list[Share]:
    """The parts of a stacked bar, which ends at 100. `whole` is what would fill it; by default these parts do."""
    whole = whole or sum(numbers.values())
    done, parts = whole - sum(numbers.values()), []
    for key, number in numbers.items():
        parts.append(Share(key, round(100 * done / whole, 2), round(100 * number / whole, 2)))
        done += number
    return parts


def activity(sessions: Iterable[Mapping[str, Any]]) -> Activity | None:
    """None where all sessions fall on one day."""
    dated = []
    for session in sessions:
        with suppress(ValueError):  # a log can be named for a day that does not exist
            dated.append((date.fromisoformat(session["name"][:10]), session["agent"], session["name"]))
    if len({day for day, _, _ in dated}) < 2:
        return None
    first, last = min(dated)[0], max(dated)[0]
    days = (last - first).days // _MOST_BARS + 1
    busiest = Counter(agent for _, agent, _ in dated).most_common(_AGENTS_COLOURED)
    keys = {agent: f"agent-{rank}" for rank, (agent, _) in enumerate(busiest)}
    bins: dict[int, Counter[str]] = {}
    logs: dict[int, list[str]] = {}
    for day, agent, name in dated:
        logs.setdefault((day - first).days // days, []).append(name)
        bins.setdefault((day - first).days // days, Counter())[keys.get(agent, _OTHERS)] += 1
    peak, pitch = max(each.total() for each in bins.values()), 100 / (max(bins) + 1)
    bars = []
    for at, numbers in bins.items():
        text = f"{first + timedelta(at * days)}: {count(numbers.total(), 'session')}"
        column = Column(round(at * pitch, 2), round(min(0.8 * pitch, 4), 2), text)
        bars.append((column, shares(dict(sorted(numbers.items(), reverse=True)), peak), logs[at]))
    names = {keys.get(agent, _OTHERS): agent if agent in keys else _OTHERS for _, agent, _ in dated}
    return Activity(dict(sorted(names.items())), bars, first, last, days, peak)


def use_bars(positions: Iterable[int], sessions: int) -> str:
    """A path of upright strokes over all sessions, first to last, as high as the share that used a fact."""
    bins = Counter(position * USE_BINS // sessions for position in positions)
    per_bin = -(-sessions // USE_BINS)
    return "".join(f"M{at}.5 {USE_HEIGHT}v-{4 + (USE_HEIGHT - 4) * n // per_bin}" for at, n in sorted(bins.items()))
