"""Logs as they are saved, named and damaged."""

import gzip
import json
import subprocess
import tracemalloc
import zlib

import pytest

from capture.errors import InputError
from citepanel.crawlers.log_files import LogFile
from citepanel.crawlers.log_reader import read_logs
from citepanel.crawlers.traffic import SiteTraffic
from tests.citepanel.analysis.commands import cells, has_message
from tests.citepanel.crawlers.logs import BROWSER, GPTBOT, line, result, written

RECORD = {"time": "2027-01-04T09:30:00Z", "path": "/é", "status": 200, "user_agent": GPTBOT}
TEXT = "\n".join([json.dumps(RECORD, ensure_ascii=False), line("/é"), line(agent=BROWSER), ""])
SAVED = {
    "plain": TEXT.encode(),
    "no-last-newline": TEXT.strip().encode(),
    "bom-crlf": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "zeros-first": b"\0" * 300_000 + TEXT.encode(),
    "invalid-bytes": TEXT.encode().replace(b"Firefox", b"Fire\xff\xc3"),
    "gzip": gzip.compress(TEXT.encode()),
    "gzip-members": gzip.compress(TEXT.encode()[:90]) + gzip.compress(TEXT.encode()[90:]),
    "gzip-utf-16": gzip.compress(TEXT.encode("utf-16")),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_log_is_read_however_it_was_saved(tmp_path, name):
    (tmp_path / "log").write_bytes(SAVED[name])
    found = result(tmp_path / "log")
    assert cells([found], "lines", "requests", "unreadable_lines", "warnings") == [(3, 3, 0, [])]
    assert cells(found["pages"], "page", "ai_requests") == [("/é", 2)]


def test_a_truncated_gzip_keeps_every_whole_line(tmp_path):
    data = gzip.compress("".join(line(f"/{n}") + "\n" for n in range(5000)).encode())[:-3000]
    (tmp_path / "log.gz").write_bytes(data)
    found = result(tmp_path / "log.gz")
    assert 0 < found["ai_requests"] == zlib.decompressobj(31).decompress(data).count(b'gptbot)"')
    assert has_message(found, "warnings", "damaged or ends early")


def test_unreadable_lines_are_counted_and_numbered(tmp_path):
    found = result(written(tmp_path, [line(), "junk", "", "x" * 600_000, line(), *["{"] * 4]))
    assert cells([found], "lines", "requests", "unreadable_lines") == [(9, 2, 6)]
    assert has_message(found, "warnings", "too long: 1). See line 2, 4, 6, 7, 8 and later.")


def peak(path):
    tracemalloc.start()
    read_logs([LogFile(path)], SiteTraffic(50))
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return most


def test_memory_grows_with_neither_lines_nor_their_length(tmp_path):
    few, many = (
        peak(written(tmp_path, (line(f"/{size}/{n}") for n in range(size))))
        for size in (3_000, 15_000)
    )
    assert many < 1.2 * few
    assert peak(written(tmp_path, ["x" * 20_000_000, line()])) < 3_000_000


def test_wildcards_are_expanded_and_no_file_is_read_twice(tmp_path):
    first = written(tmp_path, [line()], "a[1].log")
    written(tmp_path, [line(day=5)], "b.log")
    written(tmp_path, [], "c.log")
    found = result(first, tmp_path / "*.log")
    assert found["ai_requests"] == 2
    assert has_message(found, "warnings", "read once")
    assert has_message(found, "warnings", "c.log is empty")


def test_a_copy_of_a_log_is_counted_once(tmp_path):
    (tmp_path / "a").write_bytes(SAVED["plain"])
    (tmp_path / "a.gz").write_bytes(SAVED["gzip"])
    found = result(tmp_path / "a*")
    assert found["ai_requests"] == 2
    assert has_message(found, "notes", "a.gz that an earlier log has too")


@pytest.mark.parametrize(
    ("logs", "requests"),
    [
        (["abcd", "cdef"], 6),
        (["cdef", "abcd"], 6),
        (["bd", "abcde"], 5),
        (["ab", "cd", "bc"], 4),
        (["aab", "aaac", "aa"], 5),
        (["aa", "bb"], 4),
    ],
)
def test_logs_that_overlap_count_a_line_as_often_as_one_log_has_it(tmp_path, logs, requests):
    for number, pages in enumerate(logs):
        lines = [line(f"/{page}", day=4 + ord(page) % 2) for page in pages]
        written(tmp_path, lines, f"{number}.log")
    found = result(tmp_path / "*.log")
    assert found["ai_requests"] == requests
    assert sum(log["repeats"] for log in found["logs"]) == len("".join(logs)) - requests


def test_a_host_among_the_further_fields_keeps_other_sites_out(tmp_path):
    lines = [f'{line()} "-" "{host}"' for host in ("www.shop.example", "other.example")]
    found = result(written(tmp_path, lines), "--domain", "shop.example")
    assert (found["ai_requests"], found["other_host_requests"]) == (1, 1)


def test_gzip_is_read_from_standard_input(program):
    command = [program, "verify", "crawlers", "-", "--json"]
    done = subprocess.run(command, input=SAVED["gzip"], capture_output=True, check=True)
    assert json.loads(done.stdout)["ai_requests"] == 2


def test_vercel_s_further_lines_are_not_further_requests(tmp_path):
    proxy = {"timestamp": 1799055000000, "path": "/", "userAgent": [GPTBOT], "statusCode": 200}
    records = [json.dumps({"requestId": request_id, "proxy": proxy}) for request_id in "aaba"]
    found = result(written(tmp_path, records))
    assert (found["ai_requests"], found["logs"][0]["repeats"]) == (2, 2)


REFUSED = {
    "common-format": (line().partition(' "-"')[0].encode(), "no user-agent field.*combined"),
    "only-dashes": (line(agent="-").encode(), "has a user agent where"),
    "fields-swapped": (line(agent="https://a.example/").encode(), "has a user agent where"),
    "array": (json.dumps([RECORD], indent=2).encode(), "one object on each line"),
    "empty": (b"", "There is no line"),
    "zip": (b"PK\x03\x04" + TEXT.encode(), "Unpack it"),
    "broken-gzip": (SAVED["gzip"][:12], "damaged before its first request"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_log_that_could_only_give_zero_is_refused(tmp_path, name):
    data, words = REFUSED[name]
    (tmp_path / "log").write_bytes(data)
    with pytest.raises(InputError, match=words):
        result(tmp_path / "log")


def test_a_missing_log_or_a_folder_is_bad_input(tmp_path, cli):
    done = cli("verify", "crawlers", "*.log")
    assert (done.returncode, done.stdout) == (2, "")
    with pytest.raises(InputError, match="is a folder"):
        result(tmp_path)
