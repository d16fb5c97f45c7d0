"""The answer's block on a page, taken apart once for the rule and for whatever checks it."""

from itertools import takewhile

from extractors.elements import Element, is_inside, with_ancestors
from extractors.google import anchors, surfaces
from extractors.google.answer_parts import Furniture
from extractors.google.scripts import filled_block
from extractors.outcomes import Engine, Outcome
from extractors.page import Page


def chosen_parts(page: Page, root: Element) -> Furniture:
    """For a rule that reads this block. Its heading is shown to the user, but never relied on."""
    furniture = parts_of(page, root)
    block = furniture.block
    heading = block.scope.first(anchors.HEADING)
    in_text = heading is not None and is_inside(heading, {block.body})
    page.trail.choose(block.root, None if in_text else heading)
    if block.root is not root:
        page.trail.note("Filled the block's empty slots from the page's scripts")
    return furniture


def answer_parts(page: Page, engine: Engine, outcome: Outcome | None = None) -> Furniture | None:
    """Those of a block that is known, whatever the rule chose, or else of the rule's container."""
    known = surfaces.overview(page) if engine is Engine.AIO else page.scope.first(anchors.REPLY)
    root = page.trail.container if known is None else known
    if root is None and outcome is Outcome.UNRECOGNISED:
        root = _around_last_find(page)
    return None if root is None else parts_of(page, root)


def _around_last_find(page: Page) -> Element | None:
    """The best guess at an unknown block: all that stands with its sign, short of the results."""
    if (sign := page.trail.last_find) is None:
        return None
    results = surfaces.results(page)
    too_wide = with_ancestors([*page.root.iter("body"), *([] if results is None else [results])])
    around = takewhile(lambda one: one not in too_wide, [sign, *sign.iterancestors()])
    return [None, *around][-1]


def parts_of(page: Page, root: Element) -> Furniture:
    if root not in page.blocks:
        page.blocks[root] = Furniture(filled_block(page, root))
    return page.blocks[root]
