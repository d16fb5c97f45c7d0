"""`code publish`: build a package out of sight, pass it through the gate, and put it in place."""

import secrets
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from capture.errors import InputError
from capture.files.access import retry_while_busy
from citepanel.coding.anonymity.allowed_sites import AllowList, allow_list
from citepanel.coding.coded import CodedStudy
from citepanel.coding.publishing.addresses import Addresses, ListedPaths
from citepanel.coding.publishing.gate import Leaks, inspect, open_codes
from citepanel.coding.publishing.masking import Mask, mask_for
from citepanel.coding.publishing.package import Contents, OwnTotal, own_total, package_files
from citepanel.coding.reliability.rounds import rounds_in
from citepanel.coding.tables.agreement import low_agreement
from citepanel.coding.tables.build import make_tables
from citepanel.tables.saving import check_outside_record

USUAL_TITLE = "Sources cited in AI answers"


@dataclass(frozen=True, slots=True)
class Wishes:
    title: str = USUAL_TITLE
    pair: tuple[str, str] | None = None
    mask: bool = False
    """Whether a prompt or log entry that would fail the gate is replaced."""


@dataclass(frozen=True)
class Proposal:
    """What a person must see before it is published."""

    allowed: AllowList
    named: list[tuple[str, str, int]]
    """Each site with its source types and its citations."""
    whole_addresses: list[str]
    own: OwnTotal | None
    masked: list[str]
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class Verdict:
    published: bool = False
    open_codes: list[str] = field(default_factory=list)
    leaks: list[str] = field(default_factory=list)


def publish(
    coded: CodedStudy, folder: Path, wishes: Wishes, approve: Callable[[Proposal], bool]
) -> Verdict:
    _check_request(coded, folder)
    allowed = allow_list(coded)
    if lacking := open_codes(coded, allowed):
        return Verdict(open_codes=lacking)
    addresses = Addresses(coded.codebook, allowed.names, ListedPaths(coded.settings.withheld_paths))
    leaks = Leaks(coded, allowed, addresses)
    tables, own = make_tables(coded, None, wishes.pair, allowed), own_total(coded, allowed)
    mask = mask_for(coded, leaks) if wishes.mask else Mask()
    contents = Contents(wishes.title, tables, allowed, addresses, own, mask)
    # Not beside its place, where a sync service might take it before the gate has.
    with tempfile.TemporaryDirectory() as scratch:
        built = Path(scratch, "package")
        for name, data in package_files(contents).items():
            (built / name).parent.mkdir(parents=True, exist_ok=True)
            (built / name).write_bytes(data)
        if faults := inspect(built, allowed, addresses, leaks):
            return Verdict(leaks=faults)
        if not approve(_proposal(coded, contents)):
            return Verdict()
        _put_in_place(built, folder)
    return Verdict(published=True)


def _check_request(coded: CodedStudy, folder: Path) -> None:
    check_outside_record(folder, coded.study)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is already in use. Delete it, or choose another --out.")
    if len(profiles := coded.sample.values("profile")) > 1:
        raise InputError(
            "A package is of one market, since trials.csv has no column for it. "
            f"Give --profile one of {', '.join(profiles)}."
        )


def _proposal(coded: CodedStudy, contents: Contents) -> Proposal:
    allowed, types, whole = contents.allowed, dict[str, set[str]](), set()
    for site, url, code in coded.rows.select("site", "url", "source_type").unique().iter_rows():
        if site in allowed.named:
            types.setdefault(site, set()).add(code)
            whole.add(contents.addresses.public(site, url, code))
    named = [
        (site, ", ".join(sorted(types[site])), one.citations)
        for site, one in coded.sites.items()
        if site in types
    ]
    warnings = [*contents.tables.warnings(), *_of_reliability(coded)]
    if contents.own and contents.own.stands_out:
        warnings.append(
            "No other withheld site has the same codes as the author's, so a reader can pick out "
            "the author's rows, and count them by prompt."
        )
    addresses = sorted(one for one in whole if not one.endswith("]"))
    masked = [f"{what}, for {fault}" for what, fault in contents.mask.used.items()]
    return Proposal(allowed, named, addresses, contents.own, masked, warnings)


def _of_reliability(coded: CodedStudy) -> list[str]:
    scored = [one for one in rounds_in(coded.log) if one.reading]
    return low_agreement(scored[-1]) if scored else ["No reliability sample has been scored."]


def _put_in_place(built: Path, folder: Path) -> None:
    """Whole or not at all."""
    folder = folder.resolve()
    beside = folder.with_name(f".{secrets.token_hex(6)}.part")
    try:
        shutil.copytree(built, beside)
        if folder.exists():
            folder.rmdir()
        retry_while_busy(lambda: beside.rename(folder))
    finally:
        shutil.rmtree(beside, ignore_errors=True)
