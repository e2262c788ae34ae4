"""The report: one HTML file that needs nothing else."""

from base64 import b64encode
from collections.abc import Iterable
from datetime import datetime
from hashlib import sha256
from importlib.resources import files
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from memtend import __version__
from memtend.core import layout, logs, threads, wording
from memtend.core.text import Source, count, printable, shorten
from memtend.report import attention, charts, narrative, prose
from memtend.report.catalogue import CURRENT_STATES, Catalogue, Row, tally
from memtend.report.survey import Growth, Size, Survey

# The newest logs are shown whole, up to this many characters together. Older ones get a line each.
WHOLE_LOG_CHARACTERS = 1_200_000
_BYTES_PER_TOKEN = 4


class Page(NamedTuple):
    html: bytes
    verdict: str
    concerns: list[attention.Concern]


def render(survey: Survey, now: datetime) -> Page:
    catalogue = Catalogue(survey.memory)
    concerns = attention.concerns(survey, catalogue)
    level, verdict = attention.verdict(concerns)
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("report.css", "report.js"))
    documents = {each["path"]: each["text"] for each in survey.memory["documents"]}
    sessions = list(catalogue.sessions.values())[::-1]
    samples = _samples(survey.growth, survey.has_uncommitted)
    html = (
        _environment(catalogue)
        .get_template("page.html")
        .render(
            survey=survey,
            concerns=concerns,
            level=level,
            verdict=verdict,
            sessions=sessions,
            bodies=_bodies(sessions),
            instructions=documents.get(layout.INSTRUCTIONS, ""),
            samples=samples,
            growth_charts=_growth_charts(samples),
            now=now,
            version=__version__,
            style=Markup(style),
            script=Markup(script),
            policy=_security_policy(style, script),
        )
    )
    return Page(printable(html).encode(errors="replace"), verdict, concerns)


def _environment(catalogue: Catalogue) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("memtend.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    def use_bars(fact: Row) -> str:
        positions = (catalogue.sessions[name]["position"] for name in fact["sessions"])
        return charts.use_bars(positions, max(1, len(catalogue.sessions)))

    environment.globals |= {
        "catalogue": catalogue,
        "anchor": prose.anchor,
        "charts": charts,
        "CURRENT_STATES": CURRENT_STATES,
        "UNKNOWN": narrative.UNKNOWN,
    }
    environment.filters |= {
        "prose": prose.Prose(catalogue.facts),
        "with_code": prose.with_code,
        "headline": wording.headline,
        "without_comments": wording.without_comments,
        "latest": threads.latest,
        "gist": narrative.gist,
        "tally": tally,
        "shorten": shorten,
        "counted": count,
        "tokens": _tokens,
        "use_bars": use_bars,
    }
    return environment


def _security_policy(style: str, script: str) -> str:
    """Only our own style and script may apply, and nothing may be fetched."""
    hashes = [f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'" for text in (style, script)]
    fixed = "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'"
    return f"{fixed}; style-src {hashes[0]}; script-src {hashes[1]}"


def _bodies(newest_first: Iterable[Row]) -> dict[str, str]:
    bodies, room = {}, WHOLE_LOG_CHARACTERS
    for session in newest_first:
        if (room := room - len(session["text"])) < 0:
            break
        bodies[session["name"]] = logs.summary(Source(session["text"]))
    return bodies


def _samples(growth: Growth, has_uncommitted: bool) -> list[tuple[str, str, Size]]:
    """The date, commit and size of each point. The last is the work tree where that differs."""
    samples = [(f"{milestone.time:%Y-%m-%d}", milestone.commit, size) for milestone, size in growth.samples]
    return [*samples, ("now", "", growth.now)] if has_uncommitted or not samples else samples


def _growth_charts(samples: list[tuple[str, str, Size]]) -> dict[str, charts.Chart]:
    if len(samples) < 2:
        return {}
    labels = [date for date, _, _ in samples]
    sizes = [size for _, _, size in samples]
    facts = {
        ("archived", "Archived"): [size.archived for size in sizes],
        ("accent", "Live"): [size.live for size in sizes],
    }
    cost = {
        ("archived", "Reading the files"): [_tokens(size.files) for size in sizes],
        ("accent", "With the brief"): [_tokens(size.brief) for size in sizes],
    }
    return {"size": charts.line_chart(labels, facts), "cost": charts.line_chart(labels, cost)}


def _tokens(size: int) -> int:
    """An estimate, since every model counts differently; so it is rounded."""
    return round(size // _BYTES_PER_TOKEN, -1)
