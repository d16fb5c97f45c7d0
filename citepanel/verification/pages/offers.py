"""The prices that a page gives search engines in JSON-LD, and may show only by a script."""

from collections.abc import Iterator

from lxml import html

from citepanel.coding.drafting.pages import objects, structured
from citepanel.verification.judging.sources import Block

SECTION = "the structured data"


def offers_in(root: html.HtmlElement) -> Iterator[Block]:
    for thing in structured(root):
        for offer in objects(thing.get("offers")):
            name, price = offer.get("name") or thing.get("name"), offer.get("price")
            currency = offer.get("priceCurrency")
            if all(isinstance(one, str | int | float) for one in (name, price, currency)):
                text = " ".join(f"{name}: price {currency} {price}".split())
                yield Block(text.encode(errors="replace").decode(), SECTION)
