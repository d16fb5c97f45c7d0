"""Changes of the kind that Google makes, applied to a page's bytes."""

import re


def renamed(*names):
    return lambda page: re.sub(rb"\b(%b)\b" % b"|".join(names), rb"\1-next", page)


def every_other(pattern, replacement):
    def change(page):
        count = iter(range(len(page)))
        return re.sub(pattern, lambda m: m.expand(replacement) if next(count) % 2 else m[0], page)

    return change


def new_comments(page):
    """The same data in another shape."""
    return re.sub(rb"(<!--(?:Sv6Kpe|TgQPHd)[^\[>]*)\[", rb"\1{&quot;v&quot;:[", page)


def new_cards(page):
    page = renamed(b"data-src-id")(page)
    return re.sub(rb"<(/?)li\b", rb"<\1article", page).replace(b'"listitem"', b'"group"')


CHANGES = {
    "cards renamed": renamed(b"data-src-id"),
    "cards rebuilt": new_cards,
    "chips renamed": renamed(b"data-icl-uuid"),
    "comments reshaped": new_comments,
    "columns renamed": renamed(b"data-container-id"),
    "subtrees renamed": renamed(b"data-subtree"),
    "cards and chips": lambda page: renamed(b"data-icl-uuid")(new_cards(page)),
    "cards and comments": lambda page: new_comments(new_cards(page)),
    "half of the links in an attribute": every_other(rb"(<a [^>]*?)\bhref=", rb"\1data-to="),
    "half of the links, and comments": lambda page: new_comments(
        every_other(rb"(<a [^>]*?)\bhref=", rb"\1data-to=")(page)
    ),
    "half of the cards with words in their link": lambda page: every_other(
        rb"(<a [^>]*aria-label[^>]*>)</a>", rb"\1Open</a>"
    )(renamed(b"data-src-id")(page)),
}
