"""A Playwright trace of each load, for `playwright show-trace`."""

import asyncio
import io
import json
import re
import tempfile
import zipfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import UTC
from pathlib import Path

from playwright.async_api import BrowserContext

from capture.browser.driver import first_line
from capture.files.access import write_atomically
from capture.study.records import Trial, now

_TIMEOUT_SECONDS = 20
_SECRET_HEADERS = ("authorization", "cookie", "proxy-authorization", "set-cookie")
_ID_LENGTH = 40


def trace_path(traces: Path, trial: Trial) -> Path:
    prompt_id = re.sub(r"[^\w-]", "_", trial.prompt_id[:_ID_LENGTH])
    time = f"{now().astimezone(UTC):%Y%m%dT%H%M%S%f}"[:-3]
    return traces / trial.window / f"{time}Z-{prompt_id}-{trial.engine}.zip"


@asynccontextmanager
async def traced(
    context: BrowserContext, path: Path, warn: Callable[[str], None]
) -> AsyncIterator[None]:
    """Traces the block into `path`. If the trace fails, it warns, and the trial goes on."""
    try:
        await asyncio.wait_for(
            context.tracing.start(screenshots=True, snapshots=True), _TIMEOUT_SECONDS
        )
    except Exception as error:
        warn(f"This load has no trace ({first_line(error)}).")
        yield
        return
    yield
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            draft = Path(folder, "trace.zip")
            await asyncio.wait_for(context.tracing.stop(path=draft), _TIMEOUT_SECONDS)
            write_atomically(path, _without_cookies(draft), 0o600)
    except Exception as error:
        warn(f"The trace {path} could not be saved ({first_line(error)}).")


def _without_cookies(trace: Path) -> bytes:
    """Returns the trace without its cookies and secret headers.

    A study is copied and shared, and a session cookie is as good as the account's password.
    """
    clean = io.BytesIO()
    with zipfile.ZipFile(trace) as old, zipfile.ZipFile(clean, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            data = old.read(name)
            if name.endswith((".trace", ".network")):
                events = (
                    json.loads(line, object_hook=_without_secrets) for line in data.splitlines()
                )
                data = "".join(f"{json.dumps(event)}\n" for event in events).encode()
            new.writestr(name, data)
    return clean.getvalue()


def _without_secrets(fields: dict[str, object]) -> dict[str, object]:
    if str(fields.get("name")).lower() in _SECRET_HEADERS and "value" in fields:
        return fields | {"value": "removed"}
    return {
        name: [] if name == "cookies" else value
        for name, value in fields.items()
        if name.lower() not in _SECRET_HEADERS
    }
