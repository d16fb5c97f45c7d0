"""What a robots.txt allows a crawler, by RFC 9309."""

import re
from dataclasses import dataclass, field
from typing import Self

from protego import Protego

from capture.fetch.request import UndecodableError, decoded
from capture.files.encodings import served_text

ROBOTS_LIMIT = 512_000
_ANY = "*"
# As lenient as the library, which would otherwise match the rest by its own rule.
_USER_AGENT = re.compile(r"\s*user(?:-|\s*)agent\b\s*:?\s*(\*(?![^\s#])|[\w-]*)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Group:
    name: str | None
    """As the file spells it, or None if no group applies."""
    rules: Protego

    def allows(self, url: str) -> bool:
        return self.rules.can_fetch(url, _ANY)


@dataclass(frozen=True, slots=True)
class Robots:
    text: str = ""
    http_status: int | None = None
    failure: str | None = None
    """Why the site cannot be asked."""
    _groups: dict[tuple[str | None, ...], Group] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, data: bytes, http_status: int | None = None) -> Self:
        try:
            return cls(served_text(decoded(data, (), ROBOTS_LIMIT)), http_status)
        except UndecodableError as error:
            return cls(failure=str(error))

    def group_for(self, *tokens: str | None) -> Group:
        """That of the first of these product tokens that the file names, or else that of `*`."""
        if tokens not in self._groups:
            self._groups[tokens] = _group(self.text, [*filter(None, tokens), _ANY])
        return self._groups[tokens]


def _group(text: str, tokens: list[str]) -> Group:
    """The library takes `cite` for `citepanel`, so the group is chosen here, and renamed `*`."""
    lines = [(line, _USER_AGENT.match(line)) for line in text.splitlines()]
    named = {agent[1].lower(): agent[1] for _, agent in lines if agent}
    chosen = next((token for token in map(str.lower, tokens) if token in named), None)
    renamed = (
        f"User-agent: {_ANY if agent[1].lower() == chosen else 'another'}" if agent else line
        for line, agent in lines
    )
    return Group(chosen and named[chosen], Protego.parse("\n".join(renamed)))
