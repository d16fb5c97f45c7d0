"""What a package names, and the gate."""

import frictionless
import pytest

from capture.study.deviations import add_note
from capture.study.folder import Study
from citepanel.coding.anonymity.withheld_names import folded, own_words, words
from citepanel.coding.coded import load_coded
from citepanel.coding.publishing import release
from tests.citepanel.analysis.commands import cells
from tests.citepanel.coding.commands import code, decide, read_rows, refusal
from tests.written_studies import WrittenTrial, write_study

ANSWER = "Ask three firms for a written quote before you choose any one of them."
TRIALS = [
    WrittenTrial(
        "WEB-P-a", "lanternworks.my/ kopi-digital.com/seo clutch.co/profile/kopi-digital ?", ANSWER
    ),
    WrittenTrial(
        "WEB-I-a", "www.ssm.com.my/guide?id=7 ssm.com.my/firms/Kopi%20Digital ssm.com.my/tender/9"
    ),
    WrittenTrial(
        "WEB-C-a",
        "medium.com/@writer/costs medium.com/@rimba/our-prices client.my/ ?thestar.com.my",
    ),
    WrittenTrial("SEO-P-a"),
    WrittenTrial("SEO-I-a", "kopi-digital.com/half", outcome="incomplete"),
]
SETTINGS = """
author_sites = "lanternworks.my"
withheld_sites = ["https://www.Client.my/"]
withheld_names = ["Old Trading Name"]
withheld_paths = ["ssm.com.my/tender"]
competitors = ["Never Cited"]
"""
CODES = """
    lanternworks.my agency-owned-service MY homepage no
    kopi-digital.com agency-owned-service MY
    clutch.co directory-review foreign
    ssm.com.my government-association MY
    medium.com other-unresolvable foreign
    medium.com/@rimba/our-prices freelancer-site
    client.my news-media MY
    thestar.com.my news-media MY
"""


@pytest.fixture
def ready(study):
    decide(write_study(study, TRIALS, SETTINGS, {"WEB-P-a": {"Evidence tag": "E-GSC"}}), CODES)
    return study


def failure(study, *words):
    before = set(study.iterdir())
    done = code(study, "publish", "--yes", *words)
    assert (done.exit_code, set(study.iterdir())) == (1, before)
    return done.stderr


def everything(folder):
    return " ".join(path.read_text("utf-8") for path in folder.rglob("*.*"))


def test_trials_have_the_protocols_columns_and_names(ready):
    assert code(ready, "publish", "--yes").exit_code == 0
    assert (ready / "package/trials.csv").read_text("utf-8").splitlines()[0] == (
        "window,engine,model,modelVersion,promptId,arm,category,intent,phrasing,evidenceTag,draw,"
        "status,searched,citationIndex,domainAnon,urlAnon,sourceType,publisherCountry,pageType,"
        "sponsored,resolveStatus"
    )
    rows = read_rows(ready / "package/trials.csv")
    short = "https://{}/[path withheld]".format
    assert cells(rows, "promptId", "citationIndex", "domainAnon", "urlAnon") == [
        ("SEO-I-a", "", "", ""),
        ("SEO-P-a", "", "", ""),
        ("WEB-C-a", "1", "[agency]", "[agency]"),
        ("WEB-C-a", "2", "[agency]", "[agency]"),
        ("WEB-C-a", "3", "[unnamed]", "[unnamed]"),
        ("WEB-C-a", "4", "thestar.com.my", short("thestar.com.my")),
        ("WEB-I-a", "1", "ssm.com.my", "https://www.ssm.com.my/guide?id=7"),
        ("WEB-I-a", "2", "ssm.com.my", short("ssm.com.my")),
        ("WEB-I-a", "3", "ssm.com.my", short("ssm.com.my")),
        ("WEB-P-a", "1", "[agency]", "[agency]"),
        ("WEB-P-a", "2", "[agency]", "[agency]"),
        ("WEB-P-a", "3", "clutch.co", short("clutch.co")),
        ("WEB-P-a", "4", "[unresolved redirect]", "[unresolved redirect]"),
    ]
    assert [rows[0]["status"], rows[1]["status"], rows[5]["resolveStatus"]] == [
        "error",
        "completed",
        "site-only",
    ]
    last = "category", "intent", "phrasing", "evidenceTag", "sourceType", "publisherCountry"
    assert cells(rows[-1:], *last) == [("WEB", "P", "a", "E-GSC", "other-unresolvable", "unknown")]
    whole = everything(ready / "package").lower()
    assert [
        word for word in ("lantern", "kopi", "medium", "rimba", "client", "quote") if word in whole
    ] == []
    assert "1/11 = 9.1% of the citations are of the author's own" in whole


def test_the_package_is_valid_and_has_no_word_that_could_be_taken_for_a_name(ready):
    add_note(Study(ready), "=1+1, and 吉隆坡", None)
    code(ready, "reliability")
    code(ready, "publish", "--yes")
    report = frictionless.validate(ready / "package/datapackage.json")
    assert (report.flatten(["type", "note"]), len(report.tasks)) == ([], 23)
    assert read_rows(ready / "package/deviations.csv")[0]["text"] == "'=1+1, and 吉隆坡"
    own = {word for word in words(folded(everything(ready / "package"))) if word.isalpha()}
    given = {"clutch", "thestar", "ssm", "com", "www", "gsc", "seo", "吉隆坡", "ab" * 32, "ab" * 6}
    assert {word for word in own - own_words() - given if len(word) > 2} == set()


def test_the_list_must_be_approved(ready):
    done = code(ready, "publish")
    assert (done.exit_code, (ready / "package").exists()) == (1, False)
    listed = [line.split()[0] for line in done.stdout.splitlines()[4:7]]
    assert listed == ["ssm.com.my", "clutch.co", "thestar.com.my"]
    assert "https://www.ssm.com.my/guide?id=7" in done.stdout


def test_an_earlier_package_is_never_touched(ready):
    code(ready, "publish", "--yes")
    assert "already in use" in refusal(ready, "publish", "--yes")
    assert "own record" in refusal(ready, "publish", "--yes", "--out", ready / "ledgers/x")


@pytest.mark.parametrize(
    ("taken_back", "fault"),
    [
        ("client.my clear", "no source type or no country (1): client.my"),
        ("kopi-digital.com - clear", "no source type or no country (1): kopi-digital.com"),
        ("clutch.co clear", "still a draft (1): clutch.co"),
    ],
)
def test_an_uncoded_site_or_a_draft_fails_the_gate(ready, taken_back, fault):
    decide(ready, taken_back)
    code(ready, "draft", "--offline")
    assert fault in failure(ready)


def test_a_page_drafted_as_a_providers_keeps_its_site_from_being_named(study):
    link = "web.archive.org/web/2020/https://kopi.my/"
    write_study(study, [WrittenTrial("a", f"kopi.my {link}")])
    decide(study, "kopi.my agency-owned-service MY\narchive.org other-unresolvable foreign")
    code(study, "draft", "--offline")
    assert "drafted as a provider's (1): archive.org" in failure(study)
    decide(study, f"{link} agency-owned-service")
    assert code(study, "publish", "--yes").exit_code == 0


def test_a_providers_page_in_another_window_withholds_its_site(study):
    write_study(
        study,
        [WrittenTrial("a", "medium.com/a"), WrittenTrial("a", "medium.com/b new.my", window="W2")],
    )
    decide(study, "medium.com news-media foreign\nmedium.com/b freelancer-site")
    code(study, "publish", "--yes", "--window", "W1")
    assert cells(read_rows(study / "package/trials.csv"), "domainAnon") == [("[agency]",)]


@pytest.mark.parametrize(
    ("note", "fault"),
    [
        ("KOPI DIGITAL was down", "the name of kopi-digital.com"),
        ("See #lanternworksrocks", "the name of lanternworks.my"),
        ("mail@www.client.my wrote", "the name of client.my"),
        ("Formerly old-trading-name", "the name of Old Trading Name"),
        ("Never Cited is a rival", "the name of Never Cited"),
        ("The page /@rimba/our-prices moved.", "the withheld path /@rimba/our-prices"),
        ("See https://ssm.com.my/tender/10", "the listed path /tender/10"),
        ("[Agency 3] is the largest", "the pseudonym [agency 3]"),
        ("It said: “for a written QUOTE, before you choose any”", "text from an answer"),
    ],
)
def test_a_note_that_gives_something_away_fails_the_gate_unless_masked(ready, note, fault):
    add_note(Study(ready), "An innocent note on 2 of 3 agencies and/or a written quote", None)
    add_note(Study(ready), note, None)
    assert f"deviations.csv, row 3: {fault}" in failure(ready)
    assert code(ready, "publish", "--yes", "--mask").exit_code == 0
    assert [row["text"][:11] for row in read_rows(ready / "package/deviations.csv")] == [
        "An innocent",
        "[withheld]",
    ]


def test_a_name_in_the_title_fails_the_gate(ready):
    assert "README.md, line 1: the name of" in failure(
        ready, "--title", "By Lantern_works", "--mask"
    )


@pytest.mark.parametrize(
    ("name", "old", "new", "fault"),
    [
        (
            "trials.csv",
            "[agency],[agency]",
            "a1f3,a1f3",
            "neither an allowed site nor a shared label",
        ),
        (
            "trials.csv",
            "[agency],[agency]",
            "[agency],https://x.my/",
            "an address beside a withheld",
        ),
        ("trials.csv", "clutch.co/[path withheld]", "clutch.co/x", "its path must be withheld"),
        ("trials.csv", "guide?id=7", "guide#x", "a fragment"),
        ("trials.csv", "guide?id=7", "mykopidigitalpage", "though it holds the name"),
        ("trials.csv", "news-media", "uncoded", "not coded"),
        ("tables/tables.json", "T6", r"\u006copi", None),
        ("tables/tables.json", "T6", r"\u006Bopi-digital", "the name of kopi-digital.com"),
        ("tables/tables.md", "T6", r"kopi\_digital", "the name of kopi-digital.com"),
        ("method.md", "Method facts", ANSWER, "text from an answer"),
    ],
)
def test_the_gate_does_not_trust_the_code_that_wrote_the_files(
    ready, monkeypatch, name, old, new, fault
):
    def spoilt(contents, write=release.package_files):
        files = write(contents)
        return files | {name: files[name].replace(old.encode(), new.encode(), 1)}

    monkeypatch.setattr(release, "package_files", spoilt)
    result = release.publish(
        load_coded(ready), ready / "out", release.PublishOptions(), lambda _: True
    )
    assert result.published == (ready / "out").exists() == (fault is None)
    assert fault is None or any(leak.startswith(name) and fault in leak for leak in result.leaks)


def test_ordinary_words_and_echoed_prompts_raise_no_false_alarm(study):
    prompt = "which is the best web design agency in Kuala Lumpur for a quiet cafe"
    providers = ["web-design.my", "agency.my", "seo.com", "kualalumpuragency.com", "quiet.my"]
    trial = WrittenTrial(
        "a", " ".join([*providers, "seo.com.my"]), f"You asked {prompt}.", prompt=prompt
    )
    given = "\n".join(f"{site} freelancer-site MY" for site in providers)
    decide(write_study(study, [trial]), f"{given}\nseo.com.my news-media MY")
    assert failure(study).count("the name of") == 1
    (study / "study.toml").write_text('ordinary_words = "Quiet"')
    assert code(study, "publish", "--yes").exit_code == 0
    assert read_rows(study / "package/trials.csv")[-1]["domainAnon"] == "seo.com.my"


def test_a_site_that_holds_a_withheld_name_is_withheld_too(study):
    write_study(study, [WrittenTrial("a", "lanternworks.my lanternworks.blogspot.com")])
    decide(
        study, "lanternworks.my agency-owned-service MY\nlanternworks.blogspot.com news-media MY"
    )
    assert "lanternworks.blogspot.com (lanternworks.my)" in code(study, "publish", "--yes").stdout
    assert "lantern" not in everything(study / "package")
    assert "T6 leaves out lanternworks.blogspot.com" in code(study, "tables").stderr


def test_a_well_known_site_is_not_taken_for_a_provider(study):
    write_study(study, [WrittenTrial("a", "linked.my linkedin.com")], 'withheld_paths = "/profile"')
    decide(study, "linked.my agency-owned-service MY\nlinkedin.com company-profile foreign")
    assert code(study, "publish", "--yes").exit_code == 0
    assert read_rows(study / "package/trials.csv")[1]["domainAnon"] == "linkedin.com"
    (study / "study.toml").write_text('withheld_names = "Linked In"')
    code(study, "publish", "--yes", "--out", study / "second")
    assert "linkedin" not in everything(study / "second")


@pytest.mark.parametrize(
    ("kind", "settings"),
    [("freelancer-site", ""), ("news-media", 'withheld_sites = "kopiworks.wordpress.com"')],
)
def test_a_provider_on_a_shared_host_is_known_by_its_subdomain(study, kind, settings):
    links = "kopiworks.wordpress.com blog.wordpress.com hubspot.com/kopiworks hubspot.com/blog"
    trials = [
        WrittenTrial("agency-01", links),
        WrittenTrial("kopiworks-1", prompt="is Kopiworks any good"),
    ]
    write_study(study, trials, settings, {"kopiworks-1": {"category": "Kopi Works"}})
    decide(study, f"wordpress.com {kind} MY\nhubspot.com vendor-docs foreign")
    assert "the name of kopiworks.wordpress.com" in failure(study)
    assert code(study, "publish", "--yes", "--mask").exit_code == 0
    assert "kopi" not in everything(study / "package").lower()
    assert cells(read_rows(study / "package/trials.csv")[-2:], "promptId", "urlAnon") == [
        ("agency-01", "https://hubspot.com/blog"),
        ("[prompt 2]", ""),
    ]


def test_an_author_whose_rows_stand_out_is_warned(ready):
    assert "pick out" not in code(ready, "publish").stderr
    decide(ready, "kopi-digital.com - foreign")
    assert "a reader can pick out the author's rows" in code(ready, "publish").stderr


def test_a_page_on_a_platform_cannot_be_the_authors_site(ready):
    (ready / "study.toml").write_text('author_sites = "medium.com/@rimba"')
    assert "one page or part of medium.com" in refusal(ready, "publish")


def test_a_package_is_of_one_profile(study):
    write_study(study, [WrittenTrial("a", "bbc.com", profile=name) for name in ("uk", "us")])
    decide(study, "bbc.com news-media foreign")
    assert "Give --profile one of uk, us" in refusal(study, "publish", "--yes")
    assert code(study, "publish", "--yes", "--profile", "us").exit_code == 0
