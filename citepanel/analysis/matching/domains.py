"""Whether a link leads to one of a brand's domains. Domains are as `plain_domain` gives them."""

from collections.abc import Sequence

from capture.study.brands import ascii_host
from extractors.addresses import split
from extractors.normaliser import site_of

_PLATFORMS = frozenset(
    """
    amazon.com apps.apple.com behance.net bsky.app clutch.co docs.google.com ebay.com etsy.com
    facebook.com fiverr.com g2.com github.com gitlab.com google.com gumroad.com instagram.com
    lazada.com.my linkedin.com linktr.ee medium.com pinterest.com play.google.com quora.com
    reddit.com shopee.com.my sites.google.com squarespace.com substack.com t.me threads.net
    tiktok.com tripadvisor.com trustpilot.com tumblr.com twitter.com upwork.com vimeo.com wa.me
    weebly.com wikipedia.org wordpress.com x.com yelp.com youtu.be youtube.com
    """.split()  # noqa: SIM905
)


def link_match(url: str | None, site: str | None, domains: Sequence[str]) -> bool | None:
    """Return whether a link leads to one of the domains, or None if it hides too much to tell."""
    if url:
        host = web_host(url)
        return host is not None and any(_is_within(host, domain) for domain in domains)
    if not domains:
        return False
    host = ascii_host(site) if site else None
    if host is None:
        return None
    if any(_is_within(host, domain) for domain in domains):
        return True
    return None if any(_is_within(domain, host) for domain in domains) else False


def could_match(site: str, domains: Sequence[str]) -> bool:
    """Return whether any link on this site could lead to one of the domains."""
    return link_match(None, site, domains) is not False


def web_host(url: str) -> str | None:
    """Return the host of an http(s) address, if every program would read the same host from it."""
    parts = split(url)
    # A browser ends the host at a backslash, and Python does not.
    if parts.scheme not in ("http", "https") or "\\" in parts.netloc or " " in parts.netloc:
        return None
    return ascii_host(parts.hostname or "") or None


def is_shared(domain: str) -> bool:
    """Return whether the domain holds many people's pages."""
    return bool(shared_domain_warnings([domain]))


def shared_domain_warnings(domains: Sequence[str]) -> list[str]:
    """Return a warning for each domain that would count other people's pages as the brand's."""
    warnings = []
    for domain in domains:
        if site_of(f"https://a.b.{domain}") == f"b.{domain}" and "." in domain:
            warnings.append(
                f"{domain} is an ending shared by many sites, and a link to any of them will "
                f"count as a citation. Give the whole domain, such as example.{domain}."
            )
        elif domain in _PLATFORMS:
            warnings.append(
                f"{domain} holds many people's pages, and a link to any of them will count as "
                "a citation. Leave it out, unless the brand is the platform itself."
            )
    return warnings


def _is_within(host: str, domain: str) -> bool:
    return host == domain or host.endswith(f".{domain}")
