"""Errors that a user can cause and mend."""


class InputError(Exception):
    """Bad usage or input. The message names the cause and the remedy."""
