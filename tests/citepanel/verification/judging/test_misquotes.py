"""A figure that the page has, but for another period, as another limit or in another unit."""

import pytest

from citepanel.verification.judging.cascade import ModelQuestion
from citepanel.verification.judging.model_stage import conclude
from citepanel.verification.model.catalogue import Scores
from tests.citepanel.verification.commands import examined

PRO = "The Pro plan costs {}."
SITE = "A website costs {}."
FARE = "The fare {}."
LINE = "The line carries {}."


def judged(claim, text):
    """The verdict if the model is convinced, so that only the figures can stand against it."""
    found = examined(claim, text)
    if isinstance(found, ModelQuestion):
        return conclude(found, Scores(0.999, 0.0, 0.95), found.model.calibration)
    return found


def framed(frame, *pairs):
    return [(frame.format(first), frame.format(second)) for first, second in pairs]


BASES = (
    "a month|per month|/month|/ mo|monthly|each month|every month|p/m|pcm|(billed monthly)|a year"
    "|/yr|annually|per annum|p.a.|an hour|/hr|per hour|a week|per quarter|per night|per user|/seat"
    "|a head|for each user|per person|per page|per kg|USD per month|+ VAT per month|sebulan"
)
LIMITS = (
    "from {}|from just {}|up to {}|as little as {}|as much as {}|at least {}|{}+|{} and up"
    "|{} or more|{} or less|a maximum of {}"
)
UNLIKE = [
    *framed(PRO, *(("$29", f"$29 {basis}") for basis in BASES.split("|"))),
    *framed(
        PRO,
        ("$29", "$29/mo"),
        ("$29", "$29/m"),
        ("£29", "£29pm"),
        ("$29 a month", "$29 per user per month"),
        ("$29/month", "$29/user/month"),
        ("$29 a month", "$29 a month per user"),
        ("$29 a month", "$29 per active user, per month"),
        ("$29 per user", "$29 per user/month"),
        ("$29 per user a month", "$29 per site a month"),
        ("$29 per night", "$29 per week"),
        ("$29 once", "$29 a month"),
    ),
    ("Pro costs $29.", "Pro is billed monthly at $29."),
    ("Pro costs $29.", "Each month, Pro costs $29."),
    ("Pro is a $29 service.", "Pro is a $29-a-month service."),
    ("Pro is $29 and has monthly reports.", "Pro is $29 a month and has monthly reports."),
    ("Pro is $9 a month with user roles.", "Pro is $9 per user a month with user roles."),
    ("Storage is 10 GB.", "Storage is 10 GB per user."),
    ("Pro sends 500 emails.", "Pro sends 500 emails per day."),
    ("The Max plan costs $500.", "The Max plan costs $200 to $500."),
    ("Revenue grew by $2 million.", "Revenue grew, reaching $2 million."),
    ("The Pro plan is $29.", "The monthly fee for the Pro plan is $29."),
    ("The annual fee for Pro is $29.", "The fee for Pro is $29 a month."),
    ("The annual fee for Pro is $29.", "The monthly fee for Pro is $29."),
    ("Pelan Pro berharga RM29.", "Pelan Pro berharga RM29 sebulan."),
    ("Das Paket kostet 29 €.", "Das Paket kostet 29 € pro Monat."),
    *framed(
        SITE,
        *(
            (end, spread)
            for end in ("RM 3,000", "RM 5,000")
            for spread in (
                "RM 3,000 to RM 5,000",
                "RM 3,000\u20135,000",
                "RM3k - RM5k",
                "between RM 3,000 and RM 5,000",
                "from RM 3,000 to RM 5,000",
                "from RM 3,000 up to RM 5,000",
            )
        ),
        *(("RM 3,000", limit.format("RM 3,000")) for limit in LIMITS.split("|")),
        ("up to RM 3,000", "from RM 3,000"),
        ("up to RM 3,000", "RM 3,000 to RM 5,000"),
        ("from RM 5,000", "RM 3,000 to RM 5,000"),
        ("over RM 3,000", "under RM 3,000"),
    ),
    ("A website costs RM 3,000.", "Websites start at RM 3,000."),
    ("Delivery takes 3 days.", "Delivery takes 3 to 5 days."),
    ("A team has 12 people.", "A team has 8-12 people."),
    *framed(
        FARE,
        *(
            (f"{verb} {first} {amount}", f"{verb} {second} {amount}")
            for verb, amount in (("rose", "$5"), ("fell", "5%"), ("was cut", "RM 20"))
            for first, second in (("by", "to"), ("by", "from"), ("to", "from"))
        ),
        ("rose 5%", "rose to 5%"),
        ("went up by $5", "went up to $5"),
        ("is down 5%", "is down to 5%"),
        ("saw a 5% increase", "increased to 5%"),
        ("saw an increase of about 5%", "increased to about 5%"),
        ("rose by $25", "rose from $20 to $25"),
        ("rose by $25", "rose by $5 to $25"),
        ("rose to $20", "rose from $20 to $25"),
        ("fell from $25 to $20", "rose from $20 to $25"),
        ("rose by 5% to 10%", "rose from 5% to 10%"),
        ("is $5", "rose by $5"),
    ),
    ("Kedai cut its prices by $20.", "Kedai cut its prices to $20."),
    ("Staff numbers grew by 200.", "Staff numbers grew last year to 200."),
    *framed(
        LINE,
        ("100 MBps", "100 Mbps"),
        ("100 MB/s", "100 Mb/s"),
        ("100MB/s", "100Mbps"),
        ("1 GBps", "1 Gbit/s"),
        ("100 megabytes per second", "100 megabits per second"),
        ("50-100 MBps", "50-100 Mbps"),
        ("8 GB", "8 Gb"),
        ("5 MW", "5 mW"),
        ("5 MWh", "5 mWh"),
        ("5 MV", "5 mV"),
        ("5 MHz", "5 mHz"),
        ("5 MΩ", "5 mΩ"),
    ),
]


@pytest.mark.parametrize(("first", "second"), UNLIKE)
def test_neither_bears_out_the_other(first, second):
    assert judged(first, second).severity in ("minor", "major")
    assert judged(second, first).severity in ("minor", "major")
    assert judged(first, first).severity == judged(second, second).severity == "exact"


ALIKE = [
    *framed(
        PRO,
        ("$29 a month", "$29/mo"),
        ("$29 a month", "$29/m"),
        ("£29 a month", "£29 pcm"),
        ("$29 a month", "$29, billed monthly"),
        ("$348 a year", "$29 a month"),
        ("$29 per user per month", "$29/seat/month"),
        ("$29 a month for each user", "$29 per user, per month"),
        ("$29 a night", "$29 per night"),
        ("$5 per kg", "$5 a kilogram"),
        ("$5 per square foot", "$5/sq ft"),
        ("$24 a month", "$24 a month, billed yearly"),
    ),
    ("The monthly fee for Pro is $29.", "Pro costs $29 a month."),
    ("Pro costs $29 on a monthly basis.", "Pro costs $29 a month."),
    ("Each user pays $29 a month for Pro.", "Pro costs $29 per user per month."),
    ("Tickets cost $20.", "The price is $20 per ticket."),
    ("Tickets cost $20 each.", "Tickets cost $20 per person."),
    ("Setup costs $99.", "Setup costs $99 and includes monthly reports."),
    ("Pro costs €29 a month.", "Il piano Pro costa 29 € al mese, con tutte le funzioni incluse."),
    *framed(
        SITE,
        ("RM 3,000 to RM 5,000", "between RM 3,000 and RM 5,000"),
        ("RM3k-5k", "from RM 3,000 up to RM 5,000"),
        ("from RM 3,000", "at least RM 3,000"),
        ("RM 3,000 or more", "RM 3,000+"),
        ("up to RM 5,000", "RM 5,000 at most"),
    ),
    ("Websites start at RM 3,000.", "The cheapest website is RM 3,000."),
    ("The plan has 10 users.", "The plan has up to 10 users."),
    *framed(
        FARE,
        ("rose 5%", "increased by 5%"),
        ("saw a 5% rise", "went up by 5%"),
        ("rose to $25", "is now $25"),
        ("rose to $25 from $20", "went from $20 to $25"),
        ("rose by 5-10%", "rose by 5% to 10%"),
        ("was cut by 20%", "is 20% lower"),
    ),
    ("The firm raised $5 million.", "The firm secured $5 million."),
    ("The firm cut 200 jobs.", "The firm shed 200 jobs."),
    ("The house sold for $500,000.", "The house sold for $500,000 a year ago."),
    ("The house sold for $500,000.", "The house sold for $500,000, per county records."),
    ("The setup fee is $99.", "Monthly plans have a setup fee of $99."),
    ("The team has 30 people.", "The team grew quickly, and is led by 30 people."),
    ("The plan has 100 GB.", "The plan has up to 100 GB."),
    ("Sales grew by 5%.", "Sales growth was 5%."),
    ("Prices rose by 5%.", "Inflation was 5%."),
    *framed(
        LINE,
        ("100 Mbps", "100 mbps"),
        ("100 Mbps", "100 Mbit/s"),
        ("100 Mbps", "12.5 MB/s"),
        ("100 MBps", "100 megabytes per second"),
        ("8 GB", "8gb"),
        ("60 mph", "60 miles per hour"),
        ("5 MW", "5,000 kW"),
        ("2.4 GHz", "2400 MHz"),
    ),
]


@pytest.mark.parametrize(("first", "second"), ALIKE)
def test_each_bears_out_the_other(first, second):
    assert judged(first, second).severity == judged(second, first).severity == "exact"


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        ("Websites start at RM 3,000.", SITE.format("RM 3,000 to RM 5,000")),
        (SITE.format("up to RM 5,000"), SITE.format("RM 3,000 to RM 5,000")),
        (SITE.format("under RM 6,000"), SITE.format("RM 3,000 to RM 5,000")),
        ("Setup costs $99.", "The monthly fee is $29 and setup costs $99."),
        ("Plans start at $29.", "The Basic plan is $29. The Pro plan is $59."),
        ("Plans cost $29 to $59.", "The Basic plan is $29. The Pro plan is $59."),
        ("The small box costs $3.", "The small and large boxes cost $3 and $5."),
        ("Setup costs $29.", "Setup is $29. The Pro plan costs $29 a month."),
        (PRO.format("$29 a month"), "# Pro\n$29\nper month"),
        (PRO.format("$29 a month"), "# Monthly plans\nPro: $29"),
        (PRO.format("$29 a month"), "The Pro plan is $29. All prices are per month."),
        (PRO.format("$29 per user"), "| Plan | Price per user |\n|-|-|\n| Pro | $29 |"),
        (FARE.format("rose by $5"), FARE.format("rose by $5 to $25")),
        (FARE.format("rose to $25"), FARE.format("rose by $5 to $25")),
        (FARE.format("is $25"), FARE.format("rose from $20 to $25")),
    ],
)
def test_a_claim_may_say_less_than_the_page_or_sum_it_up(claim, text):
    assert judged(claim, text).severity == "exact"


def test_a_figure_that_no_page_has_is_not_hidden_by_a_milder_difference():
    text = "The Ipoh shop has 12 staff. We have 20 staff."
    assert judged("The Ipoh shop has 20 staff and opened in 2015.", text).claimed == "2015"


@pytest.mark.parametrize(
    ("claim", "text", "severity", "claimed", "stated"),
    [
        (PRO.format("$29"), PRO.format("$29 a month"), "minor", "$29", "$29 a month"),
        (PRO.format("$29"), "The Pro plan costs $29\n/month", "minor", "$29", "$29 /month"),
        (
            PRO.format("$29"),
            "Pro is $29 per seat. Setup costs $29.",
            "minor",
            "$29",
            "$29 per seat",
        ),
        (
            PRO.format("$29"),
            "| Plan | Price per user |\n|-|-|\n| Pro | $29 |",
            "minor",
            "$29",
            "Price per user $29",
        ),
        (SITE.format("$5"), SITE.format("between $3 and $5"), "minor", "$5", "between $3 and $5"),
        (FARE.format("rose by $5"), FARE.format("rose to $5"), "major", "by $5", "to $5"),
        ("Pro has 9 MBps.", "| | Mbps |\n|-|-|\n| Pro | 9 |", "major", "9 MBps", "9 Mbps"),
        (LINE.format("100 MBps"), LINE.format("100 Mbps"), "major", "100 MBps", "100 Mbps"),
    ],
)
def test_the_verdict_shows_both_wordings(claim, text, severity, claimed, stated):
    found = judged(claim, text)
    assert (found.severity, found.claimed, found.stated) == (severity, claimed, stated)
    assert found.reason == f"the answer has {claimed} where the page has {stated}"
