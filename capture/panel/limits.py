"""How large a panel may be."""

from capture.errors import InputError

MAX_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 250_000_000
MAX_PROMPTS = 100_000
MAX_COLUMNS = 1000
MAX_PROMPT_LENGTH = 8192
"""The most that AI Mode's own input box takes."""


def check_prompt_count(count: int) -> None:
    if count > MAX_PROMPTS:
        raise InputError(f"there are more than {MAX_PROMPTS:,} prompts. Split the study")


def check_column_count(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(f"there are more than {MAX_COLUMNS:,} columns. Delete some")
