"""Times a window of several lanes against its slowest lane run alone."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.replay_runs import long_answer
from capture.replay.apis import ApiCall, ApiServer, as_json, gemini_body, openai_body
from capture.replay.scenes import Verbatim
from citepanel import read_rows

TARGET = 1.1
CALL_SECONDS = 0.2
PROFILE = 'gl = "my"\npause = 1\n'
CASES = {
    "each at its own pace": (["aio", "gemini", "openai"], 16, 1, []),
    "with no pause": (["gemini", "openai"], 48, 3, ["--pause", "0"]),
}
ANSWER = long_answer()


def respond(call: ApiCall) -> Verbatim:
    write = gemini_body if call.engine == "gemini" else openai_body
    return replace(as_json(write(ANSWER, call.prompt, "a-model")), delay=CALL_SECONDS)


def seconds(engines: list[str], prompts: int, draws: int, options: list[str]) -> float:
    """Times a whole `run` command, with its start-up and its checks before the first trial."""
    with ApiServer(respond, lambda _: ANSWER) as server, tempfile.TemporaryDirectory() as scratch:
        study = Path(scratch)
        (study / "profiles").mkdir()
        (study / "profiles/quick.toml").write_text(PROFILE)
        (study / "panel.txt").write_text("\n".join(f"prompt {n}" for n in range(prompts)))
        command = [sys.executable, "-m", "citepanel", "run", "W1", "--panel", "panel.txt"]
        command += ["--profile", "quick", "--base-url", server.url, "--headless", *options]
        command += ["--draws", str(draws), *(f"--engine={engine}" for engine in engines)]
        environment = os.environ | {
            "CITEPANEL_HOME": str(study / "home"),
            "GOOGLE_API_KEY": "no-real-key",
            "OPENAI_API_KEY": "no-real-key",
            "GOOGLE_GEMINI_BASE_URL": server.url,
            "OPENAI_BASE_URL": f"{server.url}/v1",
        }
        began = time.monotonic()
        subprocess.run(command, cwd=study, env=environment, capture_output=True, check=True)
        taken = time.monotonic() - began
        if (
            sum(row.outcome == "rendered" for row in read_rows(study))
            < len(engines) * prompts * draws
        ):
            sys.exit(f"Not every trial on {engines} was answered.")
    return taken


def main() -> bool:
    ratios = []
    for name, (engines, *size) in CASES.items():
        alone = {engine: seconds([engine], *size) for engine in engines}
        together = seconds(engines, *size)
        ratios.append(together / max(alone.values()))
        times = ", ".join(f"{engine} {taken:.1f} s" for engine, taken in alone.items())
        print(
            f"{name}: {times}; together {together:.1f} s; ratio {ratios[-1]:.3f} (target {TARGET})"
        )
    return max(ratios) <= TARGET


if __name__ == "__main__":
    sys.exit(not main())
