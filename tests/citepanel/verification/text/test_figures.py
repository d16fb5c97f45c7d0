"""Numbers, amounts, measures and dates, however they are written."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citepanel.analysis.sentences import sentences
from citepanel.verification.text.figure_parser import figures_in
from citepanel.verification.text.words import names_in


def only_figure(text):
    (figure,) = figures_in(text)
    return figure


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("RM 3,000", "RM3k"),
        ("RM 3,000", "3,000 ringgit"),
        ("RM 3,000", "MYR 3000.00"),
        ("RM 3,000", "RM\xa03 000"),
        ("Rp 1.500.000", "Rp1,5 juta"),
        ("$1.2 million", "USD 1,200,000"),
        ("$2bn", "2 billion dollars"),
        ("1.234,50 €", "EUR 1,234.50"),
        ("₹1,50,000", "Rs 1.5 lakh"),
        ("3万元", "30,000 yuan"),
        ("25%", "25 per cent"),
        ("two weeks", "14 days"),
        ("1.5 kg", "1,500 grams"),
        ("RM 50 a month", "RM50/mo"),
        ("3 March 2026", "March 3rd, 2026"),
        ("2026-03-03", "3 Mac 2026"),
        ("2.5 hours", "2 hours 30 minutes"),
        ("90 minutes", "1 hour and 30 minutes"),
        ("50 sen", "RM0.50"),
        ("20p a minute", "£0.20/min"),
        ("3,000 baht", "๓,๐๐๐ บาท"),
        ("KRW 30,000", "3만 원"),
        ("€2m", "2 millones de euros"),
        ("€20 a month", "20 € par mois"),
        ("5 petang", "5 pm"),
        ("5 pm", "17:00"),
        ("+60 3-2141 5555", "03-2141 5555"),
    ],
)
def test_two_spellings_are_one_figure(first, second):
    assert only_figure(first).equals(only_figure(second))
    assert only_figure(first).is_borne_out_by(only_figure(second))


@pytest.mark.parametrize(
    ("claimed", "stated", "holds"),
    [
        ("RM 3,000", "RM 5,000", False),
        ("RM 3,000", "RM 3,050", False),
        ("RM 3,000", "$3,000", False),
        ("US$30", "S$30", False),
        ("RM 5,000", "5,000 clients", False),
        ("RM 50 a month", "RM 50 a year", False),
        ("RM 600 a year", "RM 50 a month", True),
        ("每年299元", "每月299元", False),
        ("RM 12 per square metre", "RM 12 per square foot", False),
        ("RM 50 per kg", "RM 0.05/g", True),
        ("99 cents", "$1", False),
        ("it was 5%", "it was \u20135%", False),
        ("500 mg", "500 g", False),
        ("5%", "5 percentage points", False),
        ("-5°C", "5°C", False),
        ("100°C", "212°F", True),
        ("10 miles", "16 km", True),
        ("about 1,000 staff", "1,040 staff", True),
        ("1,000 staff", "1,040 staff", False),
        ("1.2 million", "1,230,000", True),
        ("over 100 clients", "120 clients", True),
        ("over 100 clients", "90 clients", False),
        ("March 2026", "3 March 2026", True),
        ("3 March 2026", "March 2026", False),
        ("3 March 2026", "3 March 2025", False),
        ("4 March 2026", "03/04/2026", True),
        ("9 am", "9 pm", False),
    ],
)
def test_what_a_page_bears_out(claimed, stated, holds):
    assert only_figure(claimed).is_borne_out_by(only_figure(stated)) is holds


def test_each_end_of_a_range_has_the_unit_and_scale_of_the_whole():
    short, full = figures_in("RM 3 to 5 million a year"), "RM 3,000,000/year or RM 5m yearly"
    assert [a.equals(b) for a, b in zip(short, figures_in(full), strict=True)] == [True, True]


@given(st.integers(2100, 10**12), st.sampled_from(["", ",", ".", "'"]))
def test_the_mark_between_thousands_changes_nothing(number, mark):
    assert number in only_figure("EUR " + f"{number:,}".replace(",", mark)).values


@given(st.text("0123456789.,-/: %$kmRM年月tomay", max_size=40))
def test_figures_lie_in_their_text_in_order(text):
    spans = [(figure.start, figure.end) for figure in figures_in(text)]
    assert [start for start, _ in spans] == sorted(start for start, _ in spans)
    assert all(0 <= start < end <= len(text) for start, end in spans)


def test_names_are_known_by_their_capitals():
    text = "Founded by Siti binti Omar, the firm sells WordPress sites in Kuala Lumpur."
    assert names_in(text) == ["Siti binti Omar", "WordPress", "Kuala Lumpur"]


@pytest.mark.parametrize(
    "marked",
    [
        "Kedai Sdn. Bhd. charges Rp. 5.000 or RM 3.50.| Dr. Tan agrees.| iPhones do too.",
        "J. K. Lim left the U.S. Navy.| He lives in the U.S.| It suits him.",
        "Acme Inc. (Ohio) opens at 9 a.m. Monday.| Read a paper, e.g. The Star.",
        "It is No. 1 since Jan. 2020.| Is it cheap?| No.| Bake at 200\u00b0C.| Serve it hot.",
        "Use Node.js or ASP.NET at acme.example/a?b=1.| Pens, ink, etc. are extra.",
        'She said, "Stop. Go home."| He left (at last. Really) at noon.[2]| (It rained.)| Good.',
        'A 5" screen is small.| A 7" screen is not.',
        "A bracket ( that never closes.| It hides nothing.",
        "The page lost a space.|Nobody saw.",
        "它很便宜。|他说「好。行」就走了！|真的吗？",
        "यह सस्ता है।| वह महंगा है।",
    ],
)
def test_where_sentences_end(marked):
    assert sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@given(st.text('aAJ1 .!?"()[]\n。'))
def test_cutting_into_sentences_loses_nothing(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


def test_a_page_of_dots_is_cut_in_good_time():
    started = time.process_time()
    sentences(". " * 40_000)
    assert time.process_time() - started < 3
