"""What the replay server is to show for a search, and how it is to deliver it."""

from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from extractors.outcomes import Engine


@dataclass(frozen=True, slots=True)
class Search:
    """A search as the replay server received it."""

    query: str
    engine: Engine
    parameters: dict[str, str]
    cookies: str


@dataclass(frozen=True, slots=True)
class AnswerSource:
    """A page that an answer cites, or that is among the ordinary results."""

    url: str
    title: str

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""


UNCITED_RESULTS = tuple(
    AnswerSource(f"https://organic-{number}.example/", f"Ordinary result {number}")
    for number in range(1, 4)
)


@dataclass(frozen=True, slots=True)
class AnswerParagraph:
    """A paragraph of an answer, with the sources behind its chip."""

    text: str
    sources: tuple[AnswerSource, ...] = ()


@dataclass(frozen=True, slots=True)
class StreamedAnswer:
    """An answer that streams in after the page, one paragraph at a time, with its sources last."""

    claims: tuple[AnswerParagraph, ...]
    behind_show_all: tuple[AnswerSource, ...] = ()
    """The sources that are only fetched when "Show all" is pressed."""
    block_delay: float = 0
    """The seconds that pass before even the placeholder appears."""
    stalls: tuple[float, ...] = ()
    """The seconds that pass before each chunk."""
    gap: float | None = None
    """The seconds between the text's request and a second one for the sources, if there are two."""
    early_footer: bool = False
    """Whether the footer comes with the text, before the sources."""
    early_cards: bool = False
    """Whether the footer and cards come with the first words, so half an answer looks whole."""
    loader: bool = True
    """Whether a loading state shows until the first words."""
    address: str | None = None
    """The stream's path, if it is not Google's own."""
    reader: Literal["fetch", "xhr"] = "fetch"
    no_store: bool = False
    scrambled: bool = False
    """Whether the stream is encoded, so that the answer's words cannot be seen in it."""
    background: Literal["silent", "heartbeat"] | None = None
    """The kind of request that the page keeps open for ever, if any."""
    breaks_after: int | None = None
    """The number of chunks that arrive before the stream breaks, if it does."""
    breaks_by: Literal["cut", "abort", "hang"] = "cut"
    backdrop: str = ""
    """Further markup for the page, to make it as heavy as a real one."""
    results: tuple[AnswerSource, ...] | None = None
    """The ordinary results. By default the answer's first source ranks second, among others."""

    @property
    def ordinary_results(self) -> tuple[AnswerSource, ...]:
        usual = (UNCITED_RESULTS[0], *self.sources[:1], *UNCITED_RESULTS[1:])
        return usual if self.results is None else self.results

    @property
    def text(self) -> str:
        return "\n\n".join(claim.text for claim in self.claims)

    @property
    def inline_sources(self) -> list[AnswerSource]:
        return list(dict.fromkeys(source for claim in self.claims for source in claim.sources))

    @property
    def sources(self) -> list[AnswerSource]:
        return [*self.inline_sources, *self.behind_show_all]


@dataclass(frozen=True, slots=True)
class NoBlock:
    """An ordinary results page, with no AI block."""

    results: tuple[AnswerSource, ...] = UNCITED_RESULTS


@dataclass(frozen=True, slots=True)
class Declined:
    """Google says that it has no answer."""

    results: tuple[AnswerSource, ...] = UNCITED_RESULTS


@dataclass(frozen=True, slots=True)
class Captcha:
    """A redirect to /sorry/, which answers 429."""


@dataclass(frozen=True, slots=True)
class HangUp:
    """The connection is closed before any header."""


@dataclass(frozen=True, slots=True)
class Verbatim:
    """A response that is sent exactly as given."""

    body: bytes
    status: int = 200
    headers: tuple[tuple[str, str], ...] = ()
    delay: float = 0
    """The seconds that pass before the first header."""
    has_length: bool = True
    """Whether `Content-Length` is sent. Without it, only closing the connection ends the body."""


def redirect(location: str) -> Verbatim:
    return Verbatim(b"", 302, (("Location", location),))


Scene = StreamedAnswer | NoBlock | Declined | Captcha | HangUp | Verbatim
