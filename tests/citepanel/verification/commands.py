"""The commands of `citepanel verify`, run in this process, with a site to fetch from."""

import io
import json

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from capture.replay.scenes import Verbatim
from citepanel.verification.judging.cascade import examine
from citepanel.verification.judging.sources import plain_blocks, source_from_blocks
from citepanel.verification.judging.statements import Statement
from tests.in_process import invoked
from tests.written_studies import WrittenTrial

BRAND = '[brand]\nname = "Kedai"\ndomains = ["kedai.example"]\n'
PRICES = "kedai.example/prices"
RIGHT = "A five-page company website costs RM 3,000."
WRONG = "A five-page company website costs RM 5,000."
SHOP = "An online shop costs RM 8,500."


def verify(*words):
    return invoked("verify", *words)


def found(*words):
    return json.loads(verify(*words, "--json").stdout)


def checked(study, server, *words):
    return found("claims", "--study", study, "--base-url", server.url, "--pause", 0, *words)


def trial_saying(text, cites=PRICES, window="W1", **more):
    return WrittenTrial("p1", cites, text, window, **more)


def page(body, title="Kedai", status=200):
    return Verbatim(
        f"<!doctype html><meta charset=utf-8><title>{title}</title>{body}".encode(), status
    )


def price_list(*sentences):
    return page(f"<h1>Kedai</h1><h2>Prices</h2><p>{' '.join(sentences or (RIGHT, SHOP))}</p>")


def examined(claim, *texts):
    sources = [source_from_blocks(f"s{at}", plain_blocks(text)) for at, text in enumerate(texts, 1)]
    return examine(Statement(claim), sources)


def pdf(*pages, password=None):
    writer, file = PdfWriter(), io.BytesIO()
    font = _named(Type="Font", Subtype="Type1", BaseFont="Helvetica")
    for text in pages:
        sheet, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        sheet[NameObject("/Resources")] = _named(Font=_named(F=font))
        lines = " T* ".join(f"({line}) Tj" for line in text.splitlines())
        stream.set_data(f"BT /F 12 Tf 14 TL 50 700 Td {lines} ET".encode())
        sheet.replace_contents(stream)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-256")
    writer.write(file)
    return file.getvalue()


def _named(**parts):
    return DictionaryObject(
        {
            NameObject(f"/{name}"): NameObject(f"/{part}") if isinstance(part, str) else part
            for name, part in parts.items()
        }
    )
