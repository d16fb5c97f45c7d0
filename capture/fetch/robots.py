"""What a robots.txt allows a crawler, by RFC 9309."""

import re
from dataclasses import dataclass, field
from typing import Self

from protego import Protego

from capture.fetch.request import CompressionError, decompressed
from capture.files.encodings import served_text

ROBOTS_LIMIT = 512_000
_ANY_AGENT = "*"
# This pattern is as lenient as Protego, which would match any line missed here by its own rule.
_USER_AGENT = re.compile(r"\s*user(?:-|\s*)agent\b\s*:?\s*(\*(?![^\s#])|[\w-]*)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class RuleGroup:
    """The rules of a robots.txt that apply to one crawler."""

    name: str | None
    """The group's user agent as the file spells it, or None if no group applies."""
    rules: Protego

    def allows(self, url: str) -> bool:
        return self.rules.can_fetch(url, _ANY_AGENT)


@dataclass(frozen=True, slots=True)
class Robots:
    """A site's robots.txt, or the reason why it could not be read."""

    text: str = ""
    http_status: int | None = None
    failure: str | None = None
    """The reason why the file could not be read, in which case the site must not be requested."""
    _groups: dict[tuple[str | None, ...], RuleGroup] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, data: bytes, http_status: int | None = None) -> Self:
        try:
            return cls(served_text(decompressed(data, (), ROBOTS_LIMIT)), http_status)
        except CompressionError as error:
            return cls(failure=str(error))

    def group_for(self, *tokens: str | None) -> RuleGroup:
        """Return the group of the first product token that the file names, or else of `*`."""
        if tokens not in self._groups:
            self._groups[tokens] = _group(self.text, [*filter(None, tokens), _ANY_AGENT])
        return self._groups[tokens]


def _group(text: str, tokens: list[str]) -> RuleGroup:
    """Parse the rules of the first token that the file names.

    Protego would apply a group named `cite` to `citepanel`. So the group is chosen here, and
    renamed `*` before Protego reads it.
    """
    lines = [(line, _USER_AGENT.match(line)) for line in text.splitlines()]
    named = {agent[1].lower(): agent[1] for _, agent in lines if agent}
    chosen = next((token for token in map(str.lower, tokens) if token in named), None)
    renamed = (
        f"User-agent: {_ANY_AGENT if agent[1].lower() == chosen else 'another'}" if agent else line
        for line, agent in lines
    )
    return RuleGroup(chosen and named[chosen], Protego.parse("\n".join(renamed)))
