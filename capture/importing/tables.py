"""The lines of a table as answers, each with a record that stands as its evidence."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from capture.errors import InputError
from capture.importing.columns import NUMBERED, SOURCES, Line, Table
from capture.importing.items import Found, Item, Kind, modified_at, sha256_of, stated_time
from capture.importing.listed import LineError, Listed, parsed, sources_of
from capture.importing.query import plain
from capture.names import engine_named
from capture.panel.tables import listed
from capture.sheets.columns import plain_heading
from extractors.noted import Noted
from extractors.outcomes import Engine, Outcome

_ANSWERED = ("ok", "completed", "complete", "success", "rendered", "zerolink")
_OUTCOMES = {plain_heading(outcome): outcome for outcome in Outcome} | {"failed": Outcome.ERROR}
_NO_ANSWER = ("noanswer", "none", "nooverview")
_SAME_ANSWER = ("prompt", "prompt_id", "engine", "draw", "date", "window", "profile")


@dataclass(frozen=True, slots=True)
class Wanted:
    window: str
    profile: str | None
    engines: Sequence[Engine]
    """The first is that of the lines that name none."""


@dataclass(slots=True)
class _Reader:
    table: Table
    wanted: Wanted
    noted: dict[str, list[int]] = field(default_factory=dict)
    """Line numbers, by what the user should know of them."""
    _seen: Counter[bytes] = field(default_factory=Counter)

    def found(self, lines: list[Line]) -> Found:
        place = f"{self.table.path}, {self.table.unit} {lines[0].number}"
        try:
            return Found(place, self._item(lines[0], [s for one in lines for s in sources_of(one)]))
        except LineError as error:
            return Found(place, refusal=str(error))

    def note(self, what: str, line: Line) -> None:
        self.noted.setdefault(what, []).append(line.number)

    def _item(self, line: Line, sources: list[Listed]) -> Item:
        prompt, engine = plain(line.text("prompt")), self._engine(line)
        if not (prompt or line.text("prompt_id")):
            raise LineError("it has no prompt")
        noted = Noted(
            engine=engine,
            prompt=prompt or line.text("prompt_id"),
            outcome=self._outcome(line, engine, bool(parsed(sources))),
            answer=line.text("answer"),
            sources=tuple(sources),
            model=line.text("model") or None,
            labels=(line.text("draw"), line.text("date")),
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
    reader = _Reader(table, wanted)
    groups = [lines for lines in _answers(table, reader) if _is_counted(lines[0], reader)]
    groups = _only(groups, "window", wanted.window, reader)
    groups = _only(groups, "profile", wanted.profile, reader)
    groups.sort(key=lambda lines: lines[0].text("draw").zfill(9))
    found = list(map(reader.found, groups))
    notes = (f"{table.unit}s {what}: {listed(numbers)}" for what, numbers in reader.noted.items())
    return found, [*table.warnings, *(f"In {table.path}, these {note}." for note in notes)]


def _answers(table: Table, reader: _Reader) -> Iterator[list[Line]]:
    """The lines of each answer. A table may give a line to each source."""
    per_source = not table.has("urls", "sites", *NUMBERED)
    groups: dict[object, list[Line]] = {}
    last: list[Line] = []
    for line in table.lines:
        labels, answer = tuple(map(line.text, _SAME_ANSWER)), line.text("answer")
        key = (*labels, answer) if per_source else line.number
        continues = not (answer or line.text("status")) and all(
            label in ("", last[0].text(name)) if last else False
            for name, label in zip(_SAME_ANSWER, labels, strict=True)
        )
        if not (continues and (per_source or not any(labels[:2]))):
            last = groups.setdefault(key, [])
        if last:
            reader.note("add a source to an answer above them", line)
        last.append(line)
    return iter(groups.values())


def _is_counted(line: Line, reader: _Reader) -> bool:
    if left_out := line.text("counted").lower() in ("false", "0"):
        reader.note("are marked as not counted, and are passed over", line)
    return not left_out


def _only(
    groups: list[list[Line]], name: str, own: str | None, reader: _Reader
) -> list[list[Line]]:
    """Several windows or markets in one file must not pass for draws of one."""
    values = {value.casefold(): value for one in groups if (value := one[0].text(name))}
    if len(values) < 2:
        return groups
    if (own or "").casefold() not in values:
        some = ", ".join([*values.values()][:10])
        how = "as the WINDOW" if name == "window" else "with --profile, or split the file"
        raise InputError(
            f"{reader.table.path} holds more than one {name}: {some}. "
            f"Import them one at a time, naming each {how}."
        )
    kept = []
    for lines in groups:
        if lines[0].text(name).casefold() == (own or "").casefold():
            kept.append(lines)
        else:
            reader.note(f"are of another {name}, and are passed over", lines[0])
    return kept
