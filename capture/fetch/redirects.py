"""Following one of Google's opaque links to the page behind it.

The redirector is the server that answers such a link. It may send a visitor on by a `Location`
header, a refresh or a script.
"""

import asyncio
import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urljoin

from lxml import etree

from capture.fetch.request import FetchError, HttpResponse, get
from capture.study.records import LinkEnding, Resolution, now
from extractors.addresses import (
    CAPTCHA_PATH,
    REDIRECTS,
    is_grounding_redirect,
    is_on_google,
    is_web,
    on_search_host,
    split,
    unwrap,
)
from extractors.extraction import extract_or_explain
from extractors.google.scripts import STRING, string_value
from extractors.google.walls import REFUSALS, wall_at
from extractors.normaliser import clean_url, site_of
from extractors.outcomes import Outcome

MAX_HOPS = 5
LIMIT_SECONDS = 10

_REFRESH_CONTENT = re.compile(
    r"""\s*(\d{1,9}(?:\.\d*)?|\.\d+)(?:[\s;,]+(?:url\s*=\s*)?(?:(["'])(.*?)(?:\2.*)?|(.*)))?""",
    re.IGNORECASE | re.DOTALL,
)
_BODY_LIMIT = 200_000
_SHORT_PAGE_BYTES = 20_000
"""The size above which a page's scripts are taken to do other things than redirect."""
_SCRIPT_REDIRECT = re.compile(
    rb"location(?:(?:\.href)?\s*=|\.(?:replace|assign)\()\s*(%b)" % STRING
)


class _Refresh(NamedTuple):
    """A page's request that the browser load the address `target` after some seconds."""

    seconds: float
    target: str


async def follow_link(
    raw_url: str, site: str | None, base_url: str, start: str | None = None
) -> Resolution:
    """Follow a link, and return the record of where it led.

    `site` is the site that the page shows for the link, if it shows any. `start` is requested in
    place of the link, if a timed refresh has named it.
    """
    chain = _RedirectChain(base_url)
    link = split(unwrap(start or raw_url))
    try:
        async with asyncio.timeout(LIMIT_SECONDS):
            ending, reason = await chain.walk(f"{base_url}{link.path}?{link.query}".rstrip("?"))
    except TimeoutError:
        ending, reason = LinkEnding.FAILED, f"no answer in {LIMIT_SECONDS} s"
    except FetchError as error:
        ending, reason = LinkEnding.FAILED, str(error)
    url = chain.destination(site)
    return Resolution(
        raw_url=raw_url,
        url=url,
        ending=LinkEnding.RESOLVED if url else ending,
        reason=reason,
        http_status=chain.status,
        hops=chain.hops,
        resolved_at=now(),
        refresh_seconds=None if url else chain.refresh_seconds,
    )


@dataclass(slots=True)
class _RedirectChain:
    base_url: str
    hops: list[str] = field(default_factory=list)
    status: int | None = None
    """The HTTP status of the last response."""
    refresh_seconds: float | None = None

    async def walk(self, url: str) -> tuple[LinkEnding, str | None]:
        """Follow the redirects from `url`, and add each address to `hops`.

        Returns how the chain ended and why. That ending counts only if the chain has no
        destination.
        """
        for _ in range(MAX_HOPS):
            at_redirector = self._is_redirector(url)
            response = await get(url, self.base_url, _BODY_LIMIT if at_redirector else 0)
            self.status = response.status
            next_url = response.location
            if at_redirector and not next_url:
                refreshes = _refreshes(url, response)
                if not (next_url := self._target_in_page(response, refreshes)):
                    return self._ending_at_redirector(url, response, refreshes)
            if not next_url:
                return LinkEnding.STAYED, None
            self.hops.append(url := _absolute(url, next_url))
            if not is_web(url):
                return LinkEnding.STAYED, "it led to no http or https address"
            if wall := self._wall_at(url):
                return LinkEnding.WALLED, wall
        return LinkEnding.STAYED, f"it was still redirecting after {MAX_HOPS} hops"

    def destination(self, site: str | None) -> str | None:
        """Return the first hop on the site that Google shows, or else the first beyond Google.

        Where a site then sends a visitor with no cookies is not what Google cited.
        """
        outside = [
            hop
            for hop in self.hops
            if is_web(hop)
            and clean_url(hop)
            and not (self._is_redirector(hop) or self._wall_at(hop))
        ]
        on_shown_site = [hop for hop in outside if site and site_of(hop) == site]
        return next(iter(on_shown_site or outside), None)

    def _is_redirector(self, url: str) -> bool:
        parts, base = split(url), split(self.base_url)
        if is_grounding_redirect(url) or (is_on_google(url) and parts.path in REDIRECTS):
            return True
        return on_search_host(parts) or (parts.hostname, parts.port) == (base.hostname, base.port)

    def _wall_at(self, url: str) -> str | None:
        return wall_at(url) if self._is_redirector(url) or is_on_google(url) else None

    def _target_in_page(self, response: HttpResponse, refreshes: list[_Refresh]) -> str | None:
        """Return the address to which the page's scripts and refreshes lead, if there is only one.

        An address on the redirector counts only if it is a captcha.
        """
        targets = [refresh.target for refresh in refreshes]
        captchas = [target for target in targets if split(target).path.startswith(CAPTCHA_PATH)]
        if response.status == 200 and len(response.body) <= _SHORT_PAGE_BYTES:
            scripts = _SCRIPT_REDIRECT.findall(response.body.decode(errors="replace").encode())
            targets += (unwrap(string_value(script)) for script in scripts)
        outside = {
            target for target in targets if is_web(target) and not self._is_redirector(target)
        }
        candidates = outside or set(captchas)
        return candidates.pop() if len(candidates) == 1 else None

    def _ending_at_redirector(
        self, url: str, response: HttpResponse, refreshes: list[_Refresh]
    ) -> tuple[LinkEnding, str]:
        """Return the ending and the reason for a response of the redirector that leads nowhere.

        A refresh that leads to the redirector again is how it says that the link is too new.
        """
        answered = f"the redirector answered HTTP {response.status}"
        _, page = extract_or_explain(response.body)
        if page.outcome is Outcome.WALLED:
            return LinkEnding.WALLED, str(page.reason)
        if response.status in REFUSALS:
            return LinkEnding.WALLED, answered
        if response.status >= 500:
            return LinkEnding.FAILED, answered
        for seconds, target in refreshes:
            is_link = split(target).path in REDIRECTS or is_grounding_redirect(target)
            if target == url or (is_link and self._is_redirector(target)):
                self.hops.append(target)
                self.refresh_seconds = seconds
                return LinkEnding.STAYED, f"the redirector said to ask again in {seconds:g} s"
        return LinkEnding.STAYED, f"{answered} and led nowhere"


def _refreshes(url: str, response: HttpResponse) -> list[_Refresh]:
    """Return the refreshes that a response asks for, in its `Refresh` header or a meta tag."""
    if response.status != 200:
        return []
    root = etree.HTML(
        response.body.decode(errors="replace").encode(), etree.HTMLParser(encoding="utf-8")
    )
    tags = () if root is None else root.iter("meta")
    contents = [
        tag.get("content") for tag in tags if tag.get("http-equiv", "").lower() == "refresh"
    ]
    matches = map(_REFRESH_CONTENT.fullmatch, filter(None, [response.refresh, *contents]))
    return [
        _Refresh(float(match[1]), _absolute(url, match[3] or match[4] or ""))
        for match in matches
        if match
    ]


def _absolute(url: str, next_url: str) -> str:
    """Return `next_url` as a whole address, without any wrapper that Google put around it."""
    try:
        return urljoin(url, unwrap(urljoin(url, unwrap(next_url.strip()))))
    except ValueError:
        return next_url
