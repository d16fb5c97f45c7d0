import hashlib
import re
import shlex
import subprocess
import sys
import tomllib
from collections import Counter
from dataclasses import replace
from itertools import count, zip_longest
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from lxml import etree

from citepanel import extract_page
from extractors.extraction import extract
from extractors.google import surfaces
from extractors.page import parse_page
from extractors.rules import RULES
from extractors.saved_files import unpack
from tests.extractors.layout_changes import CHANGES

LABELS = tomllib.loads(Path(__file__).with_name("organic_labels.toml").read_text("utf-8"))


@pytest.mark.parametrize("folder", ["pages", "more-pages", "cases/pages"])
@pytest.mark.parametrize("options", [[], ["--scramble-classes"]])
def test_labelled_pages_meet_their_targets(shared, program, folder, options):
    command = [sys.executable, shared / "score-pages", "--pages", shared / folder, *options]
    command += ["--command", shlex.quote(program)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("aio-2025-11-boil-eggs", ("en-ES", "es", "ESP", False)),
        ("absent-2026-04-consent-overlay", ("en", "us", "DNK", False)),
        ("aio-2025-03-pt-ai-tools-partial", ("pt-BR", "br", "BRA", False)),
        ("mode-2026-01-restaurants-pl", ("pl", None, "POL", False)),
        ("mode-2026-05-zero-link-fragment", (None, None, None, None)),
    ],
)
def test_market_and_account_are_read_from_the_page(shared, name, shown):
    read = extract_page((shared / f"pages/{name}.html.gz").read_bytes())
    assert (read.page_language, read.page_country, read.visitor_country, read.signed_in) == shown


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("aio-2025-07-python-code", "Opens in new tab"),
        ("aio-2025-07-start-business", "Opens in new tab"),
        ("mode-2026-08-goto-fragment-tr", "3 months ago"),
        ("mode-2026-08-local-fragment-tr", "Hakkımızda | Kaitek"),
        ("mode-2026-05-zero-link-fragment", "Use code with caution"),
    ],
)
def test_labels_of_links_and_cards_are_not_answer_text(shared, name, label):
    read = extract_page((shared / f"pages/{name}.html.gz").read_bytes())
    assert read.outcome.status == "completed"
    assert label not in read.text


def test_reading_only_a_part_of_a_page_changes_nothing(shared):
    whole = replace(RULES["aio-v3"], enough=None)
    for path in sorted(shared.glob("*pages/a*")):
        data = path.read_bytes()
        assert extract(data, rule=RULES["aio-v3"]) == extract(data, rule=whole), path.name


def test_a_re_indented_page_keeps_its_outcome_and_citations(shared):
    for path in sorted(shared.glob("pages/mode*")):
        data = path.read_bytes()
        page = parse_page(data).source.decode()
        before, after = map(extract_page, (data, BeautifulSoup(page, "lxml").prettify().encode()))
        assert (after.outcome, after.citations) == (before.outcome, before.citations), path.name


def test_no_change_of_markup_loses_a_source_quietly(shared):
    results, doubted = Counter(), []
    for path in sorted(shared.glob("pages/*.html*")):
        before = extract_page(page := unpack(path.read_bytes()).data)
        doubted += [path.name] if before.mismatch else []
        for name, change in CHANGES.items() if before.citations else ():
            after = extract_page(change(page))
            if len(after.citations) < len(before.citations):
                noticed = after.mismatch or after.outcome.status == "error"
                results[bool(noticed) or (path.name, name)] += 1
    assert results.keys() == {True}
    assert results[True] >= 30
    # It was copied without the data behind its chips, two of which read "+1".
    assert doubted == ["mode-2026-08-goto-fragment-tr.html.gz"]


def disguised(overview):
    """The overview with no mark, label, notice or help link by which it could be known."""
    for element in list(overview.iter("*")):
        words = "".join(element.itertext())
        is_label = len(words) < 150 and re.search("AI (Overview|Mode)", words, re.IGNORECASE)
        if is_label or "support.google" in element.get("href", ""):
            element.clear(keep_tail=True)
        for name in set(element.keys()) - {"href", "role", "style"}:
            del element.attrib[name]
    return overview


def test_an_unmarked_overview_among_the_results_is_no_absence(shared):
    outcomes = Counter()
    for path in sorted(shared.glob("*pages/aio-*.gz")):
        page = parse_page(path.read_bytes())
        results, overview = page.by_id("rso"), surfaces.overview(page)
        if (
            results is None
            or len({citation.site for citation in extract_page(page.source).citations}) < 2
        ):
            continue
        overview.getparent().remove(overview)
        without = extract_page(etree.tostring(page.root, method="html")).outcome
        results.insert(1, disguised(overview))
        outcomes[without, extract_page(etree.tostring(page.root, method="html")).outcome] += 1
    assert outcomes.keys() == {("absent", "unrecognised")}
    assert outcomes.total() >= 15


def with_classes_scrambled(page):
    numbers = count()
    return re.sub(rb'\bclass="[^"]*"', lambda _: b'class="c%d"' % next(numbers), page)


@pytest.mark.parametrize("change", [bytes, with_classes_scrambled])
def test_the_organic_ranks_of_the_real_pages_are_those_labelled(shared, change):
    right, wrong = 0, []
    for path in sorted(shared.glob("*pages/*.html*")):
        organic = extract_page(change(parse_page(path.read_bytes()).source)).organic
        labels = LABELS.get(path.relative_to(shared).as_posix())
        assert (organic is None) == (labels is None), path.name
        hashes = [hashlib.sha256(found.raw_url.encode()).hexdigest()[:8] for found in organic or ()]
        for rank, (found, label) in enumerate(zip_longest(hashes, (labels or "").split()), 1):
            right += found == label
            wrong += [(path.name, rank)] * (found != label)
    assert right > 300
    assert right / (right + len(wrong)) >= 0.99, wrong


def test_the_real_results_keep_their_sites_behind_opaque_links(shared):
    for name in LABELS:
        page = parse_page((shared / name).read_bytes())
        direct = extract_page(page.source).organic
        hrefs = {found.raw_url for found in direct}
        for number, link in enumerate(page.root.iter("a")):
            if link.get("href") in hrefs:
                link.set("href", f"/goto?url=CAES{number}")
        opaque = extract_page(etree.tostring(page.root, method="html")).organic
        assert [(found.url, found.site) for found in opaque] == [
            (None, found.site) for found in direct
        ], name
