"""The prompt x site pairs that engines cite, and the universe of pairs that count as possible.

An odds ratio or a model is about a universe, which must be chosen blind to the outcome.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from capture.errors import InputError
from citepanel.analysis.sample import ANSWERED, GROUP, Sample
from citepanel.analysis.selection import in_chosen_windows, spelling_in
from citepanel.analysis.site_types.site_lists import read_site_list
from citepanel.tables.figures import counted, first_few

MAX_PAIRS = 5_000_000
ROUND = ["window", "prompt_id"]
_PAIR = [*ROUND, "site"]
WHY_NEEDED = (
    "An odds ratio depends on which prompt x site pairs count as possible. Taking them from the "
    "sites cited in the same window would make the engines seem to avoid each other. Capture a "
    "second window, or give your own list of sites with --universe FILE."
)


@dataclass(frozen=True)
class ProfileUniverse:
    """The universe of one profile."""

    name: str
    pairs: pl.DataFrame
    """The possible pairs, in the columns `prompt_id` and `site`."""
    windows: Sequence[str] = ()
    """The windows that the universe is taken from, to which it cannot be applied."""

    def applied_to(self, sample: Sample) -> Sample:
        return sample.where(~pl.col("window").is_in(self.windows))


@dataclass(frozen=True)
class Universe:
    """A universe for each profile, so that its figures do not depend on which others were run."""

    by_profile: dict[str, ProfileUniverse]
    warnings: Sequence[str] = ()


def split_off_universe(
    whole: Sample, windows: Sequence[str], given: Sequence[str]
) -> tuple[Sample, Universe | None]:
    """Returns the chosen trials and the universe.

    Unless one is given, the universe comes from the windows not chosen, or else from the first.
    """
    known, chosen = whole.windows(), in_chosen_windows(whole, windows)
    named = [spelling_in(known, name) for name in given]
    if None in named:
        if len(given) > 1 or not Path(given[0]).exists():
            raise InputError(
                f"--universe {given[named.index(None)]} is not a window, nor a single file of "
                f"sites. Check the name, or choose from {first_few(known, 10)}."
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


def _from_windows(own: Sample, source: set[str]) -> ProfileUniverse | None:
    """Takes a universe from the `source` windows, or else from the first that cites a site."""
    links = own.keyed(own.citations.select("trial", "site").drop_nulls(), *GROUP, "prompt_id")
    citing = set(links["window"].unique())
    windows = [name for name in own.windows() if name in citing]
    windows = [name for name in windows if name in source] if source else windows[:1]
    if not windows:
        return None
    links = links.filter(pl.col("window").is_in(windows))
    citing = set(links["engine"].unique())
    engines = " or ".join(name for name in own.values("engine") if name in citing)
    name = f"each prompt with the sites that {engines} cited for it in {first_few(windows)}"
    return ProfileUniverse(name, links.select("prompt_id", "site").unique(), windows)


def _from_file(path: Path, sample: Sample) -> Universe:
    listed, ids = read_site_list(path), sample.values("prompt_id")
    spelt = {prompt_id.casefold(): prompt_id for prompt_id in ids}
    shared = [site for prompt_id, site in listed.pairs if prompt_id is None]
    own = [
        (spelt.get(prompt_id.casefold(), prompt_id), site)
        for prompt_id, site in listed.pairs
        if prompt_id
    ]
    _check_size(len(shared) * len(ids))
    schema = dict.fromkeys(("prompt_id", "site"), pl.String)
    every = pl.DataFrame({"prompt_id": ids}).join(
        pl.DataFrame({"site": shared}, {"site": pl.String}), how="cross"
    )
    pairs = pl.concat([every, pl.DataFrame(own, schema, orient="row")]).unique()
    warnings = list(listed.warnings)
    if unknown := sorted({prompt_id for prompt_id, _ in own} - set(ids)):
        warnings.append(f"{path} has prompt ids that no trial has: {first_few(unknown)}.")
    cited = set(sample.citations["site"].drop_nulls().unique())
    if not cited & set(pairs["site"]):
        warnings.append(f"No site of {path} is cited in these trials.")
    elif cited == set(pairs["site"]):
        warnings.append(
            f"{path} lists just the sites that these trials cite. If it was made from them, the "
            "universe depends on the outcome, and the odds ratio will mislead."
        )
    possible = ProfileUniverse(f"each prompt with the sites listed in {path.name}", pairs)
    return Universe(dict.fromkeys(sample.values("profile"), possible), warnings)


def _check_size(pairs: int) -> None:
    if pairs > MAX_PAIRS:
        raise InputError(
            f"The universe would have {pairs:,} pairs, and the limit is {MAX_PAIRS:,}. "
            "Choose fewer windows, or list fewer sites."
        )


@dataclass(frozen=True)
class CitedPairs:
    """The pairs that some engines cite, for the prompts that all of them answered in a window."""

    rounds: pl.DataFrame
    """Each window and prompt that is compared, with its `unit`."""
    cited: pl.DataFrame
    """Each pair that an engine cites. `cited N`, `share N` and `position N` are engine N's."""
    left_out: dict[str, int]
    """The number of prompts left out for each reason, counted once for each window."""

    def compared_in(self, sample: Sample) -> Sample:
        """Drops the windows in which nothing was compared, unless that is all of them."""
        return sample.in_windows(self.rounds["window"].unique().to_list() or sample.windows())

    def within(self, universe: ProfileUniverse) -> pl.DataFrame:
        sizes = self.rounds.join(universe.pairs.group_by("prompt_id").len(), on="prompt_id")
        _check_size(int(sizes["len"].sum()))
        every = self.rounds.join(universe.pairs, on="prompt_id")
        lines = every.join(self.cited.drop("unit"), on=_PAIR, how="left").sort(_PAIR)
        return lines.with_columns(pl.col("^cited .*$").fill_null(False))

    def outside(self, universe: ProfileUniverse) -> int:
        return self.cited.join(universe.pairs, on=["prompt_id", "site"], how="anti").height


def cited_pairs(sample: Sample, engines: list[str]) -> CitedPairs:
    """Finds one profile's cited pairs. An engine cites a site if any draw in the window does."""
    sample = sample.where(pl.col("engine").is_in(engines))
    trial = pl.col("trial")
    maps_only = trial.is_in(sample.places["trial"].implode()) & (pl.col("outcome") == "zero-link")
    usable = ANSWERED & ~maps_only
    every = sample.trials.group_by(*ROUND, "unit", maintain_order=True).agg(
        *(
            (usable & (pl.col("engine") == engine)).sum().alias(f"draws {n}")
            for n, engine in enumerate(engines)
        ),
        hidden=sample.is_open_ended.any(),
    )
    answered = every.filter(pl.all_horizontal(pl.col("^draws .*$") > 0))
    # Dropping only the pairs that such a trial leaves open would let the outcome choose them.
    rounds = answered.filter(~pl.col("hidden"))
    links = sample.keyed(sample.citations, *ROUND, "engine").join(
        rounds, on=ROUND, maintain_order="left"
    )
    columns = {}
    for n, engine in enumerate(engines):
        own = pl.col("engine") == engine
        columns[f"cited {n}"] = own.any()
        columns[f"share {n}"] = trial.filter(own).n_unique() / pl.col(f"draws {n}").first()
        columns[f"position {n}"] = pl.col("position").filter(own).min()
    left_out = {
        "unanswered": every.height - answered.height,
        "hidden": answered.height - rounds.height,
    }
    return CitedPairs(
        rounds.select(*ROUND, "unit"),
        links.group_by(*_PAIR, "unit", maintain_order=True).agg(**columns),
        left_out,
    )


def left_out_note(pairs: CitedPairs, profile: str) -> str:
    return (
        f"The profile {profile} has {counted(pairs.rounds.height, 'prompt')} to compare, counting "
        f"each once for each window. This leaves out {pairs.left_out['unanswered']:,} with no "
        f"answer, or only Maps places, on an engine, and {pairs.left_out['hidden']:,} with a link "
        "of unknown site or unread sources."
    )
