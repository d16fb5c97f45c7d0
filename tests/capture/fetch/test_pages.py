"""Fetching a cited page: its robots.txt, and bodies that come compressed."""

import asyncio
import gzip
import random
import zlib

import pytest

from capture.fetch.pages import PAGE_LIMIT, PageFetcher
from capture.replay.scenes import HangUp, NoBlock, Verbatim, redirect
from capture.replay.server import ReplayServer
from tests.samples import in_thread

DISALLOW_ALL = b"User-agent: *\nDisallow: /"
PAGE = b"<p>A page."
ENCODINGS = [
    ("gzip", gzip.compress),
    ("X-GZIP", gzip.compress),
    ("", gzip.compress),
    ("gzip", lambda data: gzip.compress(data[:5]) + gzip.compress(data[5:])),
    ("gzip", lambda data: gzip.compress(gzip.compress(data))),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("deflate, gzip", lambda data: gzip.compress(zlib.compress(data))),
    ("gzip", bytes),
    ("utf-8", bytes),
]


def encoded(body, encoding, status=200):
    return Verbatim(body, status, (("Content-Encoding", encoding),) if encoding else ())


def visit(pages):
    with ReplayServer(lambda _: NoBlock()) as server:
        server.pages |= {"/a": Verbatim(PAGE)} | pages
        return in_thread(asyncio.run, PageFetcher(0).visit(f"{server.url}/a", server.url))


@pytest.mark.parametrize(("encoding", "compress"), ENCODINGS)
def test_a_compressed_robots_txt_is_heeded_and_a_compressed_page_is_read(encoding, compress):
    assert (
        visit({"/robots.txt": encoded(compress(DISALLOW_ALL), encoding)}).fetch.ending == "blocked"
    )
    assert visit({"/a": encoded(compress(PAGE), encoding)}).body == PAGE


@pytest.mark.parametrize(
    "answer",
    [
        encoded(b"\x1b\x18\x00\xf8", "br"),
        encoded(b"\x28\xb5\x2f\xfd", "zstd"),
        encoded(gzip.compress(DISALLOW_ALL)[:20], "gzip"),
        HangUp(),
    ],
)
def test_what_cannot_be_read_is_neither_a_page_nor_permission_to_fetch_one(answer):
    moved = {"/robots.txt": redirect("/moved.txt"), "/moved.txt": answer}
    for pages in ({"/a": answer}, {"/robots.txt": answer}, moved):
        assert visit(pages).fetch.ending == "failed"


@pytest.mark.parametrize("answer", [encoded(b"\x1b\x18", "br", 404), redirect("/robots.txt")])
def test_a_robots_txt_that_is_not_there_allows_all(answer):
    assert visit({"/robots.txt": answer}).body == PAGE


@pytest.mark.parametrize("make", [bytes, random.Random(0).randbytes])
def test_the_limit_is_on_the_uncompressed_page(make):
    body = make(3 * PAGE_LIMIT)
    read = visit({"/a": encoded(gzip.compress(body, 1), "gzip")})
    assert (read.body == body[:PAGE_LIMIT], read.fetch.is_cut) == (True, True)


@pytest.mark.parametrize(
    ("rules", "ending"),
    [
        (b"User-agent: cite\nDisallow: /", "read"),
        (b"User agent cite\nDisallow: /", "read"),
        (b"User-agent: citepanel-pro\nUser-agent: citepanel2\nDisallow: /", "read"),
        (b"User-agent: cite\nAllow: /\n" + DISALLOW_ALL, "blocked"),
        (b"User-agent: CitePanel/0.1 # us\nDisallow: /", "blocked"),
        (b"User-agent: citepanel\nDisallow:\n" + DISALLOW_ALL, "read"),
        (b"User-agent: citepanel\nDisallow: /b\nUser-agent: citepanel\nDisallow: /a", "blocked"),
        (b"User-agent: *# all\nDisallow: /", "blocked"),
        (DISALLOW_ALL.decode().encode("utf-16"), "blocked"),
    ],
)
def test_a_group_applies_only_by_the_whole_name(rules, ending):
    assert visit({"/robots.txt": Verbatim(rules)}).fetch.ending == ending
