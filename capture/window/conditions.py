"""Whether a run would ask under other conditions than the study's earlier rows."""

from collections.abc import Iterator

from capture.profile import Profile
from capture.study.records import Attempt, Header, Record
from extractors.addresses import split

_MARKET_KEYS = ("gl", "hl", "params", "timezone", "locale")


def changed_conditions(
    records: list[Record], name: str, profile: Profile, base_url: str
) -> Iterator[str]:
    earlier = [r.profile_values for r in records if isinstance(r, Header) and r.profile == name]
    for key, value in profile.model_dump(include=set(_MARKET_KEYS)).items():
        if before := [values.get(key) for values in earlier if values.get(key) != value]:
            yield (
                f"The profile {name} now has {key} = {value}, but earlier rows were captured with "
                f"{before[-1]}. To keep the two markets apart, save it under a new name."
            )
    hosts = {split(r.requested_url).hostname for r in records if isinstance(r, Attempt)}
    for host in hosts - {split(base_url).hostname}:
        yield f"This study has rows from {host}, and this run asks {base_url}. Do not pool them."
