"""The crawlers of AI services as their operators describe them, and their user agents."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote


class Purpose(StrEnum):
    """What a crawler fetches pages for."""

    TRAINING = "training"
    SEARCH = "search"
    USER = "user"
    """The crawler fetches a page because a user of the service asked something."""


@dataclass(frozen=True, slots=True)
class Agent:
    """One crawler, under one name."""

    token: str
    """The crawler's name in robots.txt and in its user agent."""
    operator: str
    purpose: Purpose
    in_logs: bool = True
    """Whether the name is ever sent. Some are only for robots.txt, and another crawler fetches."""
    obeys_robots: bool = True
    """Whether the crawler obeys robots.txt. Some operators say that it may not."""
    note: str = ""
    search_engine: bool = False
    """Whether it crawls for ordinary search, which feeds AI answers but would come without them."""
    fallback_token: str | None = None
    """The crawler whose rules this one follows where a robots.txt has none for it."""


AGENTS = (
    Agent("GPTBot", "OpenAI", Purpose.TRAINING),
    Agent("OAI-SearchBot", "OpenAI", Purpose.SEARCH),
    Agent("ChatGPT-User", "OpenAI", Purpose.USER, obeys_robots=False),
    Agent("ClaudeBot", "Anthropic", Purpose.TRAINING),
    Agent("Claude-SearchBot", "Anthropic", Purpose.SEARCH),
    Agent("Claude-User", "Anthropic", Purpose.USER),
    Agent("PerplexityBot", "Perplexity", Purpose.SEARCH),
    Agent("Perplexity-User", "Perplexity", Purpose.USER, obeys_robots=False),
    Agent(
        "Google-Extended",
        "Google",
        Purpose.TRAINING,
        in_logs=False,
        note="also Gemini's grounding",
    ),
    Agent(
        "Googlebot",
        "Google",
        Purpose.SEARCH,
        note="Search, with AI Overviews and AI Mode",
        search_engine=True,
    ),
    Agent("Google-Agent", "Google", Purpose.USER, obeys_robots=False),
    Agent("Gemini-Deep-Research", "Google", Purpose.USER),
    Agent("Applebot-Extended", "Apple", Purpose.TRAINING, in_logs=False),
    Agent("Applebot", "Apple", Purpose.SEARCH, fallback_token="Googlebot"),
    Agent("meta-externalagent", "Meta", Purpose.TRAINING),
    Agent("meta-webindexer", "Meta", Purpose.SEARCH),
    Agent("meta-externalfetcher", "Meta", Purpose.USER, obeys_robots=False),
    Agent("Amazonbot", "Amazon", Purpose.TRAINING),
    Agent("Amzn-SearchBot", "Amazon", Purpose.SEARCH, note="may obey other search bots' rules"),
    Agent("Amzn-User", "Amazon", Purpose.USER, obeys_robots=False),
    Agent("bingbot", "Microsoft", Purpose.SEARCH, note="Bing, with Copilot", search_engine=True),
    Agent("CCBot", "Common Crawl", Purpose.TRAINING),
    Agent("Bytespider", "ByteDance", Purpose.TRAINING),
    Agent("MistralAI-User", "Mistral", Purpose.USER),
    Agent("DuckAssistBot", "DuckDuckGo", Purpose.USER),
)


_BY_TOKEN = {agent.token.lower(): agent for agent in AGENTS}
# A name in a link, in an e-mail address or after "like" is not the sender's own. Googlebot-Image
# is not Googlebot.
_LINK = re.compile(r"https?://[^\s;)]*+")
_TOKEN = re.compile(
    rf"(?<![\w./@-])(?<!like )({'|'.join(map(re.escape, _BY_TOKEN))})(?![\w@-]|\.[a-z])(/?)"
)
_NO_USER_AGENT = re.compile(r"https?://\S*|[\da-f:., -]*")
_LONGEST_CACHED = 500


class Sender(NamedTuple):
    """Who a request says that it is from. Nothing proves it."""

    has_user_agent: bool
    agent: Agent | None


def sender_of(user_agent: str) -> Sender:
    """Finds the crawler that a user agent names, if it names one."""
    find = _cached_sender if len(user_agent) <= _LONGEST_CACHED else _sender
    return find(user_agent)


def _sender(user_agent: str) -> Sender:
    text = unquote(user_agent).lower()
    # A referer or a client's address in its place means that the fields are in another order.
    if _NO_USER_AGENT.fullmatch(text):
        return Sender(has_user_agent=False, agent=None)
    if not any(map(text.__contains__, _BY_TOKEN)):
        return Sender(has_user_agent=True, agent=None)
    named = [(_BY_TOKEN[name], bool(slash)) for name, slash in _TOKEN.findall(_LINK.sub(" ", text))]
    return Sender(has_user_agent=True, agent=min(named, key=_precedence)[0] if named else None)


_cached_sender = lru_cache(maxsize=8192)(_sender)


def _precedence(named: tuple[Agent, bool]) -> tuple[bool, ...]:
    """Orders the names in one user agent, with the sender's own first.

    Crawlers borrow a search engine's name to be let in, and give a version with their own.
    """
    agent, has_version = named
    return not agent.in_logs, agent.search_engine, not has_version
