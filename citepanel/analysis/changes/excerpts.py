"""The few words of an answer that show how it treats the brand."""

import polars as pl

from capture.study.brands import Brand
from citepanel.analysis.brands import brand_links
from citepanel.analysis.matching.names import NameFinder
from citepanel.analysis.names.naming_sentences import naming_sentences
from citepanel.analysis.sample import WITHOUT_TEXT, Sample
from citepanel.analysis.sentences import plain_line, sentences

_SCHEMA = {"trial": pl.UInt32, "mentioned": pl.String, "cited": pl.String}


def excerpts(sample: Sample, trials: pl.Series, brands: list[Brand]) -> pl.DataFrame:
    """Quotes each of these answers twice: as to who is `mentioned`, and as to who is `cited`.

    The first is a sentence that names a brand, and the second a passage that cites one. Words on
    the user's own brand come before words on a competitor, and those before the answer's opening.
    """
    answers = sample.where(pl.col("trial").is_in(trials.implode()), ~WITHOUT_TEXT)
    finder, own = NameFinder(brands), brands[0].label if brands else ""
    citing: dict[tuple[int, bool], str] = {}
    passages = answers.every_passage.join(
        answers.trials, on="trial", how="semi", maintain_order="left"
    )
    links = brand_links(answers.citations, brands).filter("match")
    attached = passages.explode("keys").join(
        links, left_on=["trial", "keys"], right_on=["trial", "key"], maintain_order="left"
    )
    for trial, brand, text in attached.select("trial", "brand", "text").iter_rows():
        citing.setdefault((trial, brand == own), text)
    lines = []
    for trial, text in answers.trials.select("trial", "text").iter_rows():
        naming: dict[bool, str] = {}
        for sentence in naming_sentences(text, finder.find(text)):
            naming.setdefault(sentence.brand == 0, sentence.text)
        mentioned = naming.get(True) or naming.get(False)
        cited = citing.get((trial, True)) or naming.get(True) or citing.get((trial, False))
        opening = next(iter(sentences(plain_line(text.strip().partition("\n")[0]))), None)
        lines.append((trial, mentioned or cited or opening, cited or mentioned or opening))
    return pl.DataFrame(lines, _SCHEMA, orient="row")
