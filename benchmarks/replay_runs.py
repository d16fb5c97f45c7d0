"""What the browser benchmarks share: a run of the installed command, and a heavy page."""

import gzip
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks.costs import TODAY
from capture.replay.scenes import AnswerParagraph, AnswerSource, StreamedAnswer

REAL_PAGE = Path(__file__).parents[2] / "shared/pages/absent-2026-02-donald-trump.html.gz"


def start_run(
    folder: Path, prompts: list[str], url: str, *options: str, program: Path = TODAY
) -> subprocess.Popen[bytes]:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "panel.txt").write_text("\n".join(prompts), "utf-8")
    return start_window(folder, "W1", url, "--panel", "panel.txt", *options, program=program)


def start_window(
    folder: Path, window: str, url: str, *options: str, program: Path = TODAY
) -> subprocess.Popen[bytes]:
    """Starts `citepanel run`. Its messages are added to run.log in the folder."""
    command = [program, "run", window]
    command += ["--base-url", url, "--headless", "--pause", "0", *options]
    with (folder / "run.log").open("ab") as log:
        return subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | {"CITEPANEL_HOME": str(folder / "home")},
            stdout=subprocess.DEVNULL,
            stderr=log,
            start_new_session=True,
        )


def heavy_answer(page: Path) -> StreamedAnswer:
    """Returns a long answer, set inside a saved Google page whose scripts are turned off."""
    if not page.is_file():
        sys.exit(f"{page} is missing. Give the path of a saved Google results page instead.")
    data = page.read_bytes()
    markup = (gzip.decompress(data) if page.suffix == ".gz" else data).decode(errors="replace")
    markup = re.sub(r"<script\b", '<script type="text/plain"', markup)
    markup = markup.replace('id="rso"', "")  # With it, the AI Mode page would not be one.
    return replace(long_answer(), backdrop=markup)


def long_answer() -> StreamedAnswer:
    """Returns an answer of ten paragraphs and twenty sources."""
    sources = [AnswerSource(f"https://site-{n}.example/page", f"Page {n}") for n in range(20)]
    claims = tuple(
        AnswerParagraph(
            f"Paragraph {n}" + " has a fair number of words" * 8, tuple(sources[2 * n :][:2])
        )
        for n in range(10)
    )
    return StreamedAnswer(claims, stalls=(0.3, *[0.05] * 10))
