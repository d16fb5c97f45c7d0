"""Which AI crawlers a robots.txt shuts out of a page."""

import re

from protego import Protego

from citepanel.verification.crawlers.agents import Agent

_USER_AGENT = re.compile(r"^[ \t]*user[- ]?agent[ \t]*:[ \t]*([\w*-]*)[^\r\n]*", re.I | re.M)
_ANY = "*"


def access(robots: str, agent: Agent, path: str) -> tuple[bool, str | None]:
    """Whether it may fetch the path, and the name in the group that says so, if one does."""
    robots = re.sub(r"\r\n?", "\n", robots)
    named = {name.lower(): name for name in _USER_AGENT.findall(robots)}
    wanted = filter(None, (agent.token, agent.else_obeys, _ANY))
    group = next((one.lower() for one in wanted if one.lower() in named), None)
    # RFC 9309 matches whole names. The library would also apply Applebot's to Applebot-Extended.
    own = _USER_AGENT.sub(
        lambda line: f"User-agent: {_ANY if line[1].lower() == group else 'another'}", robots
    )
    is_allowed = Protego.parse(own).can_fetch(f"https://site.invalid{path}", agent.token)
    return is_allowed, named.get(group or "")
