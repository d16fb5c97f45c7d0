"""The analysis of names as a whole: its two tables, and what must be read with them."""

import tomllib
from collections.abc import Iterator

import polars as pl

from capture.errors import InputError
from capture.files.toml import read_settings_text
from capture.study.brands import Brand
from capture.study.folder import Study
from citepanel.analysis.brands import brand_warnings
from citepanel.analysis.conditions import result_of
from citepanel.analysis.matching.names import NameFinder
from citepanel.analysis.names.sentence_table import sentence_table
from citepanel.analysis.names.suggestion_table import suggestion_table
from citepanel.analysis.names.untracked import MOST_NAMES, suggestions_for
from citepanel.analysis.sample import ANSWERED, Sample
from citepanel.tables.figures import counted
from citepanel.tables.table import AnalysisResult, Table

_SUGGESTIONS_NOTE = (
    "Suggestions are guessed from capitals, lists and sources, so some are not businesses and some "
    "are missed. They change no figure until you track them."
)
_WARNING_WORDS_NOTE = (
    "A word of warning only moves a sentence up. Sentiment is not measured, so read the sentences: "
    "`--table sentences --csv` has them all, with competitors', their sources and saved pages."
)


def names(sample: Sample, brands: list[Brand]) -> AnalysisResult:
    """Suggests businesses to track, and lists the sentences that name these brands."""
    tracked = _with_those_of_the_study(brands, sample.study)
    found = suggestions_for(sample, tracked)
    suggestions = suggestion_table(sample, tracked, found[:MOST_NAMES])
    sentences = sentence_table(sample, brands)
    answers = counted(sample.trials.select(ANSWERED.sum()).item(), "answer")
    likely = len(suggestions.where("likely"))
    findings = [
        f"Found {counted(len(suggestions), 'untracked name')} in {answers}, of which {likely:,} "
        f"{'is likely to be a business' if likely == 1 else 'are likely to be businesses'}.",
        _of_sentences(sentences, brands),
    ]
    notes = [_SUGGESTIONS_NOTE] * bool(suggestions) + [_WARNING_WORDS_NOTE] * bool(sentences)
    if len(found) > MOST_NAMES:
        notes.append(
            f"Only the first {MOST_NAMES:,} of {len(found):,} names were counted. Choose a window "
            "or an engine to see rarer ones."
        )
    warnings = [*brand_warnings(brands), *(_paste_warnings(sample.study) if suggestions else ())]
    return result_of(
        sample, [suggestions, sentences], findings=findings, notes=notes, warnings=warnings
    )


def _with_those_of_the_study(brands: list[Brand], study: Study | None) -> list[Brand]:
    """Adds the study's brands that the options left out, which pasted lines must not repeat."""
    settings = study.settings() if study else None
    tracked = list(brands)
    for brand in filter(None, [settings.brand, *settings.competitors] if settings else []):
        try:
            NameFinder([*tracked, brand])
        except InputError:
            continue  # One of the brands already has its name.
        tracked.append(brand)
    return tracked


def _of_sentences(sentences: Table, brands: list[Brand]) -> str:
    if not (brands and brands[0].name):
        return "To list the sentences that name your brand, give --brand NAME."
    own = sentences.where("own")
    if not own:
        return f"No answer's text names {brands[0].name}."
    different = own.where("latest")
    finding = f"{brands[0].name} is named in {counted(len(different), 'different sentence')}."
    if warned := len(different.where(pl.col("warning_word").is_not_null())):
        finding += f" A word of warning stands near {warned:,} of them."
    return finding


def _paste_warnings(study: Study | None) -> Iterator[str]:
    if not (study and study.settings_path.is_file()):
        return
    try:
        tomllib.loads(read_settings_text(study.settings_path, "settings") + "\n[[competitors]]")
    except tomllib.TOMLDecodeError:
        yield (
            f"{study.settings_path} does not give its competitors as [[competitors]] tables, so "
            "pasted lines would clash with them. First rewrite those in the form of the new lines."
        )
