"""What the rules draft, what they leave uncoded, and how pages are fetched for them."""

import json
import re
import time
from pathlib import Path

import pytest

from capture.errors import InputError
from capture.replay.scenes import Verbatim, redirect
from capture.replay.server import ReplayServer
from capture.study.check.study import check_study
from capture.study.fetches import latest_fetches
from capture.study.folder import Study
from citepanel.analysis.site_types.classifier import bundled_kinds, listed_country
from citepanel.cited_pages.page import FetchedPage
from citepanel.coding.codebook import BUNDLED, read_codebook
from tests.citepanel.analysis.commands import found
from tests.citepanel.coding.commands import citing, code, codes, decide, read_rows, tables

FILLER = "<p>Here are some ordinary words, which say nothing of the publisher.</p>" * 4


def page(title="", body="", head=""):
    return Verbatim(f"<title>{title}</title>{head}{body}{FILLER}".encode())


def structured(**thing):
    return f'<script type="application/ld+json">{json.dumps({"@graph": [thing]})}</script>'


@pytest.fixture(scope="module")
def running():
    with ReplayServer(lambda _: Verbatim(b"", 404)) as server:
        yield server


@pytest.fixture
def server(running):
    running.pages.clear()
    running.visits.clear()
    return running


@pytest.fixture
def draft(study, server):
    def run(links, pages=(), *words):
        server.pages |= dict(pages)
        if not study.exists():
            citing(study, links)
        return code(study, "draft", "--base-url", server.url, "--pause", 0, *words)

    return run


@pytest.mark.parametrize(
    ("link", "kind", "country"),
    [
        ("clutch.co/agencies", "directory-review?", "foreign?"),
        ("designrush.com/agency/seo/my", "directory-review?", "foreign?"),
        ("designrush.com/agency/profile/kopi", "directory-review?", "platform?"),
        ("listing.my/", "directory-review?", "MY?"),
        ("www.youtube.com/watch?v=1", "social-profile?", "foreign?"),
        ("www.facebook.com/kopidigital", "social-profile?", "platform?"),
        ("my.linkedin.com/company/kopi", "company-profile?", "platform?"),
        ("www.kaodim.com/", "marketplace?", "MY?"),
        ("um.edu.my/", "government-association?", "MY?"),
        ("www.imda.gov.sg/", "government-association?", "foreign?"),
        ("support.google.com/business", "google-property?", "foreign?"),
        ("sites.google.com/view/kopi", "uncoded", "uncoded"),
        ("web.archive.org/web/2020/https://thestar.com.my/a", "news-media?", "MY?"),
        ("best-seo-agency.my/", "uncoded", "MY?"),
        ("news.com.sg/", "uncoded", "uncoded"),
        ("reddit.com/r/malaysia", "uncoded", "foreign?"),
    ],
)
def test_the_host_decides_first_and_a_name_decides_nothing(study, link, kind, country):
    code(citing(study, link), "draft", "--offline")
    assert (codes(study, "source_type")[link], codes(study, "country")[link]) == (kind, country)


def test_the_classifier_is_that_of_analyse_types(study):
    citing(study, "own.example clutch.co shop.example", 'site_types = "types.csv"')
    own = "site,type\nown.example,regulator\nclutch.co,business\nshop.example,Marketplace"
    (study / "types.csv").write_text(own)
    code(study, "draft", "--offline")
    typed = {
        line["site"]: line["type"]
        for line in found("analyse", "types", "--study", study)["classified"]
    }
    assert (typed["own.example"], typed["clutch.co"]) == ("public-body", "business")
    assert list(codes(study, "source_type").values()) == [
        "government-association?",
        "uncoded",
        "marketplace?",
    ]


def test_each_listed_base_is_a_country():
    from citepanel.coding.drafting.countries import country_named

    bases = set(filter(None, map(listed_country, bundled_kinds())))
    assert {"MY", "US", "GB"} <= bases == set(map(country_named, bases))


@pytest.mark.parametrize(
    ("title", "about", "expected"),
    [
        ("Kopi | Digital Marketing Agency in KL", "", "agency-owned-service?"),
        ("Kopi", "We are a small, full-service SEO agency.", "agency-owned-service?"),
        ("Kopi", "Kopi Media is an award-winning creative studio.", "agency-owned-service?"),
        ("Kopi", "Kami adalah sebuah agensi pemasaran.", "agency-owned-service?"),
        ("Kopi", "I’m a freelance web designer.", "freelancer-site?"),
        ("Kopi: Malaysia's news portal", "", "news-media?"),
        ("Kopi", "We are not an SEO agency.", "uncoded"),
        ("Kopi", "Our client is a marketing agency.", "uncoded"),
        ("Invoices for your marketing agency", "", "uncoded"),
        ("Marketing agency software", "", "uncoded"),
        ("Marketing Agency Reporting Tool", "", "uncoded"),
        ("Business Directory Submission Services", "", "uncoded"),
        ("Kopi", "We are a newspaper advertising specialist.", "uncoded"),
        ("SEO Agency Malaysia", "", "agency-owned-service?"),
        ("Kopi | SEO agency", "We are a news portal.", "uncoded"),
        ("Just a moment...", "We are an SEO agency.", "uncoded"),
    ],
)
def test_a_publisher_is_what_it_calls_itself(study, draft, title, about, expected):
    home = page(title, '<a href="/company">About us</a>')
    pages = {"kopi-media.com/": home, "kopi-media.com/company": page("About", about)}
    draft(
        "kopi-media.com/post", pages | {"kopi-media.com/post": page("How to pick a design agency")}
    )
    assert codes(study, "source_type") == {"kopi-media.com/post": expected}


@pytest.mark.parametrize(
    ("contact", "expected"),
    [
        ("Level 3, Jalan Contoh, 47301 Petaling Jaya", "MY?"),
        ("Kopi Sdn. Bhd. (123456-X)", "MY?"),
        ("Call +60 3-2100 0000", "MY?"),
        ("We are based in Penang.", "MY?"),
        ("Call +65 6100 0000", "foreign?"),
        ("Headquartered in the United Kingdom", "foreign?"),
        (structured(address={"addressCountry": {"name": "Singapore"}}), "foreign?"),
        ("Kopi Pte Ltd<br>Kopi Sdn Bhd", "uncoded"),
        ("We serve Malaysia and Kuala Lumpur.", "uncoded"),
        ("For clients based in Malaysia", "uncoded"),
        ("We help SMEs based in Singapore", "uncoded"),
        ("We are an agency helping SMEs based in Singapore", "uncoded"),
        ("<footer>Designed by Other Sdn Bhd</footer>", "uncoded"),
    ],
)
def test_a_country_needs_a_stated_address_or_company(study, draft, contact, expected):
    pages = {"kopi.com/": page("Kopi", '<a href="contact-us.html">Write</a>')}
    draft("?kopi.com", pages | {"kopi.com/contact-us.html": page("Contact", contact)})
    assert codes(study, "country") == {"kopi.com": expected}


def test_pages_are_typed_by_their_shape(study, draft):
    expected = {
        "/": ("service", "homepage?"),
        "/en-my/index.html": ("service", "homepage?"),
        "/?p=12": ("service", "uncoded"),
        "/pr": ("service", "uncoded"),
        "/services/seo": ("service", "service-or-industry-page?"),
        "/about-us/": ("service", "other?"),
        "/blog/top-10-seo-tips": ("service", "article-listicle?"),
        "/best-seo-agencies-malaysia": ("listicle", "article-listicle?"),
        "/ranked": ("listicle", "article-listicle?"),
        "/best-seo-services-for-malaysian-companies": ("service", "uncoded"),
        "/best-practices-agencies-follow": ("service", "uncoded"),
        "/boast": ("service", "uncoded"),
        "/marked": ("service", "article-listicle?"),
    }
    pages = {
        "kopi.my/": page("One of the best SEO agency teams"),
        "kopi.my/ranked": page("", "<h1>The 12 Best Web Design Companies</h1>"),
        "kopi.my/boast": page("Why we are one of the top SEO agencies"),
        "kopi.my/marked": page(head=structured(**{"@type": ["BlogPosting"]})),
    }
    decide(
        citing(study, " ".join(f"kopi.my{path}" for path in expected)),
        "kopi.my agency-owned-service",
    )
    draft("", pages)
    code(study, "sheet", "--out", study / "s.csv")
    rankings = {
        row["page"]
        for row in read_rows(study / "s.csv")
        if row["draft_source_type"] and row["page"]
    }
    types = codes(study, "page_type")
    assert expected == {
        path: (
            "listicle" if f"https://kopi.my{path}" in rankings else "service",
            types[f"kopi.my{path}"],
        )
        for path in expected
    }


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<div>Sponsored content</div><h1>A story</h1>", "yes?"),
        ("<h1>A story</h1><p>This article is brought to you by Kopi.</p>", "yes?"),
        ("<h1>[Sponsored] A story</h1>", "yes?"),
        ("<h1>ADVERTORIAL: A story</h1>", "yes?"),
        ("<h1>A story</h1><p>Sponsored content by Kopi</p>", "yes?"),
        ("<h1>A story</h1><p>This is an advertorial.</p>", "yes?"),
        ("<h1>A story</h1>", "no?"),
        ("<h1>What is sponsored content?</h1>", "uncoded"),
        (f"<h1>A story</h1>{FILLER}<div>Sponsored</div>", "uncoded"),
        (None, "uncoded"),
    ],
)
def test_sponsored_needs_a_notice_and_no_needs_a_page(study, draft, body, expected):
    draft("thestar.com.my/a", {"thestar.com.my/a": page("A", body)} if body else {})
    assert codes(study, "sponsored") == {"thestar.com.my/a": expected}


def test_the_home_page_does_not_speak_for_a_page_that_has_gone(study, draft):
    draft("bbc.com/a", {"bbc.com/a": redirect("/"), "bbc.com/": page("Top 10 SEO agencies")})
    assert codes(study, "sponsored") == codes(study, "page_type") == {"bbc.com/a": "uncoded"}


def test_deciding_a_site_drafts_its_pages_again(study):
    code(citing(study, "zeta.my/top-10-seo-agencies"), "draft", "--offline")
    assert "Pages whose draft differs" in decide(study, "zeta.my agency-owned-service").stderr
    assert "Pages whose draft differs" not in decide(study, "zeta.my news-media").stderr


def test_a_shortener_takes_its_publishers_code_but_a_sold_domain_does_not(study, draft):
    agency = page("Kopi | SEO agency")
    pages = {"bit.ly/x": redirect("https://thestar.com.my/a"), "thestar.com.my/a": page("News")}
    draft(
        "bit.ly/x old.com", pages | {"old.com/": redirect("https://kopi.com/"), "kopi.com/": agency}
    )
    assert codes(study, "source_type") == {"bit.ly/x": "news-media?", "old.com/": "uncoded"}


def test_a_hosted_page_takes_no_code_from_its_host(study):
    decide(
        citing(study, "sites.google.com/view/a support.google.com/b"), "google.com google-property"
    )
    assert list(codes(study, "source_type").values()) == ["uncoded", "google-property"]


def test_pages_are_kept_as_evidence_and_asked_for_once(study, server, draft):
    pages = {"kopi.my/": page("SEO agency"), "kopi.my/a": Verbatim(b"", 503)}
    assert "1 read, 1 failed" in draft("kopi.my/ kopi.my/a", pages).stderr
    draft("")
    draft("", {}, "--retry")
    assert sorted(server.visits) == ["kopi.my/", "kopi.my/a", "kopi.my/a"]
    sha256 = latest_fetches(Study(study))["https://kopi.my/"].page_sha256
    assert Study(study).evidence.intact_page(sha256) == pages["kopi.my/"].body
    assert not [problem for problem in check_study(Study(study)) if sha256 in str(problem)]
    Study(study).evidence.page_path(sha256).unlink()
    assert [problem for problem in check_study(Study(study)) if sha256 in str(problem)]


def test_a_blocked_page_keeps_the_code_of_its_host(study, server, draft):
    pages = {"clutch.co/robots.txt": Verbatim(b"User-agent: *\nDisallow: /private")}
    draft("clutch.co/private clutch.co/walled", pages | {"clutch.co/walled": Verbatim(b"", 403)})
    assert server.visits == ["clutch.co/robots.txt", "clutch.co/walled"]
    assert set(codes(study, "source_type").values()) == {"directory-review?"}
    code(study, "sheet", "--out", study / "s.csv")
    bases = [row["basis"].rpartition(": ")[2] for row in read_rows(study / "s.csv")[1:]]
    assert bases == ["domain-only (its robots.txt does not allow it)", "domain-only (HTTP 403)"]


def test_a_slow_page_a_loop_and_a_plea_for_less_each_end(study, server, draft, monkeypatch):
    monkeypatch.setattr("capture.fetch.pages.LIMIT_SECONDS", 1)
    pages = {"yelp.com/slow": Verbatim(b"late", delay=5), "bbc.com/loop": redirect("/loop")}
    pages |= {f"clutch.co/{name}": Verbatim(b"", 429) for name in "ab"}
    draft("yelp.com/slow bbc.com/loop clutch.co/a clutch.co/b", pages)
    assert {url[8:]: fetch.reason for url, fetch in latest_fetches(Study(study)).items()} == {
        "yelp.com/slow": "no answer in 1 s",
        "bbc.com/loop": "it was still redirecting after 5 hops",
        "clutch.co/a": "HTTP 429",
    }


def test_requests_to_one_site_are_paced(study, server):
    began = time.monotonic()
    code(
        citing(study, "clutch.co/a clutch.co/b"), "draft", "--base-url", server.url, "--pause", 0.3
    )
    assert time.monotonic() - began >= 0.6


def test_a_study_of_a_local_server_asks_only_that_server(study, server, monkeypatch):
    monkeypatch.setattr("tests.written_studies.GOOGLE", server.url)
    own = {"url": f"{server.url}/own", "raw_url": "x", "site": "127.0.0.1", "title": None}
    citing(study, "x", reading={"citations": [own | {"placement": "panel", "positions": [1]}]})
    server.pages["/own"] = redirect("https://elsewhere.invalid/")
    code(study, "draft", "--pause", 0)
    fetch = latest_fetches(Study(study))[own["url"]]
    assert "the base URL is on this machine" in fetch.reason


@pytest.mark.parametrize(
    "body", [b"", b"%PDF-1.7", b"\x1f\x8bnot gzip", b"<a href='http://['>About</a>"]
)
def test_a_page_that_is_no_page_says_nothing(body):
    facts = FetchedPage(body, url="https://a.example/").facts()
    assert facts is None or not facts.own_pages


def test_the_docs_codebook_replaces_codes_groups_and_home(study, draft):
    docs = (Path(__file__).parents[3] / "docs/reference/coding.md").read_text("utf-8")
    citing(study, "carers.co.uk www.cqc.org.uk/report yelp.com ?")
    (study / "codebook.toml").write_text(re.search(r"(?s)```toml\n(.*?)```", docs)[1], "utf-8")
    assert "Warning" not in draft("", {"carers.co.uk/": page("A home care agency")}).stderr
    assert list(codes(study, "source_type").values()) == [
        "care-provider?",
        "regulator?",
        "directory?",
        "other",
    ]
    assert list(codes(study, "country").values()) == ["GB?", "GB?", "foreign?", "unknown"]
    assert [(line["group"], line["citations"]) for line in tables(study)["T4"]["lines"]] == [
        ("providers", 1),
        ("others", 3),
        ("uncoded", 0),
    ]
    decide(
        study, "carers.co.uk care-provider GB\ncqc.org.uk regulator GB\nyelp.com directory foreign"
    )
    assert code(study, "publish", "--yes").exit_code == 0
    assert read_rows(study / "package/trials.csv")[0]["domainAnon"] == "[provider]"


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('country = "MY"', 'country = "Malaysia"', "two letters"),
        ('group = "third-party"', 'group = "others"', "use one of provider-owned, third-party"),
        ("named = true", "", "either named = true or a label"),
        ("unresolved = true", "", "unresolved = true"),
        ('kinds = ["news"]', 'kinds = ["nws"]', "there is no kind nws"),
        ("source_types.marketplace", "source_types.News_Media", "too like another"),
        ("(?P<intent>", "(?P<", "not a regular expression"),
    ],
)
def test_a_faulty_codebook_is_refused_with_the_remedy(tmp_path, old, new, fault):
    (tmp_path / "book.toml").write_text(BUNDLED.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(InputError, match=re.escape(fault)):
        read_codebook(tmp_path / "book.toml")
