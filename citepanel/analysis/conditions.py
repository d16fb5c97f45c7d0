"""What every result states of the trials behind it, and the warnings that go with them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import polars as pl

from capture.study.rule_comparison import rule_change_warnings
from capture.vendors.services import services
from citepanel.analysis.sample import (
    ANSWERED,
    EACH_CITATION,
    GROUP,
    SEARCHED,
    SERIES,
    WITHOUT_TEXT,
    Sample,
    group_name,
)
from citepanel.analysis.weights import weight_notes, with_weights
from citepanel.tables.figures import TableLine, counted, first_few, fraction, percent
from citepanel.tables.table import CONDITIONS, SCOPE, AnalysisResult, Table, TableSpec, View
from citepanel.tables.traces import Count, Tracer, tracer, tracers
from extractors.addresses import GROUNDING_PATH, host_of
from extractors.finding import Stamp

JOINER = " + "
COUNTS = {
    "completed": "Trials with an answer",
    "no_answer": "Trials in which the engine showed no answer",
    "errors": "Trials that failed, which are left out of every rate",
    "searches": "Trials that did not fail: `completed` + `no_answer`",
}
BY_STATUS = {
    "completed": Count(among=ANSWERED),
    "no_answer": Count(among=SEARCHED & ~ANSWERED),
    "errors": Count(among=~SEARCHED),
    "searches": Count(among=SEARCHED),
}
COUNTING = {name: count.least for name, count in BY_STATUS.items()}
_DIFFERENCES = {
    "language": "were asked in different languages",
    "market": "were asked for different markets",
    "panel": "come from different versions of the panel",
    "source": "come from different servers",
    "model": "were answered by different versions of the model",
    "account": "were captured both signed in and signed out",
}
# A study's rules get a warning of their own, with a remedy that a file does not have.
_FILE_DIFFERENCES = {
    "rule": "were read by different rules",
    "rule_revision": "were read by different revisions of a rule",
}

CONDITIONS_TABLE = TableSpec(
    "conditions",
    "The trials behind the result, by window, engine and profile.",
    COUNTS
    | {
        "not_asked": "Trials of the window that have no row yet",
        "prompts": "Prompts that have at least one row",
        "citations": "Pages cited, each counted once in a trial",
        "unresolved": "Citations whose address is not known",
        "unknown_site": "Citations of which neither the address nor the site is known",
        "mismatches": "Trials whose citations do not match the signs of sources on the page",
        "late": "Trials asked after the window's time had run out",
        "imported": "Trials from files that were imported",
        "assisted": "Trials that a person searched for in their own browser",
        "signed_in": "Trials in which a Google account was signed in",
        "unsearched": "Answers that an API gave without searching the web",
        "model": "The versions of the model that answered, if the engine is an API",
        "first_day": "The date of the first trial",
        "last_day": "The date of the last trial",
    },
    (
        View(
            "Conditions",
            {name: name for name in ("panel", "language", "market", "rule")}
            | {"revision": "rule_revision", "completed": "completed"}
            | {"no-answer": "no_answer", "errors": "errors"}
            | {"unresolved links": fraction("unresolved", "citations")},
        ),
    ),
)


def table_with_conditions(
    sample: Sample,
    spec: TableSpec,
    frame: pl.DataFrame | list[TableLine],
    traced: Mapping[str, Tracer] = {},
) -> Table:
    """Makes a table of the lines, each with the conditions of its trials.

    A window, engine or profile that the lines lack is pooled. `traced` has a tracer for each
    column whose figures can be opened. In a weighted sample, the table also says what is weighted.
    """
    if isinstance(frame, list):
        frame = pl.DataFrame(frame, infer_schema_length=None)
    if sample.weighted_by:
        spec = spec.weighted(sample.weighted_by, frame.columns)
    if frame.is_empty():
        return Table(spec, pl.DataFrame(schema=dict.fromkeys(spec.columns, pl.String)))
    if sample.weighted_by:
        frame = with_weights(sample, frame) if "prompt_id" in frame.columns else frame
        frame = frame.with_columns(weighted_by=pl.lit(sample.weighted_by))
    return Table(spec, with_conditions(sample, frame).select(spec.columns), traced)


def with_conditions(sample: Sample, frame: pl.DataFrame) -> pl.DataFrame:
    """Adds the scope and condition columns that the lines lack, pooled from their trials."""
    keys = [name for name in SCOPE if name in frame.columns]
    frame = frame.cast(dict.fromkeys(keys, pl.String))  # With no label on any line, it has no type.
    lacking = [name for name in (*SCOPE, *CONDITIONS) if name not in frame.columns]
    pooled = [_joined(name) for name in lacking]
    if not keys:
        frame = frame.join(sample.trials.select(pooled), how="cross")
    elif lacking:
        known = sample.trials.group_by(keys).agg(pooled)
        frame = frame.join(known, on=keys, how="left", maintain_order="left", nulls_equal=True)
    return frame


def scope_of(sample: Sample) -> dict[str, str | None]:
    """Returns the scope and conditions of one line that is made from all of these trials."""
    return sample.trials.select(map(_joined, (*SCOPE, *CONDITIONS))).row(0, named=True)


def on_series(line: TableLine) -> str:
    """Starts a sentence about one line's engine and profile, as in "On aio (uk)"."""
    return f"On {line['engine']} ({line['profile']})"


def _joined(name: str) -> pl.Expr:
    values = pl.col(name).drop_nulls().unique(maintain_order=True)
    return values.str.join(JOINER).replace("", None)


def pooled_in(sample: Sample) -> list[str]:
    """Lists the conditions in which these trials differ. Rules are compared within an engine."""
    kinds = {name: pl.col(name).drop_nulls().n_unique() for name in (*SCOPE, *CONDITIONS)}
    kinds |= {name: kinds[name].over("engine").max() for name in ("rule", "rule_revision")}
    counts = sample.trials.select(**kinds).row(0, named=True)
    return [name for name, count in counts.items() if count and count > 1]


def result_of(
    sample: Sample,
    tables: list[Table],
    *,
    headline: TableLine | None = None,
    findings: Iterable[str] = (),
    notes: Iterable[str] = (),
    warnings: Iterable[str] = (),
) -> AnalysisResult:
    """Makes a result, and adds the sample's conditions and every warning about its trials."""
    conditions = _table(sample)
    all_warnings = [
        *sample.warnings,
        *condition_warnings(sample),
        *_missing_data_warnings(sample, conditions.frame),
        *warnings,
    ]
    notes = [*weight_notes(sample), *notes, *sample.timeline.notes]
    weighted_by = {"weighted_by": sample.weighted_by} if sample.weighted_by else {}
    found, noted, warned = (list(dict.fromkeys(lines)) for lines in (findings, notes, all_warnings))
    figures = {**(headline or {}), **weighted_by}
    return AnalysisResult(conditions, tables, figures, found, noted, warned)


def _table(sample: Sample) -> Table:
    is_unresolved = pl.col("url").is_null()
    links = sample.citations.group_by("trial").agg(
        citations=pl.len(),
        unresolved=is_unresolved.sum(),
        unknown_site=pl.col("site").null_count(),
    )
    day = pl.col("started_at").str.head(10)
    frame = (
        sample.trials.join(links, on="trial", how="left", maintain_order="left")
        .group_by(GROUP, maintain_order=True)
        .agg(
            pl.col(
                "citations",
                "unresolved",
                "unknown_site",
                "late",
                "imported",
                "assisted",
                "signed_in",
            ).sum(),
            **COUNTING,
            prompts=pl.col("prompt_id").n_unique(),
            mismatches=(SEARCHED & pl.col("mismatch").is_not_null()).sum(),
            unsearched=(ANSWERED & ~pl.col("searched")).sum(),
            model=_joined("model"),
            first_day=day.min(),
            last_day=day.max(),
        )
    )
    waiting = [len(sample.not_asked.get(group, ())) for group in frame.select(GROUP).iter_rows()]
    frame = frame.with_columns(not_asked=pl.Series(waiting, dtype=pl.Int64))
    traced = tracers(sample.trials, GROUP, **BY_STATUS)
    unresolved = replace(EACH_CITATION, among=is_unresolved)
    traced["unresolved"] = tracer(sample.lazily_keyed(sample.citations), GROUP, unresolved)
    return table_with_conditions(sample, CONDITIONS_TABLE, frame, traced)


def rules_behind(sample: Sample) -> Iterator[tuple[str, str, Stamp]]:
    """Yields each window and engine with each rule that read its rows. Hashes are cut short."""
    rules = sample.trials.select("window", "engine", "rule", "rule_revision")
    for window, engine, rule, revision in rules.drop_nulls().unique(maintain_order=True).rows():
        name, _, sha256 = rule.partition("@")
        yield window, engine, Stamp(name, sha256 or None, int(revision))


def condition_warnings(sample: Sample) -> Iterator[str]:
    """Warns wherever one engine's rows were collected or read under different conditions."""
    servers = {url: host_of(url) for url in sample.values("server") if url}
    trials = sample.trials.filter(SEARCHED).with_columns(
        source=pl.col("server").replace(servers),
        account=pl.col("signed_in").replace_strict({True: "in", False: "out"}, default=None),
    )
    if sample.study:
        yield from rule_change_warnings(rules_behind(sample))
    for name, what in (_DIFFERENCES if sample.study else _FILE_DIFFERENCES | _DIFFERENCES).items():
        seen = trials.drop_nulls(name).group_by(*SERIES, name, maintain_order=True)
        kinds = seen.agg(pl.col("window").drop_nulls().unique(maintain_order=True))
        for (engine, _), own in kinds.group_by(SERIES, maintain_order=True):
            if own.height > 1:
                pairs = own.select(name, "window").rows()
                each = (f"{value} in {first_few(at)}" if at else value for value, at in pairs)
                yield (
                    f"The rows of {engine or 'the file'} {what}: {'; '.join(each)}. "
                    "Their figures may differ for that reason alone."
                )


def _missing_data_warnings(sample: Sample, groups: pl.DataFrame) -> Iterator[str]:
    if groups.is_empty():
        return
    total = groups.select(pl.col(pl.UInt32, pl.Int64).sum()).row(0, named=True)
    if total["not_asked"]:
        windows = groups.filter(pl.col("not_asked") > 0)["window"].unique(maintain_order=True)
        yield (
            f"In {first_few(windows.to_list())}, {counted(total['not_asked'], 'trial')} had not "
            "been asked yet, so the figures cover only part of the panel there. See `citepanel "
            "status`."
        )
    # In a file, a failure often has no labels, and so makes a group of its own.
    failed = groups.filter(searches=0) if sample.study or not total["searches"] else groups.clear()
    if failed.height:
        names = [group_name(group) or "the file" for group in failed.select(GROUP).rows()]
        yield (
            f"Every trial failed in {first_few(names)}, so nothing is known of what is cited there."
        )
    if total["mismatches"]:
        yield (
            f"In {total['mismatches']:,} of {total['searches']:,} rows, the citations do not "
            "match the signs of sources on the page, and may be wrong. Such an answer may cite "
            "brands or sites that were not read, so these are counted as undetermined. See "
            "`citepanel status`."
        )
    if unresolved := total["unresolved"]:
        follow = _how_to_follow(sample) if sample.study else ""
        yield (
            f"{unresolved:,} of {total['citations']:,} citations "
            f"({percent(unresolved / total['citations'])}) have no address, and "
            f"{total['unknown_site']:,} of those have no known site either.{follow}"
        )
    if blank := sample.trials.select(WITHOUT_TEXT.sum()).item():
        yield (
            f"{blank:,} of {total['completed']:,} answers were imported without their text. They "
            "may name any brand, so a rate of mentions is given as a range. It is empty if no "
            "answer has text."
        )
    if misplaced := sample.trials["misplaced"].sum():
        yield (
            f"In {misplaced:,} of {sample.trials.height:,} rows, the page shows another language "
            "or country than was asked for. See `page_language` and `page_country` in the rows."
        )


def _how_to_follow(sample: Sample) -> str:
    links = sample.citations.filter(pl.col("url").is_null())["key"]
    is_gemini, advice = links.str.contains(GROUNDING_PATH, literal=True), ""
    if (links.str.contains(r"/(goto|url)\?") & ~is_gemini).any():
        advice += " `citepanel study resolve` follows Google's redirects."
    if is_gemini.any():
        advice += (
            " Gemini gives a site for each link, and its redirects are followed only if "
            "follow_gemini_links is set."
        )
    return advice


def other_servers(sample: Sample) -> list[str]:
    """Lists the hosts that stood in for Google or for a vendor."""
    vendors = {host_of(service.server) for service in services().values()}
    hosts = dict.fromkeys(host_of(url) for url in sample.values("server") if url)
    return [host for host in hosts if ".google." not in f".{host}" and host not in vendors]
