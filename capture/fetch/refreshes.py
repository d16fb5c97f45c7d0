"""The refreshes that a response asks for, by its `Refresh` header or a meta tag."""

import re
from typing import NamedTuple

from lxml import etree

from capture.fetch.request import Response

_CONTENT = re.compile(
    r"""\s*(\d{1,9}(?:\.\d*)?|\.\d+)(?:[\s;,]+(?:url\s*=\s*)?(?:(["'])(.*?)(?:\2.*)?|(.*)))?""",
    re.IGNORECASE | re.DOTALL,
)


class Refresh(NamedTuple):
    seconds: float
    target: str
    """As written. It is empty for the page itself."""


def refreshes_in(response: Response) -> list[Refresh]:
    root = etree.HTML(
        response.body.decode(errors="replace").encode(), etree.HTMLParser(encoding="utf-8")
    )
    tags = () if root is None else root.iter("meta")
    contents = [
        tag.get("content") for tag in tags if tag.get("http-equiv", "").lower() == "refresh"
    ]
    found = map(_CONTENT.fullmatch, filter(None, [response.refresh, *contents]))
    return [Refresh(float(one[1]), (one[3] or one[4] or "").strip()) for one in found if one]
