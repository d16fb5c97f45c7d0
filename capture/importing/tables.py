"""The lines of a table as answers, each with a record that stands as its evidence."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from capture.errors import InputError
from capture.importing.columns import LISTS, SOURCES, Line, Table
from capture.importing.items import Found, Item, Kind, modified_at, sha256_of, stated_time
from capture.importing.listed import LineError, Listed, parsed, site_shown, sources_of
from capture.names import engine_named
from capture.tables.headings import plain_heading
from capture.tables.table import listed
from extractors.google.query import plain
from extractors.noted import Noted, says_nothing
from extractors.outcomes import Engine, Outcome

_ANSWERED = ("ok", "completed", "complete", "success", "rendered", "zerolink")
_OUTCOMES = {plain_heading(outcome): outcome for outcome in Outcome} | {"failed": Outcome.ERROR}
_NO_ANSWER = ("noanswer", "none", "nooverview")
_PROMPT = ("prompt", "prompt_id")
_SAME_ANSWER = (*_PROMPT, "answer", "status", "engine", "draw", "run", "date", "window", "profile")
_DRAW = re.compile(r"([1-9]\d{0,2})(?:\.0+)?")


@dataclass(frozen=True, slots=True)
class Wanted:
    window: str
    profile: str | None
    engines: Sequence[Engine]
    """If there is just one, it is that of the lines that name none."""


@dataclass(slots=True)
class _Reader:
    table: Table
    wanted: Wanted
    per_source: bool
    """Whether the table gives a line to each source."""
    noted: dict[str, list[int]] = field(default_factory=dict)
    """Line numbers, by what the user should know of them."""
    _seen: Counter[bytes] = field(default_factory=Counter)

    def found(self, lines: list[Line]) -> Found:
        place = f"{self.table.path}, {self.table.unit} {lines[0].number}"
        try:
            item = self._item(lines[0], [source for one in lines for source in self._sources(one)])
        except LineError as error:
            return Found(place, refusal=str(error), labels=lines[0].labels())
        return Found(place, item, labels=lines[0].labels())

    def note(self, what: str, line: Line) -> None:
        self.noted.setdefault(what, []).append(line.number)

    def _sources(self, line: Line) -> list[Listed]:
        """Beside a list, a column such as url or domain may be the chat's own, or the brand's."""
        singular = self.per_source or line.cells.keys().isdisjoint(LISTS)
        sources = sources_of(line, singular=singular)
        if not (sources or singular) and (line.text("url") or line.text("site")):
            self.note("list no source, and their single url or site is not taken for one", line)
        return sources

    def _item(self, line: Line, sources: list[Listed]) -> Item:
        prompt, engine = plain(line.text("prompt")), self._engine(line)
        if not (prompt or line.text("prompt_id")):
            raise LineError("it has no prompt")
        links = parsed(sources)
        if not all(map(site_shown, links)):
            self.note("have a source that shows no site, which counts as one not known", line)
        noted = Noted(
            engine=engine,
            prompt=prompt or line.text("prompt_id"),
            outcome=self._outcome(line, engine, bool(links)),
            answer=line.text("answer"),
            sources=tuple(sources),
            model=line.text("model") or None,
            labels=tuple(map(line.text, ("draw", "run", "date", "window", "profile"))),
        )
        self._seen[plainest := noted.model_dump_json().encode()] += 1
        noted = noted.model_copy(update={"noted_answer": self._seen[plainest]})
        data, time = noted.model_dump_json().encode(), stated_time(line.cells.get("date"))
        if time is None and line.text("date"):
            self.note("have a date that does not read like 2027-01-04, and get the file's", line)
        return Item(
            Kind.NOTED,
            self.table.path,
            sha256_of(data),
            time or modified_at(self.table.path),
            engine,
            prompt or None,
            prompt_id=line.text("prompt_id") or None,
            data=data,
            is_dated=time is not None,
            draw=int(draw[1]) if (draw := _DRAW.fullmatch(line.text("draw"))) else None,
        )

    def _engine(self, line: Line) -> Engine:
        if name := line.text("engine"):
            try:
                return engine_named(name)
            except InputError as error:
                raise LineError(str(error).rstrip(".")) from None
        if len(self.wanted.engines) != 1:
            raise LineError("it names no engine; fill that in, or give one --engine")
        return self.wanted.engines[0]

    def _outcome(self, line: Line, engine: Engine, cites: bool) -> Outcome | None:
        """None for an answer. A blank line may be no answer, or one that nobody has noted yet."""
        status, has_text = plain_heading(line.text("status")), bool(line.text("answer"))
        if not (status or has_text or cites or says_nothing(line.text("error"))):
            return Outcome.ERROR
        if status in _NO_ANSWER:
            return Outcome.ABSENT if engine is Engine.AIO else Outcome.DECLINED
        if status and status not in _ANSWERED:
            if status not in _OUTCOMES:
                typed = line.text("status")[:40]
                raise LineError(f"its status is {typed}; write ok, no-answer or error")
            # Nothing could read such a line again, so it is a failure like any other.
            return Outcome.ERROR if status == Outcome.UNRECOGNISED else _OUTCOMES[status]
        if not (has_text or cites or status):
            raise LineError(
                "it has neither an answer nor a source; if the engine showed none, write "
                "no-answer in a column headed status"
            )
        if not has_text:
            self.note("have no answer text, and so count as naming no brand", line)
        elif not any(name in line.cells for name in SOURCES):
            raise LineError('it has no sources; give it "urls": [] if the answer cited nothing')
        return None


def answers_in(table: Table, wanted: Wanted) -> tuple[list[Found], list[str]]:
    """With warnings."""
    if not (wanted.engines or table.has("engine")):
        raise InputError(
            f"{table.path} does not say which engine gave its answers. "
            "Name it, as in --engine perplexity, or add a column headed engine."
        )
    reader = _Reader(table, wanted, per_source=table.has("url", "site") and not table.has(*LISTS))
    groups = [lines for lines in _answers(reader) if _is_counted(lines[0], reader)]
    found = list(map(reader.found, groups))
    notes = (f"{table.unit}s {what}: {listed(numbers)}" for what, numbers in reader.noted.items())
    return found, [*table.warnings, *(f"In {table.path}, these {note}." for note in notes)]


def _answers(reader: _Reader) -> list[list[Line]]:
    """The lines of each answer. One that lists no source is always an answer of its own."""
    groups: dict[object, list[Line]] = {}
    last: list[Line] = []
    for line in reader.table.lines:
        cells = {name: text for name in _SAME_ANSWER if (text := line.text(name))}
        lists = any(line.text(name) for name in SOURCES if name in line.cells)
        is_blank = "answer" not in cells and (reader.per_source or not cells.keys() & _PROMPT)
        is_blank &= not last or plain_heading(last[0].text("status")) in ("", *_ANSWERED)
        if not (
            lists and last and is_blank and all(last[0].text(n) == t for n, t in cells.items())
        ):
            key = tuple(cells.items()) if lists and reader.per_source else line.number
            last = groups.setdefault(key, [])
        if last:
            reader.note("add a source to an answer above them", line)
        last.append(line)
    return list(groups.values())


def _is_counted(line: Line, reader: _Reader) -> bool:
    if left_out := line.text("counted").lower() in ("false", "0"):
        reader.note("are marked as not counted, and are passed over", line)
    return not left_out
