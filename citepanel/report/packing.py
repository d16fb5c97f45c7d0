"""The data that the page's script reads, in packets that it unpacks only when they are needed."""

import base64
import gzip
import hashlib
import json

import polars as pl

from citepanel.analysis.inference.measures import HITS
from citepanel.tables.figures import plural
from citepanel.tables.traces import Count, Trace

_COLUMNS = ("trial", "label", "quote", "value", "most", "weight")


class Packets:
    """Numbers each packet as the page is written. Equal packets are kept once."""

    def __init__(self) -> None:
        self.packed: list[str] = []
        """Each packet's JSON, gzipped and in base64."""
        self._numbers: dict[bytes, int] = {}

    def add(self, value: object) -> int:
        """Packs a value. A frame becomes an object with a list for each column."""
        if isinstance(value, pl.DataFrame):
            text = value.select(pl.all().implode()).write_ndjson()
        else:
            text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        data = text.encode(errors="replace")
        number = self._numbers.setdefault(hashlib.sha256(data).digest(), len(self.packed))
        if number == len(self.packed):
            self.packed.append(base64.b64encode(gzip.compress(data, 6, mtime=0)).decode())
        return number

    def add_figure(self, trace: Trace) -> int:
        """Packs a figure. Its things are a packet of their own, since many figures share them."""
        things = trace.things
        figure: dict[str, object] = {
            "unit": [trace.unit, plural(trace.unit)],
            "average": trace.average,
            "things": self.add(things.select(name for name in _COLUMNS if name in things.columns)),
        }
        if "hit" in things.columns:
            figure["marks"] = marks(things, HITS)
        return self.add(figure)


def marks(lines: pl.DataFrame, count: Count) -> str:
    """Writes a letter for each line: it counts (y), may (?), does not (n), or is left out (-)."""
    hit, maybe = (False if test is None else test for test in (count.hit, count.maybe))
    mark = pl.when(hit).then(pl.lit("y")).when(maybe).then(pl.lit("?")).otherwise(pl.lit("n"))
    return str(
        lines.select(pl.when(count.among).then(mark).otherwise(pl.lit("-")).str.join()).item()
    )
