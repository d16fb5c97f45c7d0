"""Published protocols, as the settings that follow them."""

from capture.errors import InputError

_ALIQ_GOOGLE = {
    "draws": 1,
    "only": {"id": ["*-P-a", "*-I-a"]},
    # An id starts with its category, so this holds for a panel that has no such column too.
    "without": {"id": "GEO-*", "category": "GEO"},
}
PROTOCOLS: dict[str, dict[str, object]] = {
    "aliq-2026": {
        "draws": 3,
        "gap_days": [7, 10],
        "exploratory_engines": ["aio", "ai-mode"],
        "exploratory_arms": ["BM"],
        "subpanels": {"aio": _ALIQ_GOOGLE, "ai-mode": _ALIQ_GOOGLE},
    },
}


def preset(name: str) -> dict[str, object]:
    if (settings := PROTOCOLS.get(name.strip().lower())) is None:
        raise InputError(f"There is no protocol called {name}. Choose from {', '.join(PROTOCOLS)}.")
    return settings
