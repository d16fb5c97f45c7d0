"""Answers saved as JSON Lines, by another tool or by `citepanel rows`."""

import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from capture.errors import InputError
from capture.files import read_limited
from capture.study.brands import host_and_rest
from capture.tables.json_files import json_values, whole_letters
from capture.tables.reading import naming, table_text
from citepanel.matching.domains import web_host
from extractors.addresses import GROUNDING_HOST, token_of, unwrap
from extractors.normaliser import clean_url, site_of
from extractors.outcomes import Status

MAX_BYTES = 200_000_000

_WHAT = "answers file"
_SHAPE = '{"status": "ok", "answer": "...", "citations": ["https://..."]}'
_STATUSES = {"ok": Status.COMPLETED} | {status.replace("-", ""): status for status in Status}
_LABELS = {
    "prompt": ("prompt",),
    "prompt_id": ("promptid",),
    "engine": ("engine",),
    "window": ("window",),
    "profile": ("profile",),
    "language": ("language", "requestedlanguage"),
    "market": ("market", "requestedcountry"),
    "rule": ("rule",),
    "rule_revision": ("rulerevision",),
    "panel": ("panel", "panelsha256"),
}
_OTHER_SCHEME = re.compile(r"(?!https?:)(?:[a-z][a-z0-9+-]*:(?![\d\s])|tel:|sms:)", re.IGNORECASE)
_HIDDEN = "links that are redirects with a hidden destination, and so may be to any site"
_NO_ADDRESS = "citations that are not http(s) addresses in full, and so may be to any site"
_NOT_WEB = "links of another scheme than http(s), which are not counted as citations"
_NOT_A_SOURCE = "links to Google's searches, Maps or ads, which are not counted as citations"
_BLANK = '"ok" answers with no text, which count as answers that name no one'
_NOT_COUNTED = 'lines with "counted": false, which are left out'

_Fields = dict[str, object]


@dataclass(frozen=True, slots=True)
class SavedLink:
    url: str | None
    raw_url: str
    site: str | None


@dataclass(frozen=True, slots=True)
class SavedAnswer:
    line: int
    status: Status
    text: str
    links: list[SavedLink]
    places: list[tuple[str | None, str | None]]
    """The name and website of each Maps place."""
    labels: dict[str, str]
    mismatch: str | None = None
    """Why its links may not be all of its sources."""


@dataclass(frozen=True, slots=True)
class AnswerFile:
    answers: list[SavedAnswer]
    warnings: list[str]


def read_answers(path: Path) -> AnswerFile:
    data = read_limited(path, _WHAT, MAX_BYTES)
    if data.startswith((b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")):
        raise InputError(
            f"The {_WHAT} {path} is a workbook or an archive. Give JSON Lines of {_SHAPE}."
        )
    with naming(path, _WHAT):
        text, guess = table_text(data, path)
        values = list(json_values(text))
    del data
    answers = []
    counts: Counter[str] = Counter()
    first_lines: dict[str, int] = {}
    for line, value in values:
        notes: list[str] = []
        try:
            fields = _fields(value)
            if _is_counted(fields):
                answers.append(_answer(line, fields, notes))
            else:
                notes.append(_NOT_COUNTED)
        except InputError as error:
            raise InputError(f"In the {_WHAT} {path}, line {line} {error}.") from None
        for note in notes:
            counts[note] += 1
            first_lines.setdefault(note, line)
    if not answers:
        raise InputError(f"The {_WHAT} {path} has no answers. Each line should read {_SHAPE}.")
    warnings = [
        f"{path} has {note}: {count:,}, the first on line {first_lines[note]}."
        for note, count in counts.items()
    ]
    return AnswerFile(answers, guess + warnings)


def _fields(value: object) -> _Fields:
    if not isinstance(value, dict):
        raise InputError(f"is not a JSON object. Each line should read {_SHAPE}")
    fields = dict(zip(map(_plain, value), value.values(), strict=True))
    if len(fields) < len(value):
        raise InputError("has a key twice, in two spellings. Keep one")
    return fields


@lru_cache(maxsize=1024)
def _plain(word: str) -> str:
    return re.sub(r"[\s_-]", "", word.lower())


def _is_counted(fields: _Fields) -> bool:
    return str(fields.get("counted")).lower() not in ("false", "0")


def _answer(line: int, fields: _Fields, notes: list[str]) -> SavedAnswer:
    typed = fields.get("status")
    status = _STATUSES.get(_plain(typed)) if isinstance(typed, str) else None
    if status is None:
        fault = "no status" if typed is None else f"the unknown status {json.dumps(typed)[:40]}"
        raise InputError(f'has {fault}. Give it "status": "ok", "no-answer" or "error"')
    if status is not Status.COMPLETED:
        return SavedAnswer(line, status, "", [], [], _labels(fields))
    text, citations = fields.get("answer", fields.get("text")), fields.get("citations")
    if not isinstance(text, str):
        raise InputError(
            'has no text under "answer". Add it, or set "status": "error" if it was not captured'
        )
    if not isinstance(citations, list):
        raise InputError(
            'has no list under "citations". Give it [] if the answer cited nothing, '
            'or set "status": "error" if its citations were not captured'
        )
    if not text.strip():
        notes.append(_BLANK)
    links = _links(citations, notes)
    places, mismatch = _places(fields), _string(fields.get("mismatch"))
    return SavedAnswer(line, status, whole_letters(text), links, places, _labels(fields), mismatch)


def _links(citations: list[object], notes: list[str]) -> list[SavedLink]:
    pages: dict[str, SavedLink] = {}
    for citation in citations:
        url, raw_url, site = _link_parts(citation)
        address, found, note = _destination(url or raw_url)
        key = address or raw_url
        if key in pages:
            continue
        if note not in (_NOT_WEB, _NOT_A_SOURCE):
            pages[key] = SavedLink(address, raw_url, found or _stated_site(site))
        if note and not (key in pages and pages[key].site):
            notes.append(note)
    return list(pages.values())


def _link_parts(citation: object) -> tuple[str | None, str, str | None]:
    if isinstance(citation, str):
        return None, whole_letters(citation).strip(), None
    fields = _fields(citation) if isinstance(citation, dict) else {}
    url, raw_url, site = (_string(fields.get(key)) for key in ("url", "rawurl", "site"))
    if (raw_url := raw_url or url or site) is None:
        raise InputError(
            f"has the citation {json.dumps(citation)[:80]}. "
            'Give each as an address in quotes, or as {"url": "https://..."}'
        )
    return url, raw_url, site


@lru_cache(maxsize=65536)
def _destination(link: str) -> tuple[str | None, str | None, str | None]:
    """The page's address and site, or else why the link has none."""
    if _OTHER_SCHEME.match(link):
        return None, None, _NOT_WEB
    host = web_host(unwrap(link))
    if token_of(link) or host == GROUNDING_HOST:
        return None, None, _HIDDEN
    if host is None:
        return None, None, _NO_ADDRESS
    url = clean_url(link)
    return (url, site_of(url), None) if url else (None, None, _NOT_A_SOURCE)


def _stated_site(site: str | None) -> str | None:
    with suppress(ValueError):
        host = host_and_rest(site)[0] if site else GROUNDING_HOST
        return None if host == GROUNDING_HOST else site_of(f"https://{host}")
    return None


def _places(fields: _Fields) -> list[tuple[str | None, str | None]]:
    places = fields.get("places") or []
    if not isinstance(places, list) or not all(isinstance(one, str | dict) for one in places):
        raise InputError('has "places" that are not a list of {"name": ..., "website": ...}')
    named = (_fields({"name": place} if isinstance(place, str) else place) for place in places)
    return [
        (_string(place.get("name")), _destination(_string(place.get("website")) or "")[0])
        for place in named
    ]


def _labels(fields: _Fields) -> dict[str, str]:
    labels = {}
    for name, keys in _LABELS.items():
        for key in keys:
            value = fields.get(key)
            if isinstance(value, str | int | float) and (label := _string(str(value))):
                labels[name] = label
                break
    return labels


def _string(value: object) -> str | None:
    return whole_letters(value).strip() or None if isinstance(value, str) else None
