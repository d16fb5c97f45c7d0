"""The names of engines and profiles, as a client knows them."""

from citepanel.analysis.conditions import JOINER
from citepanel.tables.figures import TableLine

_ENGINE_NAMES = {
    "aio": "AI Overview",
    "ai-mode": "AI Mode",
    "gemini": "Gemini API",
    "openai": "OpenAI API",
}


def engine_name(engines: str) -> str:
    return " and ".join(_ENGINE_NAMES.get(engine, engine) for engine in engines.split(JOINER))


def series_name(line: TableLine, several_profiles: bool) -> str:
    name = engine_name(line["engine"])
    return f"{name} ({line['profile']})" if several_profiles else name
