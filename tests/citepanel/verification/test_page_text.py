"""The text that is read from web pages and PDFs, and when it is in doubt."""

import pytest

from citepanel.cited_pages.page import FetchedPage
from citepanel.verification.page_text import document_blocks
from tests.citepanel.verification.commands import RIGHT, SHOP, page, pdf

ARTICLE = "<article><h1>Guide</h1>" + "<p>A site needs words, pictures and some care.</p>" * 12


def read(body, title="Kedai"):
    blocks, doubt = document_blocks(FetchedPage(page(body, title).body))
    return {block.text: block.section for block in blocks}, doubt


def test_prices_outside_the_article_are_read_and_menus_are_not():
    texts, doubt = read(
        "<nav><a href=/a>Home</a> <a href=/b>Blog</a></nav><script>var price = 1</script>"
        f"{ARTICLE}</article><aside><h2>Basic</h2><div><span>From</span><span>RM 900</span></div>"
        "</aside><footer>Open since 2019.</footer>"
    )
    assert (texts["From RM 900"], texts["Open since 2019."], doubt) == ("Basic", "the footer", None)
    assert [text for text in texts if "Blog" in text or "price" in text] == []


@pytest.mark.parametrize("old", ["<del>{}</del>", "<b style='text-decoration:line-through'>{}</b>"])
def test_a_price_that_is_struck_out_is_not_read(old):
    assert "Now RM 3,000" in read(f"<p>Now {old.format('RM 5,000')} RM 3,000</p>")[0]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<li><a href=/a><h2>Lamp</h2><span>RM249.00</span></a>", "RM249.00"),
        (
            "<footer><a href='mailto:a@kedai.example'>a@kedai.example</a></footer>",
            "a@kedai.example",
        ),
        ("<p>It costs $19<sup>99</sup>.", "It costs $19.99."),
        ("<p><span>$</span><span>19</span><sup>99</sup>", "$19.99"),
        ("<div>$29</div><div>per month</div>", "$29 per month"),
        ("<table><tr><td><td>2023<td>2024<tr><td>Sales<td>5<td>7</table>", "Sales: 2023 5; 2024 7"),
        ("<table><tr><th><th>Pro<tr><td>Help<td><svg aria-label=No></svg></table>", "Help: Pro No"),
        (
            '<script type="application/ld+json">'
            '{"name": "Lamp", "offers": [{"price": 89, "priceCurrency": "MYR"}]}</script>',
            "Lamp: price MYR 89",
        ),
    ],
    ids=["grid", "address", "cents", "spans", "period", "years", "icon", "JSON-LD"],
)
def test_a_fact_is_read_however_it_is_laid_out(body, text):
    assert text in read(f"{ARTICLE}</article>{body}")[0]


def test_markdown_is_read_as_it_would_be_shown():
    text = "---\nweight: 3\n---\n# Hosting\nIt is ~~RM 600~~ **RM 450**, [here](/9).\n<!-- RM 8 -->"
    blocks, _ = document_blocks(FetchedPage(text.replace("\n", "\r\n").encode("utf-8-sig"), "md"))
    assert [block.text for block in blocks] == ["Hosting", "It is RM 450, here."]


def test_a_footnotes_number_does_not_join_a_price():
    assert "It costs RM 300 1" in read("<p>It costs RM 300<sup>1</sup></p>")[0]


def test_a_row_is_read_with_its_headings():
    rows = "<tr><th>Plan<th>Price<th>Pages<tr><td>Basic<td>RM 900<td>5"
    assert "Basic: Price RM 900; Pages 5" in read(f"<table>{rows}</table>")[0]


def test_a_page_is_read_in_the_encoding_that_its_server_names():
    blocks, _ = document_blocks(FetchedPage("<p>网站的价格是三千元。".encode("gbk"), "html", "gbk"))
    assert [block.text for block in blocks] == ["网站的价格是三千元。"]


@pytest.mark.parametrize(
    ("title", "body", "doubt"),
    [
        ("Page not found | Kedai", "<p>Try the search.", "not found"),
        ("Kedai", f"<h1>We couldn't find that page</h1>{ARTICLE * 5}", "not found"),
        ("Kedai", f"<script></script><p>We use cookies{' for ads' * 40}.", "without its scripts"),
        ("Just a moment...", "<p>Checking your browser.", "a wall"),
        ("Kedai", "<div id=root>Loading</div><script src=app.js></script>", "without its scripts"),
        ("Kedai", f"<meta property=og:type content=video.other>{ARTICLE}", "a video"),
        ("Kedai", f'<script>{{"isAccessibleForFree": false}}</script>{ARTICLE}', "paywall"),
    ],
    ids=["soft 404", "long soft 404", "cookies", "wall", "shell", "video", "paywall"],
)
def test_a_page_that_is_not_all_there_is_in_doubt(title, body, doubt):
    assert doubt in read(body, title)[1]


def test_an_article_about_missing_pages_is_not_missing():
    assert read(ARTICLE, "How to mend a 404 Not Found error")[1] is None
    body = page(ARTICLE, "Error 404 | Help").body
    assert document_blocks(FetchedPage(body), "https://kedai.example/help/404")[1] is None


@pytest.mark.parametrize("password", [None, ""])
def test_a_pdf_is_read_page_by_page_with_wrapped_lines_joined(password):
    body = pdf(SHOP, RIGHT.replace(" website", " web-\nsite"), password=password)
    blocks, doubt = document_blocks(FetchedPage(body, "pdf"))
    assert [(block.section, block.text) for block in blocks] == [
        ("page 1", SHOP),
        ("page 2", RIGHT),
    ]
    assert doubt is None


@pytest.mark.parametrize(
    ("body", "doubt"),
    [
        (pdf(RIGHT, password="secret"), "password"),
        (pdf("", "", RIGHT), "pictures"),
        (pdf(RIGHT)[:200], "cannot be read"),
        (pdf(*[RIGHT] * 301), "first 300 pages"),
    ],
    ids=["locked", "scanned", "cut", "long"],
)
def test_a_pdf_that_is_not_read_whole_says_why(body, doubt):
    assert doubt in document_blocks(FetchedPage(body, "pdf"))[1]
