"""Every file of a public package, with its README and its Frictionless descriptor."""

import codecs
import hashlib
import json
from dataclasses import dataclass
from pathlib import PurePosixPath

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from citepanel.analysis.conditions import other_servers
from citepanel.analysis.matching.domains import link_match
from citepanel.analysis.sample import PARTLY_READ
from citepanel.coding.anonymity.allowed_sites import AllowList, author_hosts
from citepanel.coding.coded import CodedStudy
from citepanel.coding.publishing import csv_lines
from citepanel.coding.publishing.addresses import Addresses
from citepanel.coding.publishing.columns import FILES, Columns
from citepanel.coding.tables.build import PaperTables
from citepanel.coding.tables.files import table_files
from citepanel.coding.tables.method import IMPORT_DATES_NOTE, method_facts
from citepanel.coding.tables.rounding import share_text
from citepanel.coding.tables.specs import column_type
from citepanel.tables.display import text_table
from citepanel.tables.markdown import escaped, markdown_table
from citepanel.tables.spreadsheets import as_csv
from citepanel.tables.table import CONDITIONS, SCOPE, TableSpec, plain_table

_PROFILES = "https://datapackage.org/profiles/2.0"
_TEXTS = {
    "method.md": "Dates, models, rules, hashes, retries and coding",
    "tables/tables.md": "The tables T1 to T11, to read. Each table is also a CSV file",
    "tables/tables.json": "The same tables, for programs",
}
_MEDIA_TYPES = {".csv": "text/csv", ".md": "text/markdown", ".json": "application/json"}


@dataclass(frozen=True, slots=True)
class OwnTotal:
    """The citations of the author's own sites, which are disclosed only as one total."""

    hosts: list[str]
    citations: int
    uncertain: int
    """The number of links that hide too much of their address to tell whose they are."""
    all_citations: int
    stands_out: bool
    """Whether a reader could pick out the author's rows, and so count them by prompt."""


def own_total(coded: CodedStudy, allowed: AllowList) -> OwnTotal | None:
    """Counts the author's citations, or returns None if the study lists no author's site."""
    if not (hosts := author_hosts(coded.settings)):
        return None
    links = coded.rows.select("url", "site").iter_rows()
    own = pl.Series([link_match(url, site, hosts) for url, site in links], dtype=pl.Boolean)
    rows = coded.rows.with_columns(
        own=own.fill_null(False), label=pl.col("site").replace_strict(allowed.labels, default=None)
    )
    kinds = ["label", "country", "source_type"]
    alike = rows.join(rows.filter("own").select(kinds).unique(), on=kinds, how="semi")
    count = int(rows["own"].sum())
    return OwnTotal(hosts, count, own.null_count(), rows.height, 0 < count == alike.height)


@dataclass(frozen=True)
class Contents:
    """Everything that a package's files are made from."""

    title: str
    tables: PaperTables
    allowed: AllowList
    addresses: Addresses
    own: OwnTotal | None
    mask: csv_lines.Mask


def package_files(contents: Contents) -> dict[str, bytes]:
    """Returns the bytes of each file, by its path in the package."""
    coded = contents.tables.scope.coded
    lines = {
        "trials.csv": list(
            csv_lines.trial_lines(coded, contents.allowed, contents.addresses, contents.mask)
        ),
        "prompts.csv": csv_lines.prompt_lines(coded, contents.mask),
        "codebook.csv": csv_lines.codebook_lines(coded),
        "deviations.csv": csv_lines.deviation_lines(coded, contents.mask),
    }
    files = {
        name: as_csv(plain_table(name, list(FILES[name][0]), rows)) for name, rows in lines.items()
    }
    for name, data in table_files(contents.tables, method_facts(coded)).items():
        files[name if name == "method.md" else f"tables/{name}"] = data
    # Only Excel needs the byte-order mark, and only beyond ASCII. It trips up some other readers.
    bare = {name: data.removeprefix(codecs.BOM_UTF8) for name, data in files.items()}
    files |= {name: data for name, data in bare.items() if data.isascii()}
    files["README.md"] = _readme(contents)
    return files | {"datapackage.json": _descriptor(contents, files)}


def _readme(contents: Contents) -> bytes:
    coded, own = contents.tables.scope.coded, contents.own
    codebook, settings, sample = coded.codebook, coded.settings, coded.sample
    days = sample.days()
    listed = [*((name, meaning) for name, (_, meaning) in FILES.items()), *_TEXTS.items()]
    exploratory = [
        *settings.exploratory_engines,
        *(f"arm {arm}" for arm in settings.exploratory_arms),
    ]
    groups = codebook.groups.items()
    templates = Environment(
        loader=PackageLoader(__package__, "."), undefined=StrictUndefined, trim_blocks=True
    )
    text = templates.get_template("readme.md").render(
        title=escaped(contents.title),
        first=days[0],
        last=days[-1],
        trials=f"{sample.trials.height:,}",
        citations=f"{coded.rows.height:,}",
        import_note=f"{IMPORT_DATES_NOTE} " if sample.trials["imported"].any() else "",
        stand_in=other_servers(sample),
        files=markdown_table(text_table(["File", "What it holds"], listed)),
        exploratory=escaped(", ".join(exploratory)),
        labels=[
            (escaped(group.withheld_as), escaped(name)) for name, group in groups if not group.named
        ],
        whole=escaped(
            ", ".join(name for name, kind in codebook.source_types.items() if kind.full_address)
        ),
        partly_read=sample.where(PARTLY_READ).trials.height,
        masked=contents.mask.used,
        own=own and share_text(own.citations, own.all_citations),
        uncertain=own and own.uncertain,
    )
    return text.encode()


def _descriptor(contents: Contents, files: dict[str, bytes]) -> bytes:
    """Returns datapackage.json, which lists every other file with its hash and its columns."""
    specs = (table.spec for table in contents.tables.tables)
    tabular = FILES | {f"tables/{spec.name}.csv": (_columns(spec), spec.meaning) for spec in specs}
    resources = []
    for name, data in files.items():
        path = PurePosixPath(name)
        resource: dict[str, object] = {
            "$schema": f"{_PROFILES}/dataresource.json",
            "name": path.stem.lower() if name in tabular else path.name.lower(),
            "path": name,
            "format": path.suffix[1:],
            "mediatype": _MEDIA_TYPES[path.suffix],
            "encoding": "utf-8",
            "bytes": len(data),
            "hash": f"sha256:{hashlib.sha256(data).hexdigest()}",
        }
        if name in tabular:
            columns, title = tabular[name]
            fields = [
                {"name": column, "type": kind, "description": meaning}
                for column, (kind, meaning) in columns.items()
            ]
            resource |= {"type": "table", "title": title, "schema": {"fields": fields}}
        resources.append(resource)
    descriptor = {"$schema": f"{_PROFILES}/datapackage.json", "name": "ai-answer-citations"}
    whole = descriptor | {"title": contents.title, "resources": resources}
    return (json.dumps(whole, ensure_ascii=False, indent=1) + "\n").encode(errors="replace")


def _columns(spec: TableSpec) -> Columns:
    kinds = {pl.String(): "string", pl.Float64(): "number", pl.Int64(): "integer"}
    meanings = SCOPE | spec.own_columns | CONDITIONS
    return {name: (kinds[column_type(spec, name)], meanings[name]) for name in spec.columns}
