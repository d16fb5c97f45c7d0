"""The lines of the ledgers of source coding. Fields may be added, but never changed."""

from typing import Literal

from capture.study.fields import FrozenModel, Moment

CodeField = Literal["source_type", "country", "page_type", "sponsored"]


class Entry(FrozenModel):
    """One code of a site, or of one of its pages."""

    site: str
    page: str | None
    field: CodeField
    code: str | None
    """The code, or None to take an earlier code back."""


class Draft(Entry):
    """A code that the rules suggest. If it has none, its basis says why they could not decide."""

    kind: Literal["draft"] = "draft"
    logged_at: Moment
    basis: str


class Decision(Entry):
    """A code that a person has given."""

    kind: Literal["decision"] = "decision"
    logged_at: Moment
    basis: str
    note: str = ""
    was: str | None
    source: str
    """The name of the file or study that the decision came from."""
    sheet: str | None = None
    """The id of the sheet, if citepanel made it."""
    coder: str | None = None


class DrawnRow(FrozenModel):
    """One citation in a reliability sample."""

    window: str
    prompt_id: str
    engine: str
    profile: str
    draw: int
    site: str
    page: str | None


class GivenCode(Entry):
    """A reader's code for a page of the sample, or for a site's links that have no address."""

    of_page: bool
    """Whether the code was given to the page, and not to the whole site."""
    like_site: bool
    """Whether the site has the same code."""
    decided: bool


class Round(FrozenModel):
    """A reliability sample, with the first codes as they stood when it was drawn."""

    kind: Literal["round"] = "round"
    logged_at: Moment
    mark: str
    seed: int
    windows: list[str]
    population: int
    codebook_sha256: str
    rows: list[DrawnRow]
    first: list[GivenCode]


class SecondReading(FrozenModel):
    """The second reader's codes for a reliability sample."""

    kind: Literal["second-reading"] = "second-reading"
    logged_at: Moment
    mark: str
    source: str
    coder: str | None
    second: list[GivenCode]


class Settlement(Entry):
    """How a disagreement between the two readers was resolved."""

    kind: Literal["settlement"] = "settlement"
    logged_at: Moment
    mark: str
    reason: str
    coder: str | None


CodingRecord = Draft | Decision | Round | SecondReading | Settlement
