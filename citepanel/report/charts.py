"""The report's charts. Each is narrow enough for a phone, and its figures are also in a table."""

import math
from dataclasses import dataclass

import altair as alt
import polars as pl
import vl_convert

from citepanel.analysis.sample import SERIES
from citepanel.report.data import ReportData
from citepanel.report.labels import engine_name, series_name
from citepanel.tables.figures import TableLine

# Blue and orange stay apart for colour-blind readers, and the shapes do in grey print.
_COLOURS = {"cited": "#1f5fa8", "mentioned": "#c9650a", "answered": "#6b7280"}
_SHAPES = {"cited": "circle", "mentioned": "square", "answered": "diamond"}
_MAX_BRANDS = 12
_MAX_LABELS = 8
_WIDTH = 350
_QUARTERS = [0, 0.25, 0.5, 0.75, 1]


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    svg: str
    """The chart's markup, in which Vega has escaped every label."""


def brand_charts(data: ReportData) -> list[Chart]:
    charts = []
    for part in data.latest_lines("brands").frame.partition_by(SERIES, maintain_order=True):
        lines = part.head(_MAX_BRANDS).to_dicts()
        points = [
            _point(line["brand"], measure, line, f"{measure}_rate", measure)
            for line in lines
            for measure in ("cited", "mentioned")
            if line[f"{measure}_rate"] is not None
        ]
        if points:
            name = series_name(lines[0], data.several_profiles)
            charts.append(
                _as_svg(
                    f"{name}, {lines[0]['window']}", _rates_by_brand(points), 44 * len(lines) + 70
                )
            )
    return charts


def trend_charts(data: ReportData) -> list[Chart]:
    rates = data.table("rates").frame
    if data.brands:
        rates = rates.filter(pl.col("measure") != "answered")
    windows = data.sample.windows()
    charts = []
    for part in rates.partition_by(SERIES, maintain_order=True):
        lines = part.to_dicts()
        points = [
            _point(line["window"], line["measure"], line, "searches_rate", "searches")
            for line in lines
        ]
        name = series_name(lines[0], data.several_profiles)
        title = f"{data.brands[0].label} on {name}" if data.brands else name
        charts.append(_as_svg(title, _rates_by_window(points, windows), 260))
    return charts


def overlap_charts(data: ReportData) -> list[Chart]:
    lines = data.table("overlap").frame.filter(level="site").drop_nulls("draws_jaccard")
    return [_overlap_chart(data, line) for line in lines.to_dicts()]


def _overlap_chart(data: ReportData, line: TableLine) -> Chart:
    a, b = engine_name(line["a"]), engine_name(line["b"])
    rows = {
        "draws": "with each other",
        "a_floor": f"{a} with itself",
        "b_floor": f"{b} with itself",
    }
    points = [
        _point(name, "between" if stem == "draws" else "floor", line, f"{stem}_jaccard", stem)
        for stem, name in rows.items()
        if line[f"{stem}_jaccard"] is not None
    ]
    when = f"{a} and {b}" if line["a"] in data.sample.windows() else line["window"]
    x = alt.X("value:Q", title="Jaccard of cited sites", scale=alt.Scale(domain=[0, 1]))
    colours = alt.Scale(
        domain=["between", "floor"], range=[_COLOURS["cited"], _COLOURS["answered"]]
    )
    base = alt.Chart(_inline(points)).encode(
        _label_axis(), alt.Color("kind:N", scale=colours, legend=None)
    )
    chart = _with_intervals(base, base.mark_point(filled=True, size=70, opacity=1), x)
    return _as_svg(
        f"{series_name(line, data.several_profiles)}, {when}", chart, 30 * len(points) + 55
    )


def _point(label: str, kind: str, line: TableLine, value: str, stem: str) -> dict[str, object]:
    ends = {end: line[f"{stem}_{end}"] for end in ("low", "high")}
    return {"label": label, "kind": kind, "value": line[value], **ends}


def _inline(points: list[dict[str, object]]) -> alt.InlineData:
    return alt.InlineData(values=points)


def _label_axis() -> alt.Y:
    return alt.Y("label:N", sort=None, title=None, axis=alt.Axis(labelLimit=125, ticks=False))


def _by_measure(points: list[dict[str, object]]) -> tuple[alt.Chart, alt.Shape]:
    kinds = [kind for kind in _COLOURS if any(point["kind"] == kind for point in points)]
    legend = alt.Legend(orient="top", title=None)
    colours = alt.Scale(domain=kinds, range=[_COLOURS[kind] for kind in kinds])
    shapes = alt.Scale(domain=kinds, range=[_SHAPES[kind] for kind in kinds])
    base = alt.Chart(_inline(points)).encode(alt.Color("kind:N", scale=colours, legend=legend))
    return base, alt.Shape("kind:N", scale=shapes, legend=legend)


def _rates_by_brand(points: list[dict[str, object]]) -> alt.LayerChart:
    base, shape = _by_measure(points)
    base = base.encode(_label_axis(), alt.YOffset("kind:N"))
    axis = alt.Axis(format="%", values=_QUARTERS)
    x = alt.X("value:Q", title="of searches made", scale=alt.Scale(domain=[0, 1]), axis=axis)
    return _with_intervals(base, base.mark_point(filled=True, size=70, opacity=1).encode(shape), x)


def _with_intervals(base: alt.Chart, dots: alt.Chart, x: alt.X) -> alt.LayerChart:
    intervals = base.mark_rule(strokeWidth=2, opacity=0.45).encode(x="low:Q", x2="high:Q")
    return alt.LayerChart(layer=[dots.encode(x), intervals])


def _rates_by_window(points: list[dict[str, object]], windows: list[str]) -> alt.LayerChart:
    labelled = windows[:: -math.ceil(len(windows) / _MAX_LABELS)]
    short = len(labelled) * max(map(len, labelled)) < 36
    axis = alt.Axis(values=labelled, labelAngle=0 if short else -40, labelLimit=90)
    x = alt.X("label:N", title=None, scale=alt.Scale(domain=windows), axis=axis)
    base, shape = _by_measure(points)
    base = base.encode(x, alt.XOffset("kind:N", scale=alt.Scale(paddingOuter=1)))
    y = alt.Y(
        "value:Q",
        title="of searches made",
        scale=alt.Scale(domain=[0, 1]),
        axis=alt.Axis(format="%", values=_QUARTERS),
    )
    size = 70 if len(windows) <= _MAX_LABELS else 16
    layers = [
        base.mark_point(filled=True, size=size, opacity=1).encode(y, shape),
        base.mark_line(strokeWidth=1.5).encode(y),
        base.mark_rule(strokeWidth=2, opacity=0.35).encode(y="low:Q", y2="high:Q"),
    ]
    return alt.LayerChart(layer=layers)


def _as_svg(title: str, chart: alt.LayerChart, height: int) -> Chart:
    styled = (
        chart.properties(
            width=_WIDTH, height=height, autosize=alt.AutoSizeParams(type="fit", contains="padding")
        )
        .configure(font="Arial, Helvetica, sans-serif", background="transparent")
        .configure_view(stroke=None)
        .configure_axis(
            labelFontSize=12,
            titleFontSize=12,
            titleFontWeight="normal",
            gridColor="#e5e7eb",
            domainColor="#9ca3af",
        )
        .configure_legend(labelFontSize=12)
    )
    return Chart(title, vl_convert.vegalite_to_svg(styled.to_dict(), allowed_base_urls=[]))
