"""Preparing a study's report, which can then be written in any format."""

from dataclasses import dataclass, replace
from pathlib import Path

from capture.study.folder import open_study
from capture.study.ledger import ledgers_in
from citepanel.analysis.brands import BrandFlags, tracked_brands
from citepanel.analysis.selection import Choice, study_sample
from citepanel.analysis.site_types.sample_types import site_types_for
from citepanel.coding.coded import load_coded
from citepanel.coding.tables.build import make_tables
from citepanel.report.data import ReportData, gather
from citepanel.report.headlines import headlines, scope_notes, stand_in_warnings
from citepanel.report.listings import answer_table
from citepanel.report.logo import read_logo
from citepanel.tables.table import AnalysisResult
from citepanel.verification.summary import verification_summary


@dataclass(frozen=True, slots=True)
class ReportRequest:
    """What the user asks for. The study's settings fill in the rest."""

    folder: Path
    choice: Choice = Choice()  # noqa: RUF009
    brands: BrandFlags = BrandFlags()  # noqa: RUF009
    types: Path | None = None
    title: str | None = None
    logo: Path | None = None


@dataclass(frozen=True)
class Report:
    findings: ReportData
    title: str
    logo: str | None
    """The logo as a data address."""

    def summary(self) -> list[str]:
        """Gives the headlines as plain sentences."""
        return [line for headline in headlines(self.findings) for line in headline.lines()]

    def as_result(self) -> AnalysisResult:
        """Gives the report for a workbook or JSON, with a further table of every answer."""
        result, sample = self.findings.result, self.findings.sample
        coded = self.findings.coding.tables if self.findings.coding else []
        return replace(
            result,
            tables=[*result.tables, answer_table(sample, self.findings.brand_matches)],
            headline={"title": self.title},
            findings=[self.title, *self.summary()],
            notes=[
                *scope_notes(self.findings),
                *(f"{table.name}: {note}" for table in coded if len(table) for note in table.notes),
                *(self.findings.verified.notes if self.findings.verified else ()),
            ],
            warnings=[*stand_in_warnings(self.findings), *result.warnings],
        )


def prepare_report(order: ReportRequest) -> Report:
    study = open_study(order.folder)
    settings = study.settings()
    brands = tracked_brands(settings, order.brands)
    logo = order.logo or (order.folder / settings.report_logo if settings.report_logo else None)
    picture = read_logo(logo) if logo else None
    coded = load_coded(order.folder, order.choice) if ledgers_in(study.codes) else None
    sample = coded.sample if coded else study_sample(order.folder, order.choice)
    default_title = f"{brands[0].label} in AI answers" if brands else "Sources in AI answers"
    findings = gather(
        sample,
        brands,
        site_types_for(sample, brands, order.types),
        make_tables(coded) if coded else None,
        verification_summary(study, sample, brands[0].domains if brands else []),
    )
    return Report(findings, order.title or settings.report_title or default_title, picture)
