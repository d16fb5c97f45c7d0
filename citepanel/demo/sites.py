"""The pages of the demo's invented sites, which the replay server stands in for."""

from dataclasses import dataclass
from html import escape

from capture.replay.scenes import Verbatim

_BODY = "This page is invented, as are its publisher and everything that it says. " * 4
SENTENCES = (
    "Small firms tend to compare three providers before they choose one.",
    "Prices depend on the scope of the work, and on who looks after it later.",
    "Ask for recent work in your own industry, and speak to a past client.",
    "A written brief makes the quotes easier to compare.",
    "Most providers give a first consultation free of charge.",
)
"""The answers' sentences. Every page has them word for word, so checking them needs no model."""
PRICE = "A five-page company website costs {}."
PRICE_PAGE = "/blog/what-a-website-costs"


@dataclass(frozen=True, slots=True)
class DemoSite:
    weight: int
    """How often the site is cited, relative to the other sites."""
    title: str
    footer: str
    pages: tuple[tuple[str, str], ...]
    """The path and title of each page that answers cite."""


SITES = {
    "agency-directory.example": DemoSite(
        9,
        "Agency Directory",
        "Agency Directory Pte Ltd",
        (
            ("/rankings/web-design", "Top web design agencies"),
            ("/profile/kopi-digital", "Kopi Digital Sdn Bhd: reviews"),
            ("/profile/rimba-studio", "Rimba Studio: reviews"),
        ),
    ),
    "lanternworks.example": DemoSite(
        6,
        "Lanternworks | A web design agency",
        "Lanternworks Sdn Bhd",
        (
            ("/", "Lanternworks | A web design agency"),
            ("/services/company-websites", "Company websites"),
            (PRICE_PAGE, "What a website costs"),
        ),
    ),
    "sme-weekly.example": DemoSite(
        5,
        "SME Weekly | The news portal for small firms",
        "1 Jalan Contoh, 50000 Kuala Lumpur",
        (
            ("/news/small-firms-go-online", "Small firms go online"),
            ("/news/what-marketing-costs", "What marketing costs"),
            ("/sponsored/a-brand-in-a-week", "A brand in a week"),
        ),
    ),
    "kopi-digital.example": DemoSite(
        4,
        "Kopi Digital | An SEO agency",
        "Kopi Digital Sdn Bhd",
        (
            ("/services/seo", "SEO"),
            ("/blog/top-10-seo-agencies", "Top 10 SEO agencies in Malaysia"),
            ("/blog/how-long-seo-takes", "How long SEO takes"),
        ),
    ),
    "founders-forum.example": DemoSite(
        3,
        "Founders' Forum",
        "",
        (
            ("/threads/101", "Who built your website?"),
            ("/threads/102", "Are these quotes fair?"),
            ("/threads/103", "Posting every day"),
        ),
    ),
    "trade-office.example": DemoSite(
        2,
        "Trade Office",
        "62000 Putrajaya",
        (
            ("/guides/going-digital", "Going digital"),
            ("/guides/grants", "Grants for small firms"),
            ("/vendors/lanternworks", "Registered vendor: Lanternworks"),
        ),
    ),
    "rimba-studio.example": DemoSite(
        2,
        "Rimba Studio | Freelance brand designer",
        "Rimba Studio",
        (
            ("/", "Rimba Studio | Freelance brand designer"),
            ("/services/logos", "Logos and brand guides"),
            ("/work", "Recent work"),
        ),
    ),
    "clip-tube.example": DemoSite(
        1,
        "ClipTube",
        "ClipTube GmbH",
        (
            ("/watch?v=1", "A website in an hour"),
            ("/watch?v=2", "SEO for beginners"),
            ("/watch?v=3", "Cost per click"),
        ),
    ),
}


def served_pages() -> dict[str, Verbatim]:
    """Returns every page of the invented sites, by host and path."""
    return {
        f"www.{name}{path}": _page(path, title, site.footer)
        for name, site in SITES.items()
        for path, title in (("/", site.title), *site.pages)
    }


def _page(path: str, title: str, footer: str) -> Verbatim:
    heading = escape(title)
    prices = f"<h2>Our prices</h2><p>{PRICE.format('RM 3,000')}</p>" if path == PRICE_PAGE else ""
    body = f"<h1>{heading}</h1><p>{_BODY}</p><p>{' '.join(SENTENCES)}</p>{prices}"
    body += f"<footer>{escape(footer)}</footer>"
    return Verbatim(f'<!doctype html><meta charset="utf-8"><title>{heading}</title>{body}'.encode())
