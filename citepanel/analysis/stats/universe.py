"""The prompt x site pairs that an odds ratio or a model is about, chosen blind to the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from capture.errors import InputError
from citepanel.analysis.choosing import in_chosen_windows, spelling_in
from citepanel.analysis.sample import GROUP, Sample
from citepanel.results.figures import some
from citepanel.site_types.site_lists import read_site_list

MAX_PAIRS = 5_000_000
WHY_NEEDED = (
    "An odds ratio depends on which prompt x site pairs count as possible, and the sites that were "
    "cited in the same window would make the engines seem to avoid each other. Capture a second "
    "window, or give your own list of sites with --universe FILE."
)


@dataclass(frozen=True)
class Possible:
    """The universe of one profile."""

    name: str
    pairs: pl.DataFrame
    """`prompt_id` and `site`."""
    windows: Sequence[str] = ()
    """Those that it is taken from, to which it cannot be applied."""

    def applied_to(self, sample: Sample) -> Sample:
        return sample.where(~pl.col("window").is_in(self.windows))


@dataclass(frozen=True)
class Universe:
    """Each profile has its own, so that its figures do not depend on which others were run."""

    by_profile: dict[str, Possible]
    warnings: Sequence[str] = ()


def split_off_universe(
    whole: Sample, windows: Sequence[str], given: Sequence[str]
) -> tuple[Sample, Universe | None]:
    """The chosen trials, and the universe: by default, from the other windows or the first."""
    known, chosen = whole.windows(), in_chosen_windows(whole, windows)
    named = [spelling_in(known, name) for name in given]
    if None in named:
        if len(given) > 1 or not Path(given[0]).exists():
            raise InputError(
                f"--universe {given[named.index(None)]} is not a window, nor the one file of "
                f"sites. Check the name, or choose from {some(known, 10)}."
            )
        return chosen, _from_file(Path(given[0]), chosen)
    source, analysed = set(filter(None, named)), set(chosen.windows())
    if analysed <= source or (windows and analysed & source):
        raise InputError(
            f"The universe must come from another window than is analysed. {WHY_NEEDED}"
        )
    source = source or set(known) - analysed
    found = {}
    for profile in chosen.values("profile"):
        possible = _from_windows(whole.where(profile=profile), source)
        if possible and possible.applied_to(chosen.where(profile=profile)).windows():
            found[profile] = possible
    return chosen, Universe(found) if found else None


def _from_windows(own: Sample, source: set[str]) -> Possible | None:
    """With no `source`, from the first window that cites a site."""
    links = own.keyed(own.citations.select("trial", "site").drop_nulls(), *GROUP, "prompt_id")
    citing = set(links["window"].unique())
    windows = [name for name in own.windows() if name in citing]
    windows = [name for name in windows if name in source] if source else windows[:1]
    if not windows:
        return None
    links = links.filter(pl.col("window").is_in(windows))
    citing = set(links["engine"].unique())
    engines = " or ".join(name for name in own.values("engine") if name in citing)
    name = f"each prompt with the sites that {engines} cited for it in {some(windows)}"
    return Possible(name, links.select("prompt_id", "site").unique(), windows)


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
    cited = set(sample.citations["site"].drop_nulls().unique())
    if not cited & set(pairs["site"]):
        warnings.append(f"No site of {path} is cited in these trials.")
    elif cited == set(pairs["site"]):
        warnings.append(
            f"{path} lists just the sites that these trials cite. If it was made from them, the "
            "universe depends on the outcome, and the odds ratio will mislead."
        )
    possible = Possible(f"each prompt with the sites listed in {path.name}", pairs)
    return Universe(dict.fromkeys(sample.values("profile"), possible), warnings)


def check_size(pairs: int) -> None:
    if pairs > MAX_PAIRS:
        raise InputError(
            f"The universe would have {pairs:,} pairs, and the limit is {MAX_PAIRS:,}. "
            "Choose fewer windows, or list fewer sites."
        )
