"""The report as one HTML file that asks nothing of the network."""

import base64
import hashlib
from dataclasses import dataclass
from importlib import resources

from jinja2 import Environment, PackageLoader, StrictUndefined

from capture.study.records import now
from capture.version import VERSION
from citepanel.analysis.sample import NOT_KNOWN, NOT_SET
from citepanel.report import evidence
from citepanel.report.data import ReportData
from citepanel.report.evidence import EmbeddedTrials
from citepanel.report.headlines import headlines, scope_notes, stand_in_warnings
from citepanel.report.links import FigureLinks
from citepanel.report.sections import brands, claims, method, sources
from citepanel.report.sections.section import Section
from citepanel.tables.figures import counted, span


@dataclass(frozen=True, slots=True)
class PageOptions:
    """The user's choices for the page."""

    title: str
    logo: str | None
    room: int
    """The number of bytes for the trials' answers and screenshots."""
    signed_in: bool
    """Whether screenshots of signed-in pages may be shown."""


def render_page(data: ReportData, options: PageOptions) -> tuple[bytes, list[str]]:
    """Writes the page, and says what had to be left out of it."""
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    links = FigureLinks()
    trial = templates.get_template("trial.html")
    embedded = evidence.embed_trials(data, trial.render, options.room, signed_in=options.signed_in)
    script, style = (_bundled(f"report.{ending}") for ending in ("js", "css"))
    omissions = _omissions(data, embedded)
    text = templates.get_template("report.html").render(
        options=options,
        headlines=headlines(data),
        sections=_sections(data),
        links=links,
        facts=_facts(data),
        stand_ins=stand_in_warnings(data),
        warnings=data.result.warnings,
        scope=scope_notes(data),
        trials=data.sample.trials.height,
        embedded=embedded,
        omissions=omissions,
        # The template asks for this last, when every figure has been linked.
        script_data=lambda: evidence.packed(links.data() | evidence.trial_index(data, embedded)),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=style,
        made=f"{now():%Y-%m-%d}",
        version=VERSION,
    )
    return text.encode(errors="replace"), omissions


def _sections(data: ReportData) -> list[Section]:
    makers = [brands.brands, brands.gaps] if data.brands else []
    makers += [claims.verdicts] if data.verified else []
    makers += [sources.sites, sources.trend, sources.overlap]
    makers += [sources.coding] if data.coding else []
    return [make(data) for make in (*makers, method.outcomes, method.conditions)]


def _bundled(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def _facts(data: ReportData) -> list[str]:
    """Gives the dates, sizes and conditions for the line under the title."""
    sample = data.sample
    counts = {"window": len(sample.windows()), "prompt": sample.trials["prompt_id"].n_unique()}
    counts["trial"] = sample.trials.height
    stated = {
        name: [value for value in sample.values(name) if value not in (NOT_SET, NOT_KNOWN)]
        for name in ("market", "language")
    }
    return [
        span(*sample.days()),
        *(counted(count, noun) for noun, count in counts.items()),
        *(f"{name} {', '.join(values)}" for name, values in stated.items() if values),
    ]


def _omissions(data: ReportData, embedded: EmbeddedTrials) -> list[str]:
    total = data.sample.trials.height
    reasons = {
        f"To keep the file small, it has the answers of the newest {embedded.trials:,} of "
        f"{total:,} trials. The figures count them all.": embedded.trials < total,
        f"Screenshots left out to keep the file small: {embedded.no_room:,}.": embedded.no_room,
        "Screenshots left out because they may show a signed-in account: "
        f"{embedded.private:,}.": embedded.private,
    }
    return [text for text, holds in reasons.items() if holds]
