"""The text of a PDF, page by page."""

import io
import logging

from pypdf import PdfReader
from pypdf.errors import FileNotDecryptedError

from citepanel.cited_pages.text import PageText, RowText, plain_text_blocks

MOST_PAGES = 300
_SCANNED = 0.5
"""A PDF is taken for a scan if more than this share of its pages have no text."""


def pdf_text(body: bytes, row_text: RowText) -> PageText:
    """Returns the blocks of a PDF, each with its page number as its section."""
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = PdfReader(io.BytesIO(body)).pages
        count, texts = len(pages), [page.extract_text() for page in pages[:MOST_PAGES]]
    except FileNotDecryptedError:
        return PageText([], unread="it is a PDF that needs a password")
    except Exception:  # A damaged file can make the library fail in any way.
        return PageText([], unread="it is a PDF that cannot be read")
    blocks = [
        block
        for number, text in enumerate(texts, 1)
        for block in plain_text_blocks(text, row_text, f"page {number}")
    ]
    if count > MOST_PAGES:
        return PageText(blocks, unread=f"only its first {MOST_PAGES} pages were read")
    if sum(not text.strip() for text in texts) > _SCANNED * count:
        return PageText(blocks, unread="it is a PDF of pictures, whose text is not read")
    return PageText(blocks)
