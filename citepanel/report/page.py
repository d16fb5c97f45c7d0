"""The report as one HTML file that asks nothing of the network."""

import base64
import hashlib
from dataclasses import dataclass
from importlib import resources

from jinja2 import Environment, PackageLoader, StrictUndefined

from capture.study.records import now
from capture.version import VERSION
from citepanel.analysis.sample import NOT_KNOWN, NOT_SET
from citepanel.report import (
    brand_sections,
    coding_sections,
    evidence,
    method_sections,
    source_sections,
    verdict_sections,
)
from citepanel.report.evidence import Enclosed
from citepanel.report.findings import Findings
from citepanel.report.headlines import headlines, scope_notes, stand_in_warnings
from citepanel.report.tables import Drawer, Section
from citepanel.report.tracing import Tracer
from citepanel.tables.figures import span


@dataclass(frozen=True, slots=True)
class Look:
    title: str
    logo: str | None
    room: int
    """Bytes for the trials' answers and screenshots."""
    signed_in: bool
    """Whether screenshots of signed-in pages may be shown."""


def page(findings: Findings, look: Look) -> tuple[bytes, list[str]]:
    """With what it leaves out."""
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    tracer = Tracer(findings)
    parts = {
        "headlines": headlines(findings, tracer),
        "sections": _sections(Drawer(findings, tracer)),
    }
    trial = templates.get_template("trial.html")
    enclosed = evidence.enclose(findings, trial.render, look.room, signed_in=look.signed_in)
    script, style = (_bundled(f"report.{ending}") for ending in ("js", "css"))
    omissions = _omissions(findings, enclosed)
    text = templates.get_template("report.html").render(
        parts,
        look=look,
        facts=_facts(findings),
        stand_ins=stand_in_warnings(findings),
        warnings=findings.result.warnings,
        scope=scope_notes(findings),
        trials=findings.sample.trials.height,
        enclosed=enclosed,
        omissions=omissions,
        data=evidence.packed(tracer.data() | evidence.index(findings, enclosed)),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=style,
        made=f"{now():%Y-%m-%d}",
        version=VERSION,
    )
    return text.encode(errors="replace"), omissions


def _sections(draw: Drawer) -> list[Section]:
    makers = [brand_sections.brands, brand_sections.gaps] if draw.findings.marks else []
    makers += [verdict_sections.verdicts] if draw.findings.verified else []
    makers += [source_sections.sites, source_sections.trend, source_sections.overlap]
    makers += [coding_sections.coding] if draw.findings.coding else []
    return [make(draw) for make in (*makers, method_sections.outcomes, method_sections.conditions)]


def _bundled(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def _facts(findings: Findings) -> list[str]:
    sample = findings.sample
    counts = {"window": len(sample.windows()), "prompt": sample.trials["prompt_id"].n_unique()}
    counts["trial"] = sample.trials.height
    stated = {
        name: [one for one in sample.values(name) if one not in (NOT_SET, NOT_KNOWN)]
        for name in ("market", "language")
    }
    return [
        span(*sample.days()),
        *(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items()),
        *(f"{name} {', '.join(values)}" for name, values in stated.items() if values),
    ]


def _omissions(findings: Findings, enclosed: Enclosed) -> list[str]:
    total = findings.sample.trials.height
    reasons = {
        f"To keep the file small, it has the answers of the newest {enclosed.trials:,} of "
        f"{total:,} trials. The figures count them all.": enclosed.trials < total,
        f"Screenshots left out to keep the file small: {enclosed.no_room:,}.": enclosed.no_room,
        "Screenshots left out because they may show a signed-in account: "
        f"{enclosed.private:,}.": enclosed.private,
    }
    return [text for text, holds in reasons.items() if holds]
