"""The crawlers of AI services, as their operators describe them."""

from dataclasses import dataclass
from enum import StrEnum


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
