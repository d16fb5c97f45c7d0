"""Lets commands share a group of options, which Typer would have each of them list."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Gives Typer the fields of each dataclass that a command takes, as options in its place."""
    groups: dict[str, Any] = {}
    options: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            options += inspect.signature(groups[name]).parameters.values()
        else:
            options.append(parameter)

    @wraps(command)
    def with_groups_filled(**given: Any) -> None:
        filled = {
            name: group(**{field.name: given.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        command(**given, **filled)

    signature = inspect.Signature([option.replace(kind=option.KEYWORD_ONLY) for option in options])
    with_groups_filled.__signature__ = signature  # type: ignore[attr-defined]
    with_groups_filled.__annotations__ = {option.name: option.annotation for option in options}
    return with_groups_filled
