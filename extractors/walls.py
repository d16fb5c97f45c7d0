"""Pages that stand in the way of results, known by address and structure.

Words are never used: walls are localised, and an answer can be about captchas.
"""

from extractors.addresses import split
from extractors.finding import Finding
from extractors.google import anchors
from extractors.outcomes import Outcome
from extractors.page import Page
from extractors.scope import Query, attribute

REFUSALS = (403, 429)
"""The HTTP statuses that are walls, whatever their page says."""

_CAPTCHA = "Google asked for a captcha"
_CONSENT = "Google asked for cookie consent"
_SIGN_IN = "Google asked for a sign-in"
_JAVASCRIPT = "Google asked for JavaScript to be enabled"

# Good pages carry a consent dialog and the enable-JavaScript link too.
_RESULTS = ("rso", "search", anchors.OVERVIEW_ID)
_REPLY = attribute("data-subtree") | anchors.CONVERSATION
_FORMS = {
    _CAPTCHA: Query('//form[@id="captcha-form"]'),
    _CONSENT: Query('//form[contains(@action, "//consent.google.")]'),
    _SIGN_IN: Query('//input[@id="identifierId"] | //form[@id="gaia_loginform"]'),
}
_ENABLE_JAVASCRIPT = Query('//*[contains(concat(@href, @content), "/httpservice/retry/enablejs")]')
_TEXT = Query("//body//text()[not(ancestor::script or ancestor::style)]")
_ALMOST_NO_TEXT = 600


def wall_at(url: str) -> str | None:
    """Why this address is a wall, if it is one."""
    parts = split(url)
    host = parts.hostname or ""
    if parts.path.startswith("/sorry/"):
        return _CAPTCHA
    if parts.path.startswith("/httpservice/retry/enablejs"):
        return _JAVASCRIPT
    if host.startswith("consent.google."):
        return _CONSENT
    return _SIGN_IN if host.startswith("accounts.google.") else None


def obstacle(page: Page) -> Finding | None:
    """The wall, or the browser's own error page, that this page is."""
    if reason := wall_at(page.url or ""):
        return Finding(Outcome.WALLED, reason)
    if any(page.by_id(name) is not None for name in _RESULTS) or page.scope.has(_REPLY):
        return None
    for reason, form in _FORMS.items():
        if form.any(page.root):
            return Finding(Outcome.WALLED, reason)
    if page.by_id("main-frame-error") is not None:
        return Finding(Outcome.ERROR, "the browser showed its own network error page")
    # The start of a good page looks the same.
    if page.is_cut_off() or not _ENABLE_JAVASCRIPT.any(page.root):
        return None
    return Finding(Outcome.WALLED, _JAVASCRIPT) if _text_length(page) < _ALMOST_NO_TEXT else None


def _text_length(page: Page) -> int:
    return sum(len(str(text).strip()) for text in _TEXT.all(page.root))
