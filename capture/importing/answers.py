"""The one parser of answers from elsewhere, which turns a table's lines into `Noted` records."""

import ast
import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from unicodedata import normalize

from capture.errors import InputError, listed
from capture.files.safe_names import engine_named
from capture.importing import markets
from capture.importing.columns import (
    LISTS,
    NUMBERED_SITES,
    NUMBERED_URLS,
    SOURCES,
    AnswerLine,
    AnswerTable,
)
from capture.importing.dates import DateOrder, is_undated, times_of
from capture.tables.headings import plain_heading
from capture.tables.json_files import without_lone_surrogates
from extractors.google.query import plain_query
from extractors.imported.failure_texts import failure_in, is_placeholder
from extractors.imported.record import Noted, NotedSource, host_in, is_citable, sources_listed
from extractors.limits import check_json
from extractors.normaliser import host_named, site_of, stated_url
from extractors.outcomes import Engine, Outcome
from extractors.saved_files import UnreadableError

UNNAMED_ENGINE = Engine("any")
"""The engine of answers that name none."""

_OUTCOMES: dict[str, Outcome | None] = {
    **{plain_heading(outcome): outcome for outcome in Outcome},
    **dict.fromkeys(("ok", "completed", "complete", "success", "succeeded", "done", "200")),
    **dict.fromkeys(("rendered", "zerolink", "")),
    # Nothing could read such a line again, so it is a failure like any other.
    "unrecognised": Outcome.ERROR,
}
_NO_ANSWER = ("noanswer", "none", "nooverview", "noaioverview", "notavailable", "nottriggered")
_YES = re.compile(r"true|yes|y|x|1(\.0)?|wahr|ja|vrai|oui|verdadero", re.IGNORECASE)
_NO = re.compile(r"false|no|n|0(\.0)?|falsch|nein|faux|non|falso", re.IGNORECASE)
_NO_ERROR = re.compile(rf"{_NO.pattern}|\W*|none|null|nan|n/?a|no errors?|ok|success|200", re.I)
_PRODUCT = re.compile(
    r"\D*(chat.?gpt|perplexity|gemini|claude|copilot|grok|ai.?(overview|mode))\D*"
)
_PROMPT = ("prompt", "prompt_id", "id")
_CONDITIONS = ("engine", "mode", "model", "date", "window", *markets.COLUMNS)
_SAME_TRIAL = (*_PROMPT, *_CONDITIONS, "draw", "run")
_COUNT = re.compile(r"[1-9]\d*(?:\.0+)?")

_LABELS = ("draw", "run", "date", "window")
"""The columns whose cells begin the stored labels of an answer, in this order."""

_ListedSource = str | NotedSource


@dataclass(frozen=True, slots=True)
class ParseOptions:
    """The user's instructions on how to read a file."""

    engines: Sequence[Engine] = ()
    """The engines that the user named. If there is just one, it applies to lines that name none."""
    columns: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None


@dataclass(frozen=True, slots=True)
class ParsedAnswer:
    line: AnswerLine
    """The answer's first line."""
    market: markets.Market
    noted: Noted | str
    """The answer's record, or else why it has none, in words that follow "it" or "line 7"."""
    time: datetime | None = None


class LineError(Exception):
    """The line cannot be read. The message says why, and what to do."""


class AnswerParser:
    """A parser of one table's answers, which collects warnings as it goes.

    With `is_strict`, each line is one answer, and must state its status, text and citations.
    """

    def __init__(
        self, table: AnswerTable, options: ParseOptions, *, is_strict: bool = False
    ) -> None:
        self._table, self._options, self._is_strict = table, options, is_strict
        self._notes: defaultdict[str, list[int]] = defaultdict(list)
        self._seen: Counter[Noted] = Counter()
        self.per_source = not is_strict and table.has("url", "site") and not table.has(*LISTS)
        """Whether the table gives a line to each source."""
        # Beside a prompt, an id that no two lines share only numbers the lines.
        ids = {line.text("id") for line in table.lines}
        is_numbered = table.has("prompt") and len(ids) == len(table.lines)
        self._keys = [name for name in _SAME_TRIAL if not (name == "id" and is_numbered)]
        self._has_snippets = self.per_source and _has_snippets(table, self._keys)
        self._varying = table.varying("mode", "model")
        self._times = times_of(table, options.date_order)

    def answers(self) -> list[ParsedAnswer]:
        groups = [lines for lines in self._groups() if self._is_counted(lines[0])]
        stated = markets.markets_of(replace(self._table, lines=[lines[0] for lines in groups]))
        answers = []
        for lines, market in zip(groups, stated, strict=True):
            try:
                noted: Noted | str = self._noted(lines)
            except LineError as error:
                noted = str(error)
            answers.append(
                ParsedAnswer(lines[0], market, noted, self._times[lines[0].text("date")])
            )
        return answers

    def warnings(self) -> list[str]:
        table = self._table
        notes = [f"these {table.unit}s {what}: {listed(at)}" for what, at in self._notes.items()]
        if self._has_snippets:
            notes.append(
                "the text beside each source is taken for that page's, and not for the answer. "
                "If it is the answer, say so with --column answer=HEADING"
            )
        return [*table.warnings, *(f"In {table.path}, {note}." for note in notes)]

    def _text(self, line: AnswerLine) -> str:
        return line.text("answer") or ("" if self._has_snippets else line.text("text"))

    def _groups(self) -> list[list[AnswerLine]]:
        """Return the lines of each answer. A line with no source is an answer of its own."""
        if self._is_strict:
            return [[line] for line in self._table.lines]
        groups: dict[object, list[AnswerLine]] = {}
        last: list[AnswerLine] = []
        for line in self._table.lines:
            cells = {name: text for name in (*self._keys, "status") if (text := line.text(name))}
            has_sources = any(line.text(name) for name in line.cells.keys() & SOURCES)
            continues = has_sources and last and not self._text(line)
            continues = continues and (self.per_source or not cells.keys() & _PROMPT)
            continues = continues and not _OUTCOMES.get(plain_heading(last[0].text("status")), True)
            if not (continues and all(last[0].text(name) == cells[name] for name in cells)):
                key = (
                    (self._text(line), *cells.items())
                    if has_sources and self.per_source
                    else id(line)
                )
                last = groups.setdefault(key, [])
            if last:
                self._notes["add a source to an answer above them"].append(line.number)
            last.append(line)
        return list(groups.values())

    def _is_counted(self, line: AnswerLine) -> bool:
        if is_left_out := bool(_NO.fullmatch(line.text("counted"))):
            self._notes["are marked as not counted, and are passed over"].append(line.number)
        return not is_left_out

    def _noted(self, lines: list[AnswerLine]) -> Noted:
        line = lines[0]
        try:
            engine = self._engine(line)
        except InputError as error:
            if not self._is_strict:
                raise LineError(
                    f"has an engine that cannot be used: {str(error).rstrip('.')}"
                ) from None
            engine = UNNAMED_ENGINE
        outcome, text = _outcome(line, engine), self._text(line)
        if self._is_strict:
            _check_whole(line, outcome)
        date = line.text("date")
        if not (self._times[date] or self._is_strict or is_undated(date)):
            raise LineError(
                f"has the date {date[:40]}, which cannot be read; write it like 2027-01-04, "
                'or name another column with --column "date=HEADING"'
            )
        sources = []
        try:
            sources = [source for part in lines for source in self._sources(part)]
        except LineError:
            if outcome is None:
                raise
        if outcome is None:
            self._check_answer(line, text, sources_listed(sources))
        stated = list(filter(None, map(line.text, markets.COLUMNS))) or [""]
        noted = Noted(
            engine=engine,
            prompt=plain_query(line.text("prompt")) or line.text("prompt_id") or line.text("id"),
            outcome=outcome,
            answer=text,
            sources=tuple(sources),
            model=line.text("model") or None,
            labels=(*map(line.text, _LABELS), *stated),
        )
        self._seen[noted] += 1
        return noted.model_copy(update={"noted_answer": self._seen[noted]})

    def _check_answer(self, line: AnswerLine, text: str, sources: list[NotedSource]) -> None:
        """Refuse a blank line, and note whatever else makes the answer uncertain.

        A blank line could mean that there was no answer, or that nobody has filled it in yet.
        """
        if not (text or sources or line.text("status")):
            raise LineError(
                "has neither an answer nor a source; if the engine showed none, write "
                "no-answer in a column headed status"
            )
        if failure_in(text):
            return
        no_text = "have no text, so it is not known whom they name"
        if line.cells.keys().isdisjoint(("answer", "text")):
            no_text += ' (if a column holds it, add --column "answer=HEADING")'
        if text and line.cells.keys().isdisjoint(SOURCES):
            raise LineError('has no sources; give it "citations": [] if the answer cited nothing')
        cited = list(filter(is_citable, sources))
        applies = {
            no_text: is_placeholder(text),
            "have a source that shows no site, and so may be any": not all(map(_site_shown, cited)),
            "have a link that is no citation, such as a Google search": len(cited) < len(sources),
        }
        for note in filter(applies.get, applies):
            self._notes[note].append(line.number)

    def _engine(self, line: AnswerLine) -> Engine:
        """Return the line's engine.

        A mode that names one of Google's surfaces is the engine. Any other mode joins the engine's
        name if the table has several modes.
        """
        name, mode, model = (
            re.sub(r"[()/:+,]|\.$", " ", normalize("NFKC", line.text(name)))
            for name in ("engine", "mode", "model")
        )
        if mode and engine_named(mode).is_surface:
            return engine_named(mode)
        given = self._options.engines
        # Some trackers head their column of engines "model".
        if _PRODUCT.fullmatch(model.lower()) and ("model" in self._varying or not given):
            name = name or model
        name = name or (given[0] if len(given) == 1 else "")
        name = f"{name} {mode}" if "mode" in self._varying or not name else name
        return engine_named(name) if name.strip() else UNNAMED_ENGINE

    def _sources(self, line: AnswerLine) -> list[_ListedSource]:
        """Return the sources that the line lists.

        Beside a list, a single url or domain is ignored: it may be the chat's own, or the brand's.
        """
        is_single = self.per_source or line.cells.keys().isdisjoint(LISTS)
        columns = (
            (["url"], ["site"])
            if is_single
            else (["urls", *NUMBERED_URLS], ["sites", *NUMBERED_SITES])
        )
        addresses, sites = (
            [source for name in names if name in line.cells for source in self._listed(line, name)]
            for names in columns
        )
        if not (addresses or sites or is_single) and (line.text("url") or line.text("site")):
            note = "list no source, and their single url or site is not taken for one"
            self._notes[note].append(line.number)
        if not (addresses and sites):
            return addresses or sites
        # A column of sites beside one of addresses adds only what that one does not show.
        links, named = sources_listed(addresses), sources_listed(sites)
        shown = set(map(_site_shown, links))
        if None in shown and len(links) == len(named):
            pairs = zip(links, named, strict=True)
            return [link.model_copy(update={"site": link.site or s.address}) for link, s in pairs]
        return [*addresses, *(site for site in named if _site_shown(site) not in shown)]

    def _listed(self, line: AnswerLine, name: str) -> list[_ListedSource]:
        value, text = line.cells[name], line.text(name)
        if _COUNT.fullmatch(text):
            raise LineError(
                f"has the number {text[:9]} where the sources should be listed; name their "
                'column with --column "urls=HEADING"'
            )
        if isinstance(value, str) and text.startswith(("[", "{")):
            value = _literal(text)
        if not isinstance(value, list | dict):
            return [text] if text else []
        entries = value if isinstance(value, list) else [value]
        if self._is_strict:
            return [_source({"url": e} if isinstance(e, str) else e) for e in entries if e != ""]
        return [
            without_lone_surrogates(entry) if isinstance(entry, str) else _source(entry)
            for entry in entries
            if entry not in (None, "")
        ]


def _has_snippets(table: AnswerTable, keys: list[str]) -> bool:
    """Return whether the column of text holds snippets of the sources, and not the answer.

    An answer's text is the same beside each of its sources, and a page's own text is not.
    """
    if table.has("answer"):
        return False
    texts = defaultdict(list)
    for line in table.lines:
        texts[tuple(map(line.text, keys))].append(line.text("text"))
    several = [group for group in texts.values() if len(group) > 1 and any(group)]
    filled = [list(filter(None, group)) for group in several]
    varied = sum(1 < len(group) == len(set(group)) for group in filled)
    return 2 * varied > len(several) if several else table.has("title") and table.has("text")


def _outcome(line: AnswerLine, engine: Engine) -> Outcome | None:
    """Return the outcome that the line states, or None if it states an answer or nothing."""
    typed, error = line.text("status"), line.text("error")
    status = plain_heading(typed.rstrip(".!"))
    no_answer = Outcome.ABSENT if engine is Engine.AIO else Outcome.DECLINED
    if status in _NO_ANSWER:
        return no_answer
    if status not in _OUTCOMES and not (failure_in(typed) or re.fullmatch(r"[45]\d\d", status)):
        raise LineError(f'has the unknown status "{typed[:40]}"; write ok, no-answer or error')
    if outcome := _OUTCOMES.get(status, Outcome.ERROR):
        return outcome
    if not _NO_ERROR.fullmatch(error):
        return failure.outcome if (failure := failure_in(error)) else Outcome.ERROR
    if _NO.fullmatch(line.text("succeeded")):
        return Outcome.ERROR
    is_absent = _YES.fullmatch(line.text("absent")) or _NO.fullmatch(line.text("shown"))
    return no_answer if is_absent else None


def _check_whole(line: AnswerLine, outcome: Outcome | None) -> None:
    if outcome:
        return
    if not any(map(line.text, ("status", "absent", "shown", "succeeded"))):
        raise LineError('has no status. Give it "status": "ok", "no-answer" or "error"')
    # Only `citepanel rows` says with null that a text is not known, and it does so under "text".
    text = line.cells.get("answer", line.cells.get("text"))
    if not isinstance(text, str) and line.cells.get("text", "") is not None:
        raise LineError(
            'has no text under "answer". Add it, or set "status": "error" if it was not captured'
        )
    if not isinstance(line.cells.get("urls"), list):
        raise LineError(
            'has no list under "citations". Give it [] if the answer cited nothing, '
            'or set "status": "error" if its citations were not captured'
        )


@lru_cache(maxsize=65536)
def _site_shown(source: NotedSource) -> str | None:
    host = host_in(source.address) or host_in(source.site or "") or host_named(source.title or "")
    return site_of(stated_url(source.address) or f"https://{host or ''}")


def _literal(text: str) -> object:
    """Parse a cell that holds a list, as JSON or as Python prints it, or else return its text."""
    try:
        check_json(text.encode())
    except UnreadableError:
        raise LineError("has a list of sources that is too long to read; shorten it") from None
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(text)
    return text


def _source(entry: object) -> NotedSource:
    texts = {
        plain_heading(str(key)): without_lone_surrogates(value).strip()
        for key, value in (entry.items() if isinstance(entry, dict) else ())
        if isinstance(value, str)
    }
    site, title = texts.get("site") or texts.get("domain") or None, texts.get("title") or None
    addresses = map(texts.get, ("url", "rawurl", "uri", "link", "href"))
    if not (address := next(filter(None, addresses), site or title)):
        raise LineError(
            f"has the citation {json.dumps(entry, default=str)[:60]}; give each as an address in "
            'quotes, or as {"url": "https://..."}'
        )
    return NotedSource(address=address, site=site, title=title)


def without_date(noted: Noted) -> Noted:
    """Return an answer without its date, which two files may spell in different ways."""
    date = _LABELS.index("date")
    return noted.model_copy(update={"labels": noted.labels[:date] + noted.labels[date + 1 :]})
