"""The release gate. It reads the finished files, and trusts nothing about how they were made."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl
import regex

from citepanel.coding.anonymity.allowed_sites import UNNAMED, AllowList
from citepanel.coding.anonymity.withheld_names import decoded, folded
from citepanel.coding.codebook import UNCODED
from citepanel.coding.coded import CodedStudy
from citepanel.coding.publishing.addresses import (
    NO_PATH,
    UNRESOLVED,
    WITHHELD,
    Addresses,
    host_and_path,
)
from citepanel.tables.figures import first_few
from extractors.addresses import split
from extractors.normaliser import site_of

_QUOTATION = 8
"""The number of words in a row that count as a quotation."""
_SHORTEST_ANSWER = 4
_DISTINCTIVE_PATH = 12
"""The length from which a path gives its site away. A shorter one, such as /about, does not."""
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_TOKEN = regex.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
_PUNCTUATION = re.compile(r"[^\w\s]|_")
_ADDRESS = re.compile(r"""[^\s"'<>()\[\]|`]*/[^\s"'<>()\[\]|`]+""")

_MARKDOWN_ESCAPE = re.compile(r"\\(\W|_)")

_Run = tuple[str, ...]


class Leaks:
    """Finds text that gives away a name, a path, a pseudonym or part of an answer."""

    def __init__(self, coded: CodedStudy, allowed: AllowList, addresses: Addresses) -> None:
        self._coded, self._allowed, self._addresses = coded, allowed, addresses
        self._paths: set[tuple[str, str]] = set()
        whole: set[tuple[str, str]] = set()
        pages = coded.every_row.drop_nulls(["site", "url"]).select("site", "url", "source_type")
        for site, url, source_type in pages.unique().iter_rows():
            public = addresses.public(site, url, source_type) if site in allowed.named else NO_PATH
            paths = {(site, form) for form in _path_spellings(host_and_path(url)[1])}
            (self._paths if public.endswith("]") else whole).update(paths)
        self._paths -= whole
        self._distinctive_paths = {
            path for _, path in self._paths if len(path) >= _DISTINCTIVE_PATH
        }
        self._distinctive_paths -= {path for _, path in whole}
        labels = {UNNAMED, *coded.codebook.labels.values()}
        stems = "|".join(re.escape(folded(label[1:-1])) for label in labels)
        self._pseudonym = re.compile(
            rf"\[(?:{stems})(?:[ _#-]*\d\w*|[ _#-]+\w)\]|\[(?:{stems})\][_#-]?\d"
            rf"|\b(?:{stems}) ?#\d"
        )

    def in_texts(self, texts: Iterable[str]) -> dict[str, str]:
        """Returns the texts that give something away, each with what it gives away."""
        texts = list(texts)
        quoted = dict.fromkeys(self._quoting(texts), "text from an answer")
        return quoted | {text: fault for text in texts if (fault := self._fault(text))}

    def _fault(self, text: str) -> str | None:
        if name := self._allowed.names.in_text(text, self._allowed.named):
            return f"the name of {name}"
        plain = folded(decoded(text))
        if match := self._pseudonym.search(plain):
            return f"the pseudonym {match[0]}"
        return next(filter(None, map(self._path_fault, _ADDRESS.findall(plain))), None)

    def _path_fault(self, address: str) -> str | None:
        host, path = host_and_path(address.rstrip(".,;:!?"))
        site = site_of(f"https://{host}") or ""
        if path != "/" and self._addresses.listed.holds(host, path):
            return f"the listed path {path}"
        known = (
            form
            for form in _path_spellings(path)
            if (site, form) in self._paths or form in self._distinctive_paths
        )
        return next((f"the withheld path {form}" for form in known), None)

    def _quoting(self, texts: list[str]) -> Iterator[str]:
        """Yields the texts that quote an answer. Words that are in a prompt are public already."""
        trials = self._coded.whole.trials
        runs: dict[_Run, list[str]] = {}
        for text in texts:
            for run in _runs(_tokens(text), range(_SHORTEST_ANSWER, _QUOTATION + 1)):
                runs.setdefault(run, []).append(text)
        for prompt in trials["prompt"].unique():
            for run in _runs(_tokens(prompt), range(_SHORTEST_ANSWER, _QUOTATION + 1)):
                runs.pop(run, None)
        for answer in trials.select(pl.col("text").drop_nulls().unique())["text"]:
            tokens = _tokens(answer)
            for run in runs.keys() & _runs(tokens, [max(min(len(tokens), _QUOTATION), 1)]):
                yield from runs[run]


def open_codes(coded: CodedStudy, allowed: AllowList) -> list[str]:
    """Returns the reasons why the codes are not ready to be published."""
    lacking = {
        "Sites with no source type or no country": coded.sites_by_state[UNCODED],
        "Sites whose source type or country is still a draft": coded.sites_by_state["draft"],
        "Sites to be named that have a page drafted as a provider's": [
            site for site in coded.sites if site in allowed.suspect
        ],
    }
    return [
        f"{text} ({len(sites):,}): {first_few(sites, 10)}"
        for text, sites in lacking.items()
        if sites
    ]


def inspect(folder: Path, allowed: AllowList, addresses: Addresses, leaks: Leaks) -> list[str]:
    """Returns each fault in a package, at the first place where its text appears."""
    places: dict[str, str] = {}
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        name = path.relative_to(folder).as_posix()
        for place, text in (("its name", name), *_texts(path)):
            places.setdefault(text, f"{name}, {place}")
    faults = [f"{places[text]}: {fault}" for text, fault in leaks.in_texts(places).items()]
    return [*_trial_faults(folder / "trials.csv", allowed, addresses), *faults]


def _texts(path: Path) -> Iterator[tuple[str, str]]:
    """Yields each text of a file with its place, parsed so that no escape hides a name."""
    text = path.read_bytes().decode("utf-8-sig", "replace")
    if path.suffix == ".csv":
        rows = csv.reader(io.StringIO(text, newline=""))
        yield from ((f"row {at}", cell) for at, row in enumerate(rows, 1) for cell in row)
    elif path.suffix == ".json":
        yield from (("a value", string) for string in _strings(json.loads(text)))
    else:
        for at, line in enumerate(text.splitlines(), 1):
            yield from (
                (f"line {at}", _MARKDOWN_ESCAPE.sub(r"\1", cell)) for cell in line.split(" | ")
            )


def _strings(value: object) -> Iterator[str]:
    """Yields every key and string in a JSON value, except the address of its schema."""
    if isinstance(value, dict):
        value = [*value, *(member for key, member in value.items() if key != "$schema")]
    if isinstance(value, list):
        for member in value:
            yield from _strings(member)
    elif isinstance(value, str):
        yield value


def _trial_faults(path: Path, allowed: AllowList, addresses: Addresses) -> Iterator[str]:
    """Yields the faults in the sites, addresses and codes of trials.csv."""
    seen = set()
    with path.open(encoding="utf-8-sig", newline="") as file:
        for at, row in enumerate(csv.DictReader(file), 2):
            cells = row["domainAnon"], row["urlAnon"], row["sourceType"], row["publisherCountry"]
            if any(cells) and cells not in seen:
                seen.add(cells)
                if UNCODED in cells[2:] or not all(cells):
                    yield f"trials.csv, row {at}: a citation that is not coded"
                elif fault := _row_fault(*cells[:3], allowed, addresses):
                    yield f"trials.csv, row {at}: {fault}"


def _row_fault(
    site: str, url: str, source_type: str, allowed: AllowList, addresses: Addresses
) -> str | None:
    codebook = addresses.codebook
    if site in (UNNAMED, UNRESOLVED, *codebook.labels.values()):
        return None if url == site else "an address beside a withheld site"
    if site not in allowed.named or source_type in codebook.labels:
        return f"{site}, which is neither an allowed site nor a shared label"
    if url in (f"https://{site}/{NO_PATH}", WITHHELD):
        return None
    kind = codebook.source_types.get(source_type)
    if not (kind and kind.full_address) or site_of(url) != site:
        return "a whole address, where its path must be withheld"
    if "#" in url or "@" in split(url).netloc:
        return "an address with a fragment or a user's name"
    objection = addresses.objection(url, site)
    return objection and f"a whole address, though {objection}"


def _path_spellings(path: str) -> set[str]:
    """Returns a path with and without its query."""
    return {form.rstrip("/") for form in (path, path.partition("?")[0])} - {""}


def _tokens(text: str) -> list[str]:
    plain = _PUNCTUATION.sub("", folded(text))
    return plain.split() if plain.isascii() else _TOKEN.findall(plain)


def _runs(tokens: list[str], lengths: Iterable[int]) -> Iterator[_Run]:
    for length in lengths:
        yield from zip(*(tokens[start:] for start in range(length)), strict=False)
