"""The text of a PDF, page by page."""

import io
import logging

from pypdf import PdfReader
from pypdf.errors import FileNotDecryptedError

from citepanel.verification.judging.sources import Block, plain_blocks

MOST_PAGES = 300
_SCANNED = 0.5


def pdf_blocks(body: bytes) -> tuple[list[Block], str | None]:
    """With why some of it was not read."""
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = PdfReader(io.BytesIO(body)).pages
        count, texts = len(pages), [page.extract_text() for page in pages[:MOST_PAGES]]
    except FileNotDecryptedError:
        return [], "it is a PDF that needs a password"
    except Exception:  # A damaged file can make the library fail in any way.
        return [], "it is a PDF that cannot be read"
    blocks = [
        block for at, text in enumerate(texts, 1) for block in plain_blocks(text, f"page {at}")
    ]
    if count > MOST_PAGES:
        return blocks, f"only its first {MOST_PAGES} pages were read"
    is_scanned = sum(not text.strip() for text in texts) > _SCANNED * count
    return blocks, "it is a PDF of pictures, whose text is not read" if is_scanned else None
