"""The roles, `data-*` and `jsname` attributes that identify the parts of an answer."""

from extractors.elements import attribute, tag

OVERVIEW_ID = "eKIzJc"
OVERVIEW_PART = attribute("data-mcpr") | attribute("data-subtree", "mfc", "mul")
CONVERSATION = attribute("data-xid", "aim-mars-turn-root")
ANSWER = attribute("data-subtree", "aimc")
"""The element around the text and its sources, in overviews from mid-2025 and in all of AI Mode."""
TURN = attribute("data-scope-id", "turn")
REPLY = TURN | ANSWER
TEXT_COLUMN = attribute("data-container-id", "main-col")
SOURCE_COLUMN = attribute("data-container-id", "rhs-col")
CLASSIC_TEXT = attribute("data-rl")
PLACEHOLDER = attribute("data-async-type", "folsrch") | TEXT_COLUMN
LOADING_STATE = attribute("data-subtree", "mul")
NO_OVERVIEW = attribute("jsname", "lGsj1")
"""The element that says "An AI Overview is not available for this search"."""
OVERVIEW_FAILED = attribute("jsname", "L1sC6e")
"""The element that says "Can't generate an AI overview right now"."""
OVERVIEW_NOTICE = NO_OVERVIEW | OVERVIEW_FAILED
STREAM_FAILED = attribute("data-aeie")
"""The element that follows a reply whose stream broke, with the HTTP status in `data-ec`."""
FOOTER = attribute("data-xid", "Gd7Hsc") | attribute("data-subtree", "dfa")
FEEDBACK = attribute("data-snt")
"""The thumbs in the footer, which identify a footer that has lost its own attribute."""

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
"""Any element with an id. An empty one may be waiting for markup that a script brings."""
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
"""The anchors that a reading records. Studies store these names, so never reuse one."""
