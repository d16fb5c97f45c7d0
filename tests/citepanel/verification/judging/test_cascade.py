"""The stages that need no model, and what is made of a model's scores."""

import pytest

from citepanel.verification.judging.cascade import ModelQuestion, examine
from citepanel.verification.judging.model_stage import conclude
from citepanel.verification.judging.retrieval import WORDS
from citepanel.verification.judging.sources import SourceText, plain_blocks, source_from_blocks
from citepanel.verification.judging.statements import Statement
from citepanel.verification.model.catalogue import ENGLISH_MODEL, MULTILINGUAL_MODEL, Scores
from tests.citepanel.verification.commands import RIGHT, SHOP, WRONG, examined

FILLER = " ".join(
    f"Rain fell on the hills near town {'again ' * (n % 5)}that day." for n in range(60)
)
BUILT = "We build each site on WordPress, and test it on phones."
WELSH = (
    "Mae gwefan pum tudalen yn barod mewn ychydig wythnosau, ac rydym yn ei phrofi ar bob ffôn "
    "cyn ei chyhoeddi i'r byd."
)


@pytest.mark.parametrize(
    ("claim", "stage"),
    [
        (RIGHT, "verbatim"),
        ("a five-page Company Website costs RM 3,000", "verbatim"),
        ("A five-page company website costs RM3k.", "fields"),
        (f"{SHOP} {RIGHT}", "verbatim"),
    ],
)
def test_the_pages_own_words_need_no_model(claim, stage):
    found = examined(claim, f"# Prices\n{RIGHT} {SHOP}\n{FILLER}")
    assert (found.severity, found.stage, found.quotes[0].section) == ("exact", stage, "Prices")
    assert RIGHT in found.passage


@pytest.mark.parametrize(
    "text",
    [
        "It is false that a five-page company website costs RM 3,000.",
        "A five-page company website costs RM 3,000 only if you write it yourself.",
        "A five-page company website costs RM 3,000?",
        f"# Myths about websites\n{RIGHT}",
        f"{RIGHT} That is not true.",
    ],
)
def test_the_same_words_are_not_enough_where_the_page_may_disown_them(text):
    assert isinstance(examined(RIGHT, text), ModelQuestion)


@pytest.mark.parametrize(
    ("frame", "claimed", "stated", "field"),
    [
        ("A company website costs {}.", "RM 5,000", "RM 3,000", "number"),
        ("A company website costs {}.", "$3,000", "RM 3,000", "currency"),
        ("Hosting costs {}.", "RM 50 a month", "RM 50 a year", "unit"),
        ("The usual dose is {}.", "500 g", "500 mg", "unit"),
        ("A site is ready in {}.", "3 days", "3 weeks", "unit"),
        ("The shop opened on {}.", "3 March 2021", "3 March 2019", "date"),
        ("The studio has {}.", "40 designers", "14 designers", "number"),
    ],
)
def test_a_figure_that_differs_is_major_and_is_named(frame, claimed, stated, field):
    found = examined(frame.format(claimed), f"{FILLER}\n{frame.format(stated)}\n{FILLER}")
    assert (found.severity, found.stage) == ("major", "fields")
    assert (found.field, found.claimed, found.stated) == (field, claimed, stated)
    assert found.passage == frame.format(stated)


@pytest.mark.parametrize(
    "text",
    [
        "Until 2023 the Pro plan cost $20 a month. It now costs $35 a month.",
        "We raised the price of the Pro plan from $20 to $35 a month.",
        "The Pro plan is $35 a month (previously $20).",
        "The Pro plan was $20 a month, and is now $35.",
        "# Old prices\nThe Pro plan costs $20 a month.",
    ],
)
def test_an_outdated_price_bears_out_only_a_claim_about_the_past(text):
    found = examined("The Pro plan costs $20 a month.", text)
    assert (found.severity, "outdated" in found.reason) == ("major", True)
    assert examined("The Pro plan was once $20 a month.", text).difference is None


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        ("The Pro plan includes 20 users.", "# Pro\n5 users\n# Team\n20 users"),
        ("The Ipoh shop opens at 9am.", "The Ipoh shop opens at 11am. The KL shop opens at 9am."),
        ("Tea costs RM 4.", "Tea costs RM 2. Coffee costs RM 4."),
        ("Websites cost up to RM 900.", "Websites start from RM 900."),
        ("Websites cost up to RM 900.", "Websites from RM 900"),
        ("A shop costs $8,500.", "| Package | Price (RM) |\n|---|---|\n| Shop | 8,500 |"),
        ("Pro costs $29 a year.", "| Plan | Price per month |\n|-|-|\n| Pro | $29 |"),
        (
            "Basic has phone support.",
            "| | Basic | Pro |\n|-|-|-|\n| Phone support | \u2717 | Yes |",
        ),
        ("The package includes a logo.", "# Included\nHosting\n# Not included\nLogo"),
    ],
)
def test_what_the_page_gives_for_something_else_is_major(claim, text):
    found = examined(claim, text)
    assert (found.severity, found.stage) == ("major", "fields")


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        (
            "Pro costs $24 a month billed yearly.",
            "Pro costs $29 a month. Billed yearly, $24 a month.",
        ),
        (
            "A site costs RM 900.",
            "A site needs a domain, which costs RM 80. The package is RM 900.",
        ),
        ("Pro has phone support.", "| | Basic | Pro |\n|-|-|-|\n| Phone support | No | Yes |"),
        ("The bridge is 300 m long.", "The bridge was built to span 300 m. It is now closed."),
        ("The fee is RM 50.", "The fee was set at RM 50. Applications are now open."),
        ("Revenue is $4.5 billion.", "Revenue was $4.5bn. The firm is now worth $20bn."),
        ("Applicants get up to RM 5,000.", "Applicants can benefit from RM 5,000."),
        ("Tickets cost RM 40.", "Tickets cost RM 20. Adult admission is RM 40."),
        ("Pro includes a logo.", "# Pro\nLogo\n# Basic\nHosting\n# Not included\nLogo"),
    ],
)
def test_what_may_well_be_true_is_left_to_the_model(claim, text):
    assert isinstance(examined(claim, text), ModelQuestion)


def test_the_model_reads_a_figure_as_the_claim_spells_it_and_a_question_with_its_answer():
    assert "costs RM3k." in examined("Kedai charges RM3k for a website.", RIGHT).passages
    asked = examined("Kedai has a free plan.", f"{FILLER} Is there a free plan? No. {FILLER}")
    assert "free plan? No." in asked.nearest


def test_a_price_inside_the_pages_range_is_no_contradiction():
    found = examined(WRONG, "A five-page company website costs RM 3,000 to RM 6,000.")
    assert found.difference.stated is None


def test_one_source_that_supports_a_claim_is_enough():
    found = examined(WRONG, RIGHT, WRONG)
    assert (found.severity, [quote.url for quote in found.quotes]) == ("exact", ["s2"])


def test_a_page_about_something_else_needs_no_model():
    found = examined("Every website includes a booking calendar.", FILLER)
    assert (found.severity, found.stage) == ("major", "retrieval")


def test_the_model_gets_the_passages_of_each_source_and_not_the_whole_pages():
    claim = "Each site is built on WordPress and backed up nightly."
    found = examined(claim, f"{FILLER} {BUILT} {FILLER}", f"{FILLER} Backups run nightly.")
    assert BUILT in found.passages
    assert "Backups run nightly." in found.passages
    assert len(found.passages.split()) <= WORDS


@pytest.mark.parametrize(
    ("claim", "text", "reason"),
    [
        (RIGHT, "", "no text"),
        (RIGHT, " \n--\n", "no text"),
        (RIGHT, "Just a moment... Enable JavaScript and cookies to continue", "only a notice"),
        ("...", RIGHT, "must have words"),
        ("word " * 400, RIGHT, "1,500 characters"),
        ("A site is ready in a few weeks.", WELSH, "does not read its language (cy)"),
    ],
    ids=["empty", "marks", "wall", "no claim", "long claim", "Welsh"],
)
def test_what_cannot_be_judged_is_unverifiable(claim, text, reason):
    found = examined(claim, text)
    assert found.severity == "unverifiable"
    assert reason in found.reason


def test_each_language_goes_to_the_model_that_reads_it():
    malay = "Kami membina setiap laman web dengan WordPress, dan mengujinya pada telefon bimbit."
    assert examined("Sites are made with WordPress.", BUILT).model is ENGLISH_MODEL
    assert examined("Sites are made with WordPress.", malay).model is MULTILINGUAL_MODEL


@pytest.mark.parametrize(
    ("claim", "severity"),
    [(RIGHT, "exact"), (WRONG, "major"), ("Kedai sells booking calendars.", "unverifiable")],
)
def test_an_unread_source_leaves_only_a_lack_of_support_in_doubt(claim, severity):
    read = source_from_blocks("a", plain_blocks(f"{RIGHT} {FILLER}"))
    assert (
        examine(Statement(claim), [read, SourceText("b", doubt="it is gone")]).severity == severity
    )


@pytest.mark.parametrize(
    ("claim", "scores", "severity"),
    [
        ("Sites are made with WordPress.", Scores(0.98, 0.0, 0.7), "exact"),
        ("Each site is built on WordPress and insured.", Scores(0.001, 0.01, 0.6), "minor"),
        ("No site is built on WordPress.", Scores(0.0, 0.999, 0.7), "major"),
        ("We no longer build on WordPress.", Scores(0.02, 0.95, 0.8, denial=0.95), "major"),
        ("We build on WordPress alone.", Scores(0.2, 0.7, 0.8, denial=0.7), "minor"),
        ("We build on WordPress, too.", Scores(0.2, 0.7, 0.8, denial=0.01), "exact"),
        ("Sites come with a free logo.", Scores(0.001, 0.01, 0.1), "major"),
        ("Each site is built on WordPress in 3 days.", Scores(0.95, 0.0, 0.9), "minor"),
    ],
)
def test_scores_become_a_verdict(claim, scores, severity):
    found = conclude(examined(claim, BUILT), scores, ENGLISH_MODEL.calibration)
    assert (found.severity, found.stage, found.model) == (severity, "model", ENGLISH_MODEL.name)
