"""Pages and dialogs that stand in the way of results, known by address and structure.

Words are never used: walls are localised, and an answer can be about captchas.
"""

from extractors.addresses import CAPTCHA_PATH, split
from extractors.elements import Query, value_of
from extractors.google import surfaces
from extractors.page import Page
from extractors.visibility import is_shown

REFUSALS = (403, 429)
"""The HTTP statuses that are walls, whatever their page says."""

_CAPTCHA = "Google asked for a captcha"
_CONSENT = "Google asked for cookie consent"
_SIGN_IN = "Google asked for a sign-in"
_JAVASCRIPT = "Google asked for JavaScript to be enabled"
_VERIFICATION = "Google asked to verify the request"

_FORMS = {
    _CAPTCHA: Query('//form[@id="captcha-form"]'),
    _CONSENT: Query('//form[contains(@action, "//consent.google.")]'),
    _SIGN_IN: Query('//input[@id="identifierId"] | //form[@id="gaia_loginform"]'),
    _VERIFICATION: Query('//g-loading-icon[@id="RXmIJc"] | //*[@id="GfYR0"]'),
}
# These are walls only on a page that has almost nothing else.
_BARE_SIGNS = {
    _VERIFICATION: Query('//g-loading-icon[following::*[@role="button"]]'),
    _JAVASCRIPT: Query('//*[contains(concat(@href, @content), "/httpservice/retry/enablejs")]'),
}
_TEXT = Query("//body//text()[not(ancestor::script or ancestor::style)]")
_ALMOST_NO_TEXT = 600


def wall_at(url: str) -> str | None:
    """Return the reason why this address is a wall, or None if it is not one."""
    parts = split(url)
    host = parts.hostname or ""
    if parts.path.startswith(CAPTCHA_PATH):
        return _CAPTCHA
    if parts.path.startswith("/httpservice/retry/enablejs"):
        return _JAVASCRIPT
    if host.startswith("consent.google."):
        return _CONSENT
    return _SIGN_IN if host.startswith("accounts.google.") else None


def wall_on(page: Page) -> str | None:
    """Return the reason why this page is a wall or is covered by one, or else None."""
    if reason := wall_at(page.url or ""):
        return reason
    for frame in page.root.iter("iframe"):
        if wall_at(value_of(frame, "src")) == _CAPTCHA and is_shown(frame):
            return _CAPTCHA
    # Good pages carry a consent dialog, a spinner and the enable-JavaScript link too.
    if surfaces.has_known_part(page):
        return None
    # The start of a good page has almost no text either.
    is_bare = not page.is_cut_off() and _text_length(page) < _ALMOST_NO_TEXT
    signs = [*_FORMS.items(), *(_BARE_SIGNS.items() if is_bare else ())]
    return next((reason for reason, sign in signs if sign.any(page.root)), None)


def _text_length(page: Page) -> int:
    return sum(len(str(text).strip()) for text in _TEXT.all(page.root))
