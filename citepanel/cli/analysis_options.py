"""The options that `audit`, `analyse` and `report` share."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from citepanel.analysis.brands import BrandFlags
    from citepanel.analysis.selection import Choice


class OutputFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    XLSX = "xlsx"


TOP = 15

Windows = Annotated[
    list[str] | None,
    typer.Option("--window", metavar="W", help="Use only this window; may be repeated."),
]
Engines = Annotated[
    list[str] | None,
    typer.Option("--engine", metavar="E", help="Use only this engine; may be repeated."),
]
Profile = Annotated[
    str | None, typer.Option("--profile", metavar="NAME", help="Use only this profile.")
]
Cluster = Annotated[
    str | None,
    typer.Option(
        "--cluster",
        metavar="COLUMN",
        help="The panel column that intervals treat as independent. Default: prompt.",
    ),
]
By = Annotated[
    str | None,
    typer.Option("--by", metavar="COLUMN", help="Split the prompts by this panel column."),
]
Weight = Annotated[
    str | None,
    typer.Option(
        "--weight", metavar="COLUMN", help="Weight the rates by this panel column, such as volume."
    ),
]
Brands = Annotated[
    list[str] | None,
    typer.Option(
        "--brand", metavar="NAME", help="The brand; repeat it for aliases. Default: the study's."
    ),
]
Domains = Annotated[
    list[str] | None,
    typer.Option("--domain", metavar="HOST", help="The brand's domain; may be repeated."),
]
Competitors = Annotated[
    list[str] | None,
    typer.Option(
        "--competitor",
        metavar="NAME=HOST",
        help="A competitor and its domains; may be repeated. Default: the study's.",
    ),
]
CaseSensitive = Annotated[
    list[str] | None,
    typer.Option(
        "--case-sensitive", metavar="NAME", help="Count this name only with these capitals."
    ),
]
Types = Annotated[
    Path | None,
    typer.Option("--types", metavar="FILE", help="Your own table of sites and their types."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object with every table.")]
AsCsv = Annotated[bool, typer.Option("--csv", help="Print one table as CSV.")]
Format = Annotated[
    OutputFormat | None,
    typer.Option(
        "--format",
        metavar="table|json|csv|xlsx",
        case_sensitive=False,
        help="The output format. Default: from --out, or table.",
    ),
]
TableName = Annotated[
    str | None,
    typer.Option(
        "--table", metavar="NAME", help="Give only this table. For CSV, the default is the first."
    ),
]
Out = Annotated[
    Path | None, typer.Option("--out", metavar="FILE", help="Write here, not to standard output.")
]
Top = Annotated[
    int,
    typer.Option(
        "--top",
        metavar="N",
        min=1,
        max=10_000,
        show_default=False,
        help=f"Lines to show of a long table. Default: {TOP}.",
    ),
]


@dataclass(frozen=True)
class Filters:
    """The options that choose the trials to analyse."""

    window: Windows = None
    engine: Engines = None
    profile: Profile = None
    cluster: Cluster = None

    def choice(self, weight: str | None = None) -> "Choice":
        from citepanel.analysis.selection import Choice

        return Choice(self.window or (), self.engine or (), self.profile, self.cluster, weight)


@dataclass(frozen=True)
class PanelOptions:
    """The options that split and weight the rates by the panel's own columns."""

    by: By = None
    weight: Weight = None


@dataclass(frozen=True)
class BrandOptions:
    """The options that name the brand and its competitors."""

    brand: Brands = None
    domain: Domains = None
    competitor: Competitors = None
    case_sensitive: CaseSensitive = None

    def flags(self) -> "BrandFlags":
        from citepanel.analysis.brands import BrandFlags

        return BrandFlags(
            self.brand or (), self.domain or (), self.competitor or (), self.case_sensitive or ()
        )


@dataclass(frozen=True)
class OutputOptions:
    """The options that say where a result goes, and in which format."""

    as_json: AsJson = False
    as_csv: AsCsv = False
    form: Format = None
    table: TableName = None
    out: Out = None
