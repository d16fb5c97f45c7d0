"""An earlier study's decisions, for the sites and pages that this one cites."""

from pathlib import Path

from capture.errors import InputError, listed
from capture.study.folder import open_study
from citepanel.coding.cited import cited_sites
from citepanel.coding.codebook import plain_code, study_codebook
from citepanel.coding.coded import Coded
from citepanel.coding.codes import Codes, plain_unit
from citepanel.coding.log import read_log
from citepanel.coding.sheets.applying import Applied


def from_study(coded: Coded, folder: Path, coder: str | None = None) -> Applied:
    """Nothing decided here is changed."""
    if folder.resolve() == coded.study.folder.resolve():
        raise InputError(f"{folder} is this study. Name an earlier one, or a filled-in sheet.")
    other = open_study(folder)
    units = {
        plain_unit(*unit) for cited in cited_sites(coded.whole).values() for unit in cited.units
    }
    log, codebook = read_log(other), study_codebook(other)
    theirs = [one for one in Codes(log, codebook).decisions.values() if one.code]
    if not theirs:
        raise InputError(f"Nobody has decided a code in the study {folder}. Name another.")
    # What is foreign to one study may be at home in another.
    abroad = codebook.home.iso != coded.codebook.home.iso
    theirs = [
        one
        for one in theirs
        if plain_unit(one.site, one.page) in units and not (abroad and one.field == "country")
    ]
    stamp = {"logged_at": coded.log.next_moment(), "source": f"the study {folder.resolve().name}"}
    decisions, unknown, differing = [], set(), set()
    for one in theirs:
        here = coded.codes.decided((one.site, one.page, one.field))
        spellings = {plain_code(code): code for code in coded.codebook.meanings[one.field]}
        code = spellings.get(plain_code(one.code or ""))
        # A page's code would override what was decided here for its site.
        above = coded.codes.decisions.get((one.site, None, one.field))
        if above and one.page and not here and above.source != stamp["source"]:
            here = above.code
        if code is None:
            unknown.add(str(one.code))
        elif here is None:
            own = {"code": code, "was": None, "sheet": None, "coder": one.coder or coder}
            decisions.append(one.model_copy(update=stamp | own))
        elif here != code:
            differing.add(one.page or one.site)
    doubts = {
        f"The home country of {folder} is {codebook.home.country}, so no country is taken.": abroad,
        f"These codes are not in this codebook, so not taken: {listed(sorted(unknown))}.": unknown,
        f"These are decided otherwise here, and stay so: {listed(sorted(differing))}.": differing,
    }
    return Applied(decisions, [*log.warnings, *(text for text, holds in doubts.items() if holds)])
