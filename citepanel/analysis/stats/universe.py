"""The prompt x site pairs that an odds ratio or a model is about, chosen blind to the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from capture.errors import InputError
from capture.sheets.site_lists import read_site_list
from citepanel.analysis.choosing import in_chosen_windows, spelling_in
from citepanel.analysis.sample import Sample
from citepanel.results.figures import some

MAX_PAIRS = 5_000_000
WHY_NEEDED = (
    "An odds ratio depends on which prompt x site pairs count as possible, and the sites that were "
    "cited in the same window would make the engines seem to avoid each other. Capture a second "
    "window, or give your own list of sites with --universe FILE."
)


@dataclass(frozen=True)
class Universe:
    name: str
    pairs: pl.DataFrame
    """`prompt_id` and `site`."""
    warnings: Sequence[str] = ()


def split_off_universe(
    whole: Sample, windows: Sequence[str], given: Sequence[str]
) -> tuple[Sample, Universe | None]:
    """The trials to analyse, and the universe. By default, that comes from the first window."""
    known, chosen = whole.windows(), in_chosen_windows(whole, windows)
    named = [spelling_in(known, name) for name in given]
    if None in named:
        if len(given) > 1 or not Path(given[0]).exists():
            raise InputError(
                f"--universe {given[named.index(None)]} is not a window, nor the one file of "
                f"sites. Check the name, or choose from {some(known, 10)}."
            )
        return chosen, _from_file(Path(given[0]), chosen)
    others = [name for name in known if name not in chosen.windows()] if windows else known[:1]
    source = list(filter(None, named)) or others
    analysed = chosen.windows() if windows else [name for name in known if name not in source]
    if given and (not analysed or set(source) & set(analysed)):
        raise InputError(
            f"The universe must come from another window than is analysed. {WHY_NEEDED}"
        )
    if not (source and analysed):
        return chosen, None
    seen = whole.in_windows(source)
    pairs = (
        seen.keyed(seen.citations, "prompt_id").select("prompt_id", "site").drop_nulls().unique()
    )
    name = f"each prompt with the sites that any engine cited for it in {some(source)}"
    return whole.in_windows(analysed), Universe(name, pairs)


def _from_file(path: Path, sample: Sample) -> Universe:
    listed, ids = read_site_list(path), sample.values("prompt_id")
    spelt = {one.casefold(): one for one in ids}
    shared = [site for prompt_id, site in listed.pairs if prompt_id is None]
    own = [(spelt.get(one.casefold(), one), site) for one, site in listed.pairs if one]
    check_size(len(shared) * len(ids))
    schema = dict.fromkeys(("prompt_id", "site"), pl.String)
    every = pl.DataFrame({"prompt_id": ids}).join(
        pl.DataFrame({"site": shared}, {"site": pl.String}), how="cross"
    )
    pairs = pl.concat([every, pl.DataFrame(own, schema, orient="row")]).unique()
    warnings = list(listed.warnings)
    if unknown := sorted({prompt_id for prompt_id, _ in own} - set(ids)):
        warnings.append(f"{path} has prompt ids that no trial has: {some(unknown)}.")
    return Universe(f"each prompt with the sites listed in {path.name}", pairs, warnings)


def check_size(pairs: int) -> None:
    if pairs > MAX_PAIRS:
        raise InputError(
            f"The universe would have {pairs:,} pairs, and the limit is {MAX_PAIRS:,}. "
            "Choose fewer windows, or list fewer sites."
        )
