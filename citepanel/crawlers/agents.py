"""The crawlers of AI services, as their operators describe them."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from urllib.parse import unquote


class Purpose(StrEnum):
    TRAINING = "training"
    SEARCH = "search"
    USER = "user"
    """It fetches a page because a user of the service asked something."""


@dataclass(frozen=True, slots=True)
class Agent:
    token: str
    """Its name in robots.txt, and in its user agent."""
    operator: str
    purpose: Purpose
    in_logs: bool = True
    """False for a name that only robots.txt knows: another crawler does the fetching."""
    heeds_robots: bool = True
    """False if its operator says that robots.txt may not apply to it."""
    remark: str = ""
    search_engine: bool = False
    """True for an ordinary search crawler. It feeds AI answers, but would come without them."""
    else_obeys: str | None = None
    """The crawler whose rules it follows, in a robots.txt that has none for it."""


_T, _S, _U = Purpose
AGENTS = (
    Agent("GPTBot", "OpenAI", _T),
    Agent("OAI-SearchBot", "OpenAI", _S),
    Agent("ChatGPT-User", "OpenAI", _U, heeds_robots=False),
    Agent("ClaudeBot", "Anthropic", _T),
    Agent("Claude-SearchBot", "Anthropic", _S),
    Agent("Claude-User", "Anthropic", _U),
    Agent("PerplexityBot", "Perplexity", _S),
    Agent("Perplexity-User", "Perplexity", _U, heeds_robots=False),
    Agent("Google-Extended", "Google", _T, in_logs=False, remark="also Gemini's grounding"),
    Agent(
        "Googlebot",
        "Google",
        _S,
        remark="Search, with AI Overviews and AI Mode",
        search_engine=True,
    ),
    Agent("Google-Agent", "Google", _U, heeds_robots=False),
    Agent("Gemini-Deep-Research", "Google", _U),
    Agent("Applebot-Extended", "Apple", _T, in_logs=False),
    Agent("Applebot", "Apple", _S, else_obeys="Googlebot"),
    Agent("meta-externalagent", "Meta", _T),
    Agent("meta-webindexer", "Meta", _S),
    Agent("meta-externalfetcher", "Meta", _U, heeds_robots=False),
    Agent("Amazonbot", "Amazon", _T),
    Agent("Amzn-SearchBot", "Amazon", _S, remark="may obey other search bots' rules"),
    Agent("Amzn-User", "Amazon", _U, heeds_robots=False),
    Agent("bingbot", "Microsoft", _S, remark="Bing, with Copilot", search_engine=True),
    Agent("CCBot", "Common Crawl", _T),
    Agent("Bytespider", "ByteDance", _T),
    Agent("MistralAI-User", "Mistral", _U),
    Agent("DuckAssistBot", "DuckDuckGo", _U),
)


# JOINED: Which crawler a user agent claims to be.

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
