"""The marks by which the parts of an answer are known: roles, `data-*` and `jsname`."""

from extractors.elements import attribute, tag

OVERVIEW_ID = "eKIzJc"
OVERVIEW_PART = attribute("data-mcpr") | attribute("data-subtree", "mfc", "mul")
CONVERSATION = attribute("data-xid", "aim-mars-turn-root")
ANSWER = attribute("data-subtree", "aimc")
"""Holds the text and its sources, in overviews from mid-2025 and in all of AI Mode."""
TURN = attribute("data-scope-id", "turn")
REPLY = TURN | ANSWER
TEXT_COLUMN = attribute("data-container-id", "main-col")
SOURCE_COLUMN = attribute("data-container-id", "rhs-col")
CLASSIC_TEXT = attribute("data-rl")
PLACEHOLDER = attribute("data-async-type", "folsrch") | TEXT_COLUMN
LOADING_STATE = attribute("data-subtree", "mul")
NO_OVERVIEW = attribute("jsname", "lGsj1")
"""Holds "An AI Overview is not available for this search"."""
OVERVIEW_FAILED = attribute("jsname", "L1sC6e")
"""Holds "Can't generate an AI overview right now"."""
OVERVIEW_NOTICE = NO_OVERVIEW | OVERVIEW_FAILED
STREAM_FAILED = attribute("data-aeie")
"""The page's script adds it after a reply whose stream broke, with the HTTP status in `data-ec`."""
FOOTER = attribute("data-xid", "Gd7Hsc") | attribute("data-subtree", "dfa")
FEEDBACK = attribute("data-snt")
"""The footer's thumbs, by which it is known where it has lost its own mark."""

OPENING = attribute("data-subtree", "aimfl")
SENTENCE = attribute("data-huuid")
CHIP = attribute("data-icl-uuid")
MARKER = attribute("data-uuids")
"""The classic layout's chip. It names the sentences that it stands for."""
CARD = attribute("data-src-id")
CARD_LIST = (
    attribute("data-subtree", "msc")
    | attribute("jsname", "v1Xhtd")
    | attribute("data-xid", "aim-aside-initial-corroboration-container")
)
AD = attribute("data-text-ad") | attribute("data-ta-slot") | attribute("data-pcu")

SLOT = attribute("id")
"""An empty one may wait for markup that a script brings."""
LINK = tag("a")
ITEM = tag("li") | attribute("role", "listitem")
BUTTON = tag("button") | attribute("role", "button")
DIALOG = attribute("role", "dialog")
HEADING = tag("h1", "h2", "h3") | attribute("role", "heading")

NAMED = {
    "overview": attribute("id", OVERVIEW_ID),
    "overview-part": OVERVIEW_PART,
    "turn": TURN,
    "answer": ANSWER,
    "text-column": TEXT_COLUMN,
    "source-column": SOURCE_COLUMN,
    "classic-text": CLASSIC_TEXT,
    "opening": OPENING,
    "sentence": SENTENCE,
    "chip": CHIP,
    "marker": MARKER,
    "card": CARD,
    "card-list": CARD_LIST,
    "footer": FOOTER,
}
"""A reading records which of these its block has. Studies keep the names: never reuse one."""
