"""The coder's sheet: each site and its pages, with the drafts beside the cells to decide in."""

from datetime import UTC, datetime

from capture.study.coding_records import Decision, Draft, Settlement
from citepanel.coding.cited import CitedSite
from citepanel.coding.codebook import CLEAR, FIELDS, PUBLISHER_FIELDS
from citepanel.coding.coded import CodedStudy
from citepanel.coding.codes import Codes, CodingUnit, plain_key, plain_unit
from citepanel.coding.sheets.workbook import SheetToFill
from citepanel.tables.figures import Value
from citepanel.tables.table import Table, plain_table

_CODE_COLUMNS = [name for field in FIELDS for name in (f"draft_{field}", field)]
HEADER = ["site", "page", "citations", "accept", *_CODE_COLUMNS, "note", "title", "basis", "sheet"]
_ID_FORMAT = "s%Y%m%dt%H%M%S%f"
_INSTRUCTIONS = [
    "Fill in the yellow cells, save the file, and give it to `citepanel code apply`.",
    "A row with no page is about the whole site. A page's code overrides its site's.",
    "The grey cells are a machine's drafts. Write yes under accept to decide as they say; a code "
    "that you choose beside a draft overrides it.",
    f"A blank cell changes nothing. To take back a decided code, choose {CLEAR}.",
    "When two source types fit, the host decides, then whether the publisher sells the work, then "
    "the shape of the page.",
]


def made_at(sheet_id: str) -> datetime | None:
    """Returns the time that a sheet's id holds, or None if citepanel did not write the id."""
    try:
        return datetime.strptime(sheet_id, _ID_FORMAT).replace(tzinfo=UTC)
    except ValueError:
        return None


def coding_sheet(coded: CodedStudy, *, only_open: bool) -> SheetToFill:
    """Returns the sheet of all sites and pages, or with `only_open` the undecided ones."""
    sheet_id = coded.log.next_moment().astimezone(UTC).strftime(_ID_FORMAT)
    lines = [
        [*line, sheet_id]
        for cited in coded.sites.values()
        for line in _lines(coded.codes, cited, only_open)
    ]
    choices = {str(field): [*codes, CLEAR] for field, codes in coded.codebook.meanings.items()}
    to_fill = {"accept": ["yes"], **choices, "note": []}
    return SheetToFill("codes", HEADER, lines, to_fill, _INSTRUCTIONS, coded.codebook)


def _lines(codes: Codes, cited: CitedSite, only_open: bool) -> list[list[Value]]:
    def is_wanted(page: str | None) -> bool:
        return not only_open or _is_open(codes, (cited.site, page))

    pages = [page for page in cited.pages if is_wanted(page.url)]
    has_links_without_page = cited.citations > sum(page.citations for page in cited.pages)
    if not (pages or (has_links_without_page and is_wanted(None))):
        return []
    return [
        _line(codes, (cited.site, None), cited.citations, None),
        *(_line(codes, (cited.site, page.url), page.citations, page.title) for page in pages),
    ]


def _is_open(codes: Codes, unit: CodingUnit) -> bool:
    """Says whether a code is undecided, or has a draft that its site's code overrules."""
    fields = FIELDS if unit[1] else PUBLISHER_FIELDS
    return any(
        not codes.of(*unit, field).decided or codes.overruled(*unit, field) for field in fields
    )


def _line(codes: Codes, unit: CodingUnit, citations: int, title: str | None) -> list[Value]:
    keys = [(*unit, field) for field in FIELDS]
    drafts = [draft for key in keys if (draft := codes.drafts.get(plain_key(*key)))]
    basis = " | ".join(f"{draft.field}: {draft.basis}" for draft in drafts if draft.basis)
    known = codes.codebook.meanings
    decided = [code if (code := codes.decided(key)) in known[key[2]] else None for key in keys]
    pairs = [cell for pair in zip(map(codes.drafted, keys), decided, strict=True) for cell in pair]
    return [
        *unit,
        citations,
        None,
        *pairs,
        codes.notes.get(plain_unit(*unit)),
        (title or "")[:300],
        basis,
    ]


def change_table(coded: CodedStudy) -> Table:
    """Returns the table of every draft, decision and resolution, oldest first."""
    names = ["logged_at", "kind", "site", "page", "field", "code", "was", "basis", "note"]
    names += ["reason", "source", "coder"]
    changes = (
        record.model_dump(mode="json")
        for record in coded.log.records
        if isinstance(record, Draft | Decision | Settlement)
    )
    return plain_table(
        "changes", names, [[change.get(name) for name in names] for change in changes]
    )
