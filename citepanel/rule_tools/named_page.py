"""The saved page that a user names: a file, or a trial as WINDOW/ID."""

import difflib
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from capture.errors import InputError
from capture.files.access import read_limited
from capture.rules.lookup import named_engine
from capture.rules.trusted import runnable_rule
from capture.study.counting import counted
from capture.study.folder import Study
from capture.study.records import trial_name
from capture.study.rows import Row, WindowRows, read_window
from capture.study.rule_copies import how_to_run
from extractors.elements import Query
from extractors.finding import Rule
from extractors.outcomes import SURFACES, Engine
from extractors.page import Page, is_like_json, parse_page, source_of
from extractors.saved_files import MAX_BYTES, UnreadableError

MAX_TOOL_ELEMENTS = 50_000
MAX_TOOL_TEXT = 2_000_000
"""The most characters of text outside scripts and styles. The longest real page has 109,096."""
_TEXTS = Query("/descendant::text()[not(parent::script or parent::style)]")


@dataclass(frozen=True, slots=True)
class AttemptFilter:
    """The options that say which of a prompt's attempts is meant."""

    study: Path = Path()
    engine: str | None = None
    profile: str | None = None
    draw: int | None = None
    attempt: int | None = None


@dataclass(frozen=True, slots=True)
class SavedSource:
    """A page to work on, with what is known of how it was captured."""

    name: str
    data: bytes
    url: str | None = None
    engine: Engine | None = None
    rule: Rule | None = None
    """The rule whose reading counts for the trial, if the page is a trial's."""
    notes: list[str] = field(default_factory=list)


def saved_source(text: str, wanted: AttemptFilter) -> SavedSource:
    """Load the page that `text` names, which is a file or a trial as WINDOW/ID."""
    engine = named_engine(wanted.engine) if wanted.engine else None
    if not is_file(text) and (trial := window_and_id(text, Study(wanted.study))):
        return _of_trial(Study(wanted.study), *trial, engine, wanted)
    if not is_file(text) and text.count("/") == 1 and not Path(text).suffix:
        raise InputError(f"There is no file {text}, and {_no_window(text, Study(wanted.study))}")
    data = read_limited(Path(text), "file", MAX_BYTES)
    with suppress(UnreadableError):
        if is_like_json(source_of(data, None)[0]):
            raise _no_page(text, Path(text))
    return SavedSource(text, data, engine=named_engine(engine, SURFACES) if engine else None)


def parse_for_tools(source: SavedSource) -> Page:
    """Parse the page for `debug` or `fixture add`, or raise `UnreadableError`.

    They hold several rules' readings at once, so their limits are lower than a rule's.
    """
    page = parse_page(source.data, source.url)
    if (
        sum(1 for _ in page.root.iter()) > MAX_TOOL_ELEMENTS
        or sum(len(str(text)) for text in _TEXTS.all(page.root)) > MAX_TOOL_TEXT
    ):
        raise UnreadableError(
            f"the page has more than the limit of {MAX_TOOL_ELEMENTS:,} elements or "
            f"{MAX_TOOL_TEXT:,} characters of text for this command; "
            "save the page of one search again, or read it with `citepanel extract`"
        )
    return page


def _no_page(name: str, path: Path) -> InputError:
    return InputError(
        f"{name} is JSON, and this command is for Google's pages. "
        f"To see what a rule makes of it, give `citepanel extract` the file {path}"
    )


def is_file(text: str) -> bool:
    try:
        return Path(text).is_file()
    except (OSError, ValueError):  # A query can be longer than any name.
        return False


def window_and_id(text: str, study: Study) -> tuple[str, str] | None:
    """Split WINDOW/ID in two, or return None if the text starts with no window of the study."""
    plain = unicodedata.normalize("NFC", text.strip())
    for window in study.windows():
        start, rest = plain[: len(window)], plain[len(window) :]
        if start.casefold() == window.casefold() and rest[:1] in ("/", "\\"):
            return window, rest[1:]
    return None


def _no_window(text: str, study: Study) -> str:
    if not study.exists():
        return f"no study in {study.folder.absolute()}. For a trial, name its folder with --study."
    windows = ", ".join(study.windows()) or "none yet"
    return f"the study has no window called {text.partition('/')[0]}. It has {windows}."


def _of_trial(
    study: Study, window: str, prompt_id: str, engine: Engine | None, wanted: AttemptFilter
) -> SavedSource:
    joined = read_window(study, window)
    attempt, others = _chosen_attempt(joined, window, prompt_id, engine, wanted)
    name = trial_name(attempt.key) + (f", attempt {attempt.attempt}" * (attempt.attempt > 1))
    if attempt.page_sha256 is None:
        raise InputError(f"{name} has no page: its load {attempt.ending}. Choose another trial.")
    if attempt.page_type == "json":
        raise _no_page(
            f"The evidence of {name}", study.evidence.page_path(attempt.page_sha256, "json")
        )
    if (data := study.evidence.intact_page(attempt.page_sha256)) is None:
        raise InputError(f"The page of {name} is missing or damaged. Run `citepanel study check`.")
    notes = []
    if others:
        notes.append(f"This is {name}. For another, give --engine, --profile or --draw.")
    if joined.outcomes_as_read.get(attempt.attempt_id) not in (None, attempt.outcome):
        notes.append(f"Its row is {attempt.outcome} by any rule, because of how its load ended.")
    stamp = attempt.stamp
    rule = runnable_rule(stamp) if stamp else None
    if stamp and rule is None:
        notes.append(f"Its row was read by {stamp}, not run here. {how_to_run(stamp, study)}")
    elif stamp and rule and rule.revision != stamp.revision:
        notes.append(
            f"Its row was read by {stamp.with_revision}, and this is revision {rule.revision}."
        )
    return SavedSource(name, data, attempt.final_url, attempt.engine, rule, notes)


def _chosen_attempt(
    joined: WindowRows, window: str, prompt_id: str, engine: Engine | None, wanted: AttemptFilter
) -> tuple[Row, bool]:
    """Return the attempt that is meant, and whether others fit the options too.

    If several fit, the first that the rule misread is chosen, as the likeliest to be wanted.
    """
    trials = joined.trials
    ids = {key[1].casefold(): key[1] for key in trials}
    if prompt_id.casefold() not in ids:
        close = difflib.get_close_matches(prompt_id.casefold(), ids, n=1)
        hint = f"Did you mean {ids[close[0]]}?" if close else f"See `citepanel rows {window}`."
        raise InputError(f"Window {window} has no row for a prompt with the id {prompt_id}. {hint}")
    own = [tries for key, tries in trials.items() if key[1].casefold() == prompt_id.casefold()]
    matching = [
        attempt
        for tries in own
        for attempt in (tries if wanted.attempt else [counted(tries)])
        if engine in (None, attempt.engine)
        and (wanted.profile or attempt.profile).casefold() == attempt.profile.casefold()
        and wanted.draw in (None, attempt.draw)
        and wanted.attempt in (None, attempt.attempt)
    ]
    if not matching:
        known = "; ".join(f"{trial_name(tries[-1].key)}, {len(tries)} tried" for tries in own[:4])
        raise InputError(f"No attempt fits those options. The window has {known}.")
    first = min(
        matching,
        key=lambda attempt: (
            attempt.page_type == "json",
            attempt.page_sha256 is None,
            not attempt.is_misread,
        ),
    )
    return first, len(matching) > 1
