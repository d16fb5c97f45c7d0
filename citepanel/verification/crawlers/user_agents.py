"""Which crawler a user agent claims to be."""

import re
from functools import lru_cache
from urllib.parse import unquote

from citepanel.verification.crawlers.agents import AGENTS, Agent

_BY_TOKEN = {agent.token.lower(): agent for agent in AGENTS}
# A name in a link, in an e-mail address or after "like" is not the sender's own. Googlebot-Image
# is not Googlebot.
_LINK = re.compile(r"https?://[^\s;)]*+")
_TOKEN = re.compile(
    rf"(?<![\w./@-])(?<!like )({'|'.join(map(re.escape, _BY_TOKEN))})(?![\w@-]|\.[a-z])(/?)"
)
_NO_USER_AGENT = re.compile(r"https?://\S*|[\da-f:., -]*")
_LONGEST_REMEMBERED = 500

Claim = tuple[bool, Agent | None]
"""Whether there is a user agent at all, and the crawler that it names."""


def claim_of(user_agent: str) -> Claim:
    return _remembered(user_agent) if len(user_agent) <= _LONGEST_REMEMBERED else _claim(user_agent)


def _claim(user_agent: str) -> Claim:
    text = unquote(user_agent).lower()
    # A referer or a client's address in its place means that the fields are in another order.
    if _NO_USER_AGENT.fullmatch(text):
        return False, None
    if not any(map(text.__contains__, _BY_TOKEN)):
        return True, None
    named = [(_BY_TOKEN[name], bool(slash)) for name, slash in _TOKEN.findall(_LINK.sub(" ", text))]
    return True, min(named, key=_precedence)[0] if named else None


def _precedence(named: tuple[Agent, bool]) -> tuple[bool, ...]:
    """Crawlers borrow a search engine's name to be let in, and give a version with their own."""
    agent, has_version = named
    return not agent.in_logs, agent.search_engine, not has_version


_remembered = lru_cache(maxsize=8192)(_claim)
