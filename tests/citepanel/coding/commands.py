"""The commands of `citepanel code`, run in this process, and sheets to give them."""

import csv
import json

from capture.errors import InputError
from citepanel.coding.codebook import FIELDS
from citepanel.coding.coded import load_coded
from tests.in_process import invoked
from tests.written_studies import WrittenTrial, write_study


def code(study, *words, typed=None):
    return invoked("code", *words, "--study", study, typed=typed)


def refusal(study, *words):
    try:
        code(study, *words)
    except InputError as error:
        return str(error)
    raise AssertionError("it was not refused")


def citing(folder, links, settings="", **more):
    """A study with one answer for each link."""
    trials = [WrittenTrial(f"p{number}", link, **more) for number, link in enumerate(links.split())]
    return write_study(folder, trials, settings)


def sheet_of(study, text, name="given.csv"):
    """Each line is a site or a page, then its codes in their usual order. A dash is a blank."""
    rows = []
    for unit, *codes in (line.split() for line in text.strip().splitlines()):
        site = ["", f"https://{unit}"] if "/" in unit else [unit, ""]
        rows.append(
            [*site, *(cell.strip("-") for cell in codes), *[""] * (len(FIELDS) - len(codes))]
        )
    write_rows(study / name, [["site", "page", *FIELDS], *rows])
    return study / name


def decide(study, text):
    done = code(study, "apply", sheet_of(study, text))
    assert "passed over" not in done.stderr
    return done


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def edit(path, changes):
    """Sets cells of a CSV sheet: by a row's page, or else its site, and then by column."""
    rows = read_rows(path)
    assert changes.keys() <= {row["page"] or row["site"] for row in rows}
    rows = [row | changes.get(row["page"] or row["site"], {}) for row in rows]
    write_rows(path, [list(rows[0]), *(row.values() for row in rows)])


def codes(study, field):
    """For each cited page, or site where a link has no address. A draft ends in a question mark."""
    rows = load_coded(study).rows.select("site", "url", field, f"{field}_is_draft").rows()
    return {
        (url or site or "").removeprefix("https://"): found + "?" * is_draft
        for site, url, found, is_draft in rows
    }


def tables(study, *words):
    return json.loads(code(study, "tables", "--json", *words).stdout)["tables"]
