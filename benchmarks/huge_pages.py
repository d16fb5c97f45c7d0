"""Time and peak memory for the worst files that the size limits accept, and for their refusals.

Each file is read by a new process, as a user would run the command. It needs Linux or macOS.
"""

import argparse
import base64
import gzip
import json
import os
import plistlib
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from citepanel.rule_tools.named_page import MAX_TOOL_ELEMENTS, MAX_TOOL_TEXT
from extractors.limits import (
    MAX_ATTRIBUTES,
    MAX_ATTRIBUTES_OF_AN_ELEMENT,
    MAX_ELEMENTS,
    MAX_JSON_SYMBOLS,
    MAX_SYMBOLS,
)
from extractors.saved_files import MAX_ARCHIVE_LINES, MAX_ARCHIVE_PARTS

TARGET_MB = 1000
FILE_BYTES = 44_000_000
ELEMENTS, SYMBOLS = MAX_ELEMENTS - 100, MAX_SYMBOLS - 1000
COMMANDS = {
    "extract": ["extract", "page", "--json"],
    "debug": ["debug", "page", "--headless"],
    "fixture": ["fixture", "add", "page", "huge"],
}


def page(answer: str, script: str = "") -> bytes:
    """Return a results page with this markup in its overview, where rules do the most work."""
    return (
        '<html lang="en"><body><div id="eKIzJc"><div data-subtree="aimc">'
        '<div data-container-id="main-col"><p data-subtree="aimfl">Tides follow '
        f'<a href="https://a.example/">the moon</a>.</p>{answer}</div><div data-snt="1">Rate</div>'
        f'</div></div><div id="rso"></div><script>{script}</script></body></html>'
    ).encode()


def attributes(total: int, each: int) -> str:
    return f"<i{''.join(f' data-{n}=x' for n in range(each))}></i>" * (total // each)


def links(count: int) -> bytes:
    return page("".join(f'<a href="https://a.example/{n}">a</a>' for n in range(count)))


def nested(elements: int) -> bytes:
    return page("<div>" * 2000 + "<p>a" * (elements - 2000) + "</div>" * 2000)


def in_scripts(elements: int, strings: int) -> bytes:
    markup = r"\x3cp>a" * (elements // strings)
    slots = "".join(f'<div id="s{n}"></div>' for n in range(strings))
    return page(slots, "".join(f"jsl.dh('s{n}','{markup}');" for n in range(strings)))


def mhtml(markup: bytes, rest: bytes = b"") -> bytes:
    head = b"MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n--b\n"
    return head + b"Content-Type: text/html\n\n" + markup + b"\n--b\n\n" + rest + b"\n--b--\n"


def web_archive(markup: bytes, rest: list) -> bytes:
    resource = {"WebResourceData": markup, "WebResourceURL": "https://www.google.com/search?q=a"}
    return plistlib.dumps({"WebMainResource": resource, "Rest": rest}, fmt=plistlib.FMT_BINARY)


def response(text: str, annotations: int = 0) -> bytes:
    content = {"type": "output_text", "text": text, "annotations": [{}] * annotations}
    body = {"status": "completed", "output": [{"type": "message", "content": [content]}]}
    return json.dumps(body, separators=(",", ":")).encode()


def many_elements() -> bytes:
    return page("<br>" * (FILE_BYTES // 4))


ACCEPTED = {
    "paragraphs": lambda: page(f"<p>{'a' * 200}" * ELEMENTS),
    "links": lambda: links(ELEMENTS),
    "comments": lambda: page('<!--[["/",[],[],[]]]-->a' * ELEMENTS),
    "attributes": lambda: page(attributes(MAX_ATTRIBUTES - 100, 10)),
    "wide elements": lambda: page(attributes(MAX_ATTRIBUTES - 100, MAX_ATTRIBUTES_OF_AN_ELEMENT)),
    "words": lambda: page("abcdefgh " * SYMBOLS),
    "JSON in a comment": lambda: page(f'<!--[["/"{",[]" * (SYMBOLS // 3)}]]-->'),
    "markup in scripts": lambda: in_scripts(ELEMENTS - 1000, 100),
    "deep nesting": lambda: nested(ELEMENTS),
    "a picture": lambda: page(f'<img src="data:image/png;base64,{"A" * FILE_BYTES}">'),
    "gzip": lambda: gzip.compress(ACCEPTED["paragraphs"](), 1),
    "MHTML, a picture": lambda: mhtml(page(""), base64.encodebytes(bytes(FILE_BYTES * 3 // 4))),
    "MHTML, lines": lambda: mhtml(page((f"{'a' * 43}\n") * (MAX_ARCHIVE_LINES - 100))),
    "MHTML, parts": lambda: mhtml(page(""), b"\n--b\n\n" * (MAX_ARCHIVE_PARTS - 10)),
    "web archive": lambda: web_archive(
        ACCEPTED["paragraphs"](), list(range(MAX_ARCHIVE_PARTS - 10))
    ),
    "JSON, values": lambda: response("a", MAX_JSON_SYMBOLS // 3 - 100),
    "JSON, lines": lambda: response(f"{'a' * 86}\n" * (MAX_JSON_SYMBOLS - 100)),
}
REFUSED = {
    "11 million elements": many_elements,
    "a million elements": lambda: page(f"<p>{'a' * 41}" * 1_000_000),
    "comments": lambda: page("<!>a" * (FILE_BYTES // 4)),
    "attributes": lambda: page(attributes(1_500_000, 10)),
    "one wide element": lambda: page(f"<i{''.join(f' a{n}' for n in range(SYMBOLS))}>"),
    "words": lambda: page("ab " * (FILE_BYTES // 3)),
    "JSON in a comment": lambda: page(f'<!--[["/"{",[]" * (FILE_BYTES // 3)}]]-->'),
    "markup in scripts": lambda: in_scripts(2_000_000, 100),
    "deep nesting": lambda: page("<div>" * 100_000),
    "gzip": lambda: gzip.compress(many_elements(), 1),
    "MHTML": lambda: mhtml(many_elements()),
    "MHTML, lines": lambda: mhtml(page(""), b"\n" * FILE_BYTES),
    "web archive": lambda: web_archive(many_elements(), []),
    "web archive, objects": lambda: web_archive(page(""), list(range(1_000_000))),
    "JSON": lambda: response("a", FILE_BYTES // 3),
}
FILES = {f"accepted: {kind}": make for kind, make in ACCEPTED.items()}
FILES |= {f"refused: {kind}": make for kind, make in REFUSED.items()}
TOOL_ELEMENTS = MAX_TOOL_ELEMENTS - 100
TOOL_FILES = {
    "accepted: paragraphs": lambda: page(
        f"<p>{'a' * (MAX_TOOL_TEXT // MAX_TOOL_ELEMENTS)}" * TOOL_ELEMENTS
    ),
    "accepted: links": lambda: links(TOOL_ELEMENTS),
    "accepted: attributes": lambda: page(attributes(TOOL_ELEMENTS * 10, 10)),
    "accepted: deep nesting": lambda: nested(TOOL_ELEMENTS),
    "accepted: markup in scripts": ACCEPTED["markup in scripts"],
    "accepted: a picture": ACCEPTED["a picture"],
    "refused: paragraphs": ACCEPTED["paragraphs"],
    "refused: 11 million elements": many_elements,
}
"""The files for `debug` and `fixture add`, whose limits are lower."""
FILES_OF = {"extract": FILES, "debug": TOOL_FILES, "fixture": TOOL_FILES}


def write_in_a_child(make, path: Path) -> None:
    """Write the file in a fork, since a command would inherit this process's peak memory."""
    if (child := os.fork()) == 0:
        path.write_bytes(make())
        os._exit(0)
    os.waitpid(child, 0)


def measure(name: str, command: str, seconds_allowed: int) -> bool:
    """Print the cost of the command on one file, and return whether the target is met."""

    def limit_time() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (seconds_allowed, seconds_allowed))

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        write_in_a_child(FILES_OF[command][name], path := Path(folder, "page"))
        arguments = [sys.executable, "-m", "citepanel", *COMMANDS[command]]
        streams = {"stdout": output, "stderr": output}
        process = subprocess.Popen(arguments, cwd=folder, preexec_fn=limit_time, **streams)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        start, size = output.read(3000), path.stat().st_size
    was_refused = b"the limit of" in start or b"too deeply" in start
    result = "out of time" if process.returncode < 0 else "refused" if was_refused else "accepted"
    result = "crashed" if b"Traceback" in start else result
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{name:32} {size / 1e6:5.1f} MB {seconds:6.1f} s {megabytes:6,.0f} MB  {result}")
    return name.startswith(result) and megabytes <= TARGET_MB


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the files whose name has one of these")
    parser.add_argument("--command", choices=COMMANDS, default="extract")
    parser.add_argument("--seconds", type=int, default=600, help="processor time for each file")
    given = parser.parse_args()
    print(f"{given.command}: file size, processor time, peak memory (target {TARGET_MB:,} MB)")
    names = [
        name
        for name in FILES_OF[given.command]
        if any(word in name for word in given.words or [""])
    ]
    met = [measure(name, given.command, given.seconds) for name in names]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
