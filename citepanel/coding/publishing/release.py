"""Builds a package out of sight, passes it through the gate, and puts it in place."""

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
from citepanel.coding.publishing.csv_lines import Mask, mask_for
from citepanel.coding.publishing.gate import Leaks, inspect, open_codes
from citepanel.coding.publishing.package import Contents, OwnTotal, own_total, package_files
from citepanel.coding.reliability.rounds import rounds_in
from citepanel.coding.tables.agreement import low_agreement
from citepanel.coding.tables.build import make_tables
from citepanel.tables.saving import check_outside_record

DEFAULT_TITLE = "Sources cited in AI answers"


@dataclass(frozen=True, slots=True)
class PublishOptions:
    title: str = DEFAULT_TITLE
    pair: tuple[str, str] | None = None
    """The two windows that T7 compares."""
    mask: bool = False
    """Whether a prompt or log entry that would fail the gate is replaced."""


@dataclass(frozen=True)
class Proposal:
    """The disclosures that a person must approve before a package is published."""

    allowed: AllowList
    named: list[tuple[str, str, int]]
    """Each site to be named, with its source types and its number of citations."""
    whole_addresses: list[str]
    own: OwnTotal | None
    masked: list[str]
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class PublishResult:
    """Whether a package was published, and the gate's objections if it had any."""

    published: bool = False
    open_codes: list[str] = field(default_factory=list)
    leaks: list[str] = field(default_factory=list)


def publish(
    coded: CodedStudy, folder: Path, options: PublishOptions, approve: Callable[[Proposal], bool]
) -> PublishResult:
    """Writes a package to `folder`, if it passes the gate and `approve` accepts it."""
    _check_request(coded, folder)
    allowed = allow_list(coded)
    if lacking := open_codes(coded, allowed):
        return PublishResult(open_codes=lacking)
    addresses = Addresses(coded.codebook, allowed.names, ListedPaths(coded.settings.withheld_paths))
    leaks = Leaks(coded, allowed, addresses)
    tables, own = make_tables(coded, None, options.pair, allowed), own_total(coded, allowed)
    mask = mask_for(coded, leaks) if options.mask else Mask()
    contents = Contents(options.title, tables, allowed, addresses, own, mask)
    # Beside its folder, a sync service might upload the package before the gate has read it.
    with tempfile.TemporaryDirectory() as scratch:
        built = Path(scratch, "package")
        for name, data in package_files(contents).items():
            (built / name).parent.mkdir(parents=True, exist_ok=True)
            (built / name).write_bytes(data)
        if faults := inspect(built, allowed, addresses, leaks):
            return PublishResult(leaks=faults)
        if not approve(_proposal(coded, contents)):
            return PublishResult()
        _put_in_place(built, folder)
    return PublishResult(published=True)


def _check_request(coded: CodedStudy, folder: Path) -> None:
    check_outside_record(folder, coded.study)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is already in use. Delete it, or choose another --out.")
    if len(profiles := coded.sample.values("profile")) > 1:
        raise InputError(
            "A package covers one market, since trials.csv has no column for the market. "
            f"Give --profile one of {', '.join(profiles)}."
        )


def _proposal(coded: CodedStudy, contents: Contents) -> Proposal:
    allowed, types, whole = contents.allowed, dict[str, set[str]](), set()
    for site, url, code in coded.rows.select("site", "url", "source_type").unique().iter_rows():
        if site in allowed.named:
            types.setdefault(site, set()).add(code)
            whole.add(contents.addresses.public(site, url, code))
    named = [
        (site, ", ".join(sorted(types[site])), cited.citations)
        for site, cited in coded.sites.items()
        if site in types
    ]
    warnings = [*contents.tables.warnings(), *_reliability_warnings(coded)]
    if contents.own and contents.own.stands_out:
        warnings.append(
            "No other withheld site has the same codes as the author's, so a reader can pick out "
            "the author's rows, and count them by prompt."
        )
    addresses = sorted(address for address in whole if not address.endswith("]"))
    masked = [f"{what}, for {fault}" for what, fault in contents.mask.used.items()]
    return Proposal(allowed, named, addresses, contents.own, masked, warnings)


def _reliability_warnings(coded: CodedStudy) -> list[str]:
    scored = [round_ for round_ in rounds_in(coded.log) if round_.reading]
    return low_agreement(scored[-1]) if scored else ["No reliability sample has been scored."]


def _put_in_place(built: Path, folder: Path) -> None:
    """Copies a package to its folder, whole or not at all."""
    folder = folder.resolve()
    beside = folder.with_name(f".{secrets.token_hex(6)}.part")
    try:
        shutil.copytree(built, beside)
        if folder.exists():
            folder.rmdir()
        retry_while_busy(lambda: beside.rename(folder))
    finally:
        shutil.rmtree(beside, ignore_errors=True)
