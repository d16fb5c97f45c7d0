"""Signs that an answer is not all there, or has sources that were not read.

Either would give too low a count that looks like any other.
"""

import re

from extractors.addresses import is_source, link_key
from extractors.elements import Element, Query, attribute, is_inside, nearest, value_of, words_of
from extractors.finding import Finding
from extractors.google import anchors
from extractors.google.answer_block import AnswerBlock
from extractors.google.answer_parts import AnswerParts
from extractors.google.scripts import empty_slots
from extractors.google.sources import Sources
from extractors.google.surfaces import is_copied_reply
from extractors.page import Page
from extractors.visibility import is_marked, is_shown

_SAVE_AGAIN = 'save the page again as "Webpage, Complete" or MHTML'
_LOADER = anchors.LOADING_STATE | attribute("role", "progressbar") | attribute("aria-busy", "true")
_HAS_ITS_OWN_PROGRESS = anchors.BUTTON | anchors.DIALOG | anchors.FOOTER
_FURTHER_SOURCES = re.compile(r"\+\s*([0-9]{1,3})$")
# Each of these holds the comment of one source: one that has a card, or one that has none.
_LISTED_SOURCE = attribute("data-crb-el", "Hrp5ac")
_UNLISTED_SOURCE = attribute("data-crb-el", "IKOKE")
_REPEATED_SOURCE = attribute("data-crb-el", "sfX1rc")
_SHOW_ALL = Query('ancestor::ul[1]//li[not(.//a)]//*[@role="button"][normalize-space()]')


def why_unfinished(page: Page, block: AnswerBlock) -> str | None:
    """Return the reason if the answer is cut off, is still loading or has parts yet to arrive."""
    # An overview can keep sources after its answer. A copied reply may lack its last end tags.
    whole = block.answer if anchors.REPLY.matches(block.root) else block.root
    if page.is_cut_inside(whole):
        return "the file is cut off inside the answer"
    footers = block.scope.all(anchors.FOOTER)
    # Without the browser's marks, a loader that only a stylesheet hides would look visible.
    if (is_marked(page) or not any(map(is_shown, footers))) and _shows_a_loader(block):
        return "the answer was still loading"
    if _has_empty_slots(page, block, bool(footers)):
        return "the rest of the answer had not arrived when the page was saved"
    return None


def why_stripped(page: Page, block: AnswerBlock, sources: Sources) -> str | None:
    """Return the reason if saving lost sources. SingleFile drops comments and hidden content."""
    if block.is_classic:
        cards = sources.lists[0] if len(sources.lists) == 1 else []
        if cards and any(map(is_shown, _SHOW_ALL.all(cards[0].link))):
            return f'the file lacks the sources behind "Show all"; {_SAVE_AGAIN}'
    elif not sources.data.links_of_chip or (sources.data.in_scripts and page.is_cut_off()):
        scope = block.scope
        with_cards = len({card.get("data-src-id") for card in scope.all(anchors.CARD)})
        listed = len(scope.all(_LISTED_SOURCE))
        unaccounted = listed > with_cards if listed else scope.has(_REPEATED_SOURCE)
        if unaccounted or scope.has(_UNLISTED_SOURCE):
            return f"the file lacks the data behind the answer's chips; {_SAVE_AGAIN}"
    return None


def why_unended(page: Page, block: AnswerBlock, finding: Finding) -> str | None:
    """Return the reason if the answer lacks its closing parts.

    A stream can end normally part-way.
    """
    scope = block.scope
    has_footer = scope.has(anchors.FEEDBACK) or any(
        len(footer) or words_of(footer) for footer in scope.all(anchors.FOOTER)
    )
    has_cards = any(link.position for link in finding.links)
    # The classic layout had no footer at first, and a copied reply leaves its own behind.
    if has_footer or has_cards or (block.is_classic and finding.links) or is_copied_reply(page):
        return None
    return "the answer stops with neither its footer nor its source cards"


def why_unread(parts: AnswerParts, sources: Sources) -> str | None:
    """Return the reason if the answer has sources or text that could not be read."""
    block = parts.block
    found = len({link_key(link.raw_url) for link in sources.all_links})
    counted = max((_count(chip, sources) for chip in sources.inline.chips), default=0)
    if counted > found and not sources.data.links_of_chip:
        return f"a chip counts {counted} sources, but {found} could be read"
    if not all(sources.unlinked_cards.values()):
        return "the answer has source cards whose links could not be read"
    if _has_a_second_text(block):
        return "the answer goes on in a second part, which could not be read"
    if any(is_source(link.raw_url) for link in sources.all_links):
        return None
    for link, href in block.hrefs.items():
        if is_source(href) and not is_inside(link, parts.never_cited):
            return "the answer has links to other sites, but no source could be read"
    if not found and not all(map(_is_on_a_picture, block.scope.all(anchors.MARKER))):
        return "the answer has citation markers, but no source could be read"
    return None


def _shows_a_loader(block: AnswerBlock) -> bool:
    ghosts = [
        element
        for element in block.scope.having("id")
        if "folsrch-ghost" in value_of(element, "id")
    ]
    controls = set(block.scope.all(_HAS_ITS_OWN_PROGRESS))
    return any(
        not is_inside(loader, controls) and is_shown(loader)
        for loader in block.scope.all(_LOADER) + ghosts
    )


def _has_empty_slots(page: Page, block: AnswerBlock, has_footer: bool) -> bool:
    """Whether parts are yet to arrive.

    Finished pages have empty slots too, so more must show it.
    """
    if block.body is None:
        return False
    holder = block.body if block.is_classic else block.answer
    slots = empty_slots(block.scope.all(anchors.SLOT, holder))
    if block.is_classic:
        bare = any(slot.tag == "div" and set(slot.keys()) <= {"id", "class"} for slot in slots)
        return bare and (page.is_cut_off() or b"jsl.dh(" not in page.source)
    waiting = any("contents" in value_of(slot, "style") for slot in slots)
    return waiting and (page.is_cut_off() or not has_footer)


def _has_a_second_text(block: AnswerBlock) -> bool:
    turns = set(block.scope.all(anchors.TURN))
    return any(
        nearest(column, turns) is nearest(block.answer, turns)
        and is_shown(column)
        and block.scope.has(anchors.CHIP | anchors.LINK, column)
        for column in block.scope.all(anchors.TEXT_COLUMN)
        if column is not block.body
    )


def _count(chip: Element, sources: Sources) -> int:
    further = _FURTHER_SOURCES.search(words_of(chip))
    stated = sources.data.count_of_chip.get(sources.inline.chips[chip], 0)
    return max(stated, int(further[1]) + 1 if further else 0)


def _is_on_a_picture(marker: Element) -> bool:
    return any(ancestor.get("data-ih") is not None for ancestor in marker.iterancestors())
