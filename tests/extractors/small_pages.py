"""Pieces of markup, for tests that vary one thing at a time."""

from citepanel import extract_page
from tests.samples import comment, overview_page, results_page

A, B, C = (f"https://{name}.example/page" for name in "abc")
OPENING = '<div><span data-subtree="aimfl">Eggs take ten minutes.</span></div>'
SENTENCE = '<span data-huuid="1">Eggs take ten minutes.</span>'
PLACE = "https://www.google.com/viewer/place?mid=/g/"


def read(page, engine=None):
    return extract_page(page.encode(), engine=engine)


def answer(body, sources=""):
    """The reading of an overview with this after its opening words."""
    return read(overview_page(OPENING + body, sources))


def text_after_opening(body):
    return answer(body).text.removeprefix("Eggs take ten minutes.").strip("\n")


def keys(reading):
    return [citation.key for citation in reading.citations]


def block(inside, attributes=""):
    return results_page(f'<div id="eKIzJc"{attributes}>{inside}</div>')


def bare_reply(body, after=""):
    """A reply with no footer."""
    column = f'<div data-container-id="main-col">{body}</div>'
    return f'<div data-scope-id="turn"><div data-subtree="aimc">{column}{after}</div></div>'


def marked(page):
    return page.replace("<html", '<html data-citepanel-marked="1"')


def link(href, words="a link"):
    return f'<a href="{href}">{words}</a>'


def chip(name="c", label=""):
    return f'<button data-icl-uuid="{name}">{label}</button>'


def record(href, title="A record", origin=None, icon=None):
    return [title, "A snippet.", icon, origin, ["Site"], href]


def cited(name, *hrefs):
    """A chip, and the comments that give its sources."""
    return chip(name) + "".join(comment(name, record(href)) for href in hrefs)


def old_card(href, label="A title", inside=""):
    return f'<li><a href="{href}" aria-label="{label}"></a>{inside}</li>'


def result(href, title="A result", address="An address", name="A name"):
    line = f"<span>{name}</span><cite>{address}</cite>"
    return f'<div data-snc="r"><a href="{href}"><h3>{title}</h3>{line}</a></div>'


def framed(results, above="", after=""):
    """A results page with all the boxes that a real one has around its list."""
    column = f'<div id="search"><div id="rso">{results}</div></div><div id="botstuff"></div>'
    body = f'<div id="rcnt">{above}<div id="center_col">{column}</div></div>{after}'
    return f'<html lang="en"><body>{body}</body></html>'
