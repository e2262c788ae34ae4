"""The report: one HTML file that needs nothing else."""

from base64 import b64encode
from collections.abc import Iterator
from datetime import datetime
from hashlib import sha256
from importlib.resources import files
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from memtend import __version__
from memtend.core import layout, threads, wording
from memtend.core.text import count, printable, shorten
from memtend.report import attention, charts, coverage, narrative, prose
from memtend.report.catalogue import CURRENT_STATES, Catalogue, Row, tally
from memtend.report.growth import Growth, Size
from memtend.report.survey import Survey

_BYTES_PER_TOKEN = 4
# In this order they make one script.
_SCRIPTS = ("search.js", "lists.js", "navigation.js", "controls.js")


class Page(NamedTuple):
    """`html` is rendered as it is read."""

    html: Iterator[str]
    verdict: str
    concerns: list[attention.Concern]


def render(survey: Survey, now: datetime) -> Page:
    catalogue = Catalogue(survey)
    concerns = attention.concerns(survey, catalogue)
    level, verdict = attention.verdict(concerns)
    style, script = _asset("report.css"), "\n".join(_asset(f"scripts/{name}") for name in _SCRIPTS)
    standing = [*catalogue.marked("in_force"), *catalogue.marked("open_threads")]
    samples = _samples(survey.growth)
    template = _environment(survey, catalogue).get_template("page.html")
    pieces = template.generate(
        concerns=concerns,
        level=level,
        verdict=verdict,
        sessions=list(catalogue.sessions.values())[::-1],
        documents=_documents(survey.memory),
        places=coverage.places(standing, survey.files),
        samples=samples,
        growth_charts=_growth_charts(samples),
        now=now,
        version=__version__,
        style=Markup(style),
        script=Markup(script),
        policy=_security_policy(style, script),
    )
    return Page((printable(piece).encode(errors="replace").decode() for piece in pieces), verdict, concerns)


def _asset(path: str) -> str:
    return files(__package__).joinpath(path).read_text("utf-8")


def _environment(survey: Survey, catalogue: Catalogue) -> jinja2.Environment:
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
        "survey": survey,
        "catalogue": catalogue,
        "anchor": prose.anchor,
        "attention": attention,
        "charts": charts,
        "CURRENT_STATES": CURRENT_STATES,
        "UNKNOWN": narrative.UNKNOWN,
    }
    environment.filters |= {
        "prose": prose.Prose(catalogue.facts, survey.drifted),
        "with_code": prose.with_code,
        "headline": wording.headline,
        "without_comments": wording.without_comments,
        "latest": threads.latest,
        "gist": narrative.gist,
        "tally": tally,
        "quoted": prose.quoted,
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


def _documents(exported: Row) -> list[Row]:
    """All else that agents read, so that a search finds it. The vision is a fact, and proposals are decisions."""
    shown_elsewhere = (layout.VISION, layout.PROPOSALS, layout.ARCHIVE)
    found = [each for each in exported["documents"] if not each["path"].startswith(shown_elsewhere)]
    found.sort(key=lambda each: each["path"] != layout.INSTRUCTIONS)
    return [*found, *(skill for skill in exported["skills"] if not skill["built_in"])]


def _samples(growth: Growth) -> list[tuple[str, str, Size]]:
    """The date, commit and size of each point. The last always has today's numbers."""
    samples = [(f"{milestone.time:%Y-%m-%d}", milestone.commit, size) for milestone, size in growth.samples]
    return samples if samples and samples[-1][2] == growth.now else [*samples, ("now", "", growth.now)]


def _growth_charts(samples: list[tuple[str, str, Size]]) -> dict[str, charts.Chart]:
    if len(samples) < 2:
        return {}
    labels = [date for date, _, _ in samples]
    sizes = [size for _, _, size in samples]
    facts = {
        ("archived", "Archived"): [size.archived for size in sizes],
        ("open_threads", "Open threads"): [size.open_threads for size in sizes],
        ("in_force", "Facts in force"): [size.in_force for size in sizes],
    }
    cost = {
        ("others", "Reading the files"): [_tokens(size.files) for size in sizes],
        ("accent", "With the brief"): [_tokens(size.brief) for size in sizes],
    }
    return {"size": charts.line_chart(labels, facts), "cost": charts.line_chart(labels, cost)}


def _tokens(size: int) -> int:
    """An estimate, since every model counts differently; so it is rounded."""
    return round(size // _BYTES_PER_TOKEN, -1)
