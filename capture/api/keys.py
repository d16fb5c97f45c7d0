"""Finding an API's key and server, and keeping the key out of everything that is written."""

import io
import os
import re
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path

from capture.errors import InputError
from capture.files.access import home_folder, read_limited
from capture.files.encodings import file_text
from capture.files.toml import MAX_BYTES
from capture.profile import checked_base_url
from capture.vendors.service import Access, Service
from extractors.api.body import REMOVED, without_keys

_ENVIRONMENT = "the environment"

# Notepad adds .txt, and Explorer may refuse a name that starts with a dot.
_KEY_FILES = (".env", ".env.txt", "env.txt")
_SHELL_PREFIX = re.compile(r"^[ \t]*(?:set[ \t]+|\$env:)", re.IGNORECASE | re.MULTILINE)
_QUOTES = " \t\r\n\xa0\u200b\ufeff\"'\u201c\u201d\u2018\u2019"
_KEY = re.compile(r"[!-~]+")
_MIN_KEY_LENGTH = 8
"""Anything shorter is no real key, and could be a word of the answer."""


def find_access(service: Service, study: Path) -> Access:
    """Return a service's key and server. The key is empty if there is none.

    A server that a file names counts only for that file's key. Otherwise a study from a stranger
    could have the user's own key sent anywhere.
    """
    own_server = os.environ.get(service.server_name, "").strip()
    for source, values in _sources(study):
        for name in service.key_names:
            if key := (values.get(name) or "").strip(_QUOTES):
                if not _KEY.fullmatch(key):
                    raise InputError(
                        f"{name} in {source} holds a space or a letter that no key has. "
                        "Copy it again from the vendor's page."
                    )
                server = own_server or values.get(service.server_name)
                return Access(key, _server(service, server), f"{name} in {source}")
    return Access("", _server(service, own_server))


def missing_key_message(service: Service) -> str:
    name = service.key_names[-1]
    return (
        f"There is no key for {service.engine}. Set {name} in the environment, or put a line "
        f"{name}=... in the file {home_folder() / '.env'}, or in a .env in this folder."
    )


def key_file_in(study: Path) -> Path | None:
    return next((study / name for name in _KEY_FILES if (study / name).is_file()), None)


def without_key(data: bytes, key: str, *, is_error: bool) -> bytes:
    """Remove a key from bytes. An error may also echo a key with its middle masked."""
    if len(key) >= _MIN_KEY_LENGTH:
        data = data.replace(key.encode(), REMOVED.encode())
    if not is_error:
        return data
    return without_keys(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def _server(service: Service, named: str | None) -> str:
    return checked_base_url(named or service.server, service.server_name, service.server)


def _sources(study: Path) -> Iterator[tuple[str, Mapping[str, str | None]]]:
    """Yield each place that may hold a key, with its variables, in order of precedence."""
    yield _ENVIRONMENT, os.environ
    if find_spec("dotenv") is None:
        return
    from dotenv import dotenv_values

    for folder in (study, Path(), home_folder()):
        for path in filter(Path.is_file, (folder / name for name in _KEY_FILES)):
            # Keys are ASCII, so the encoding is of no account, and nothing of the file is quoted.
            text, _ = file_text(read_limited(path, "key file", MAX_BYTES), path)
            stream = io.StringIO(_SHELL_PREFIX.sub("", text.replace("\xa0", " ")))
            values = dotenv_values(stream=stream, interpolate=False)
            yield str(path.absolute()), {name.upper(): value for name, value in values.items()}
