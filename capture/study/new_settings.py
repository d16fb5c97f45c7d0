"""The text of a new study.toml: the brand and its competitors, and then every other setting.

In TOML, every line below a `[heading]` belongs to that heading. So the brand and the APIs are
written as dotted keys, and a line that is changed or added below them still means what it says.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from capture.vendors.services import services

_BRAND_EXAMPLE = {
    "name": "Harbor Ledger",
    "aliases": ["HarborLedger"],
    "domains": ["harborledger.example"],
}
_COMPETITOR_EXAMPLE = {"name": "Tallyhouse", "domains": ["tallyhouse.example"]}
_EXAMPLES = {
    "cost_cap": "# cost_cap = 25\n",
    "window_order": '# window_order = ["W1", "W2"]\n',
    "removed_windows": '# removed_windows = ["W2"]\n',
    "author_sites": '# author_sites = ["harborledger.example"]\n',
    "subpanels": """\
# [subpanels.aio]
# only = { id = ["*-P-a", "*-I-a"] }
# without = { category = "GEO" }
# draws = 2
""",
}


def new_settings_text(values: Mapping[str, Any], meanings: Mapping[str, str | None]) -> str:
    """Writes each setting under its meaning. One that has no value is shown as a comment."""
    import tomlkit  # Not needed to read a study.

    examples = _EXAMPLES | {"api": _api_lines()}
    first = {
        "brand": _brand_lines(values["brand"]),
        "competitors": _competitor_lines(values["competitors"]),
    }
    others = {
        name: tomlkit.dumps({name: value}) if value or name not in examples else examples[name]
        for name, value in values.items()
        if name not in first
    }
    parts = (f"\n# {meanings[name]}\n{lines}" for name, lines in (first | others).items())
    return f"# The settings of a citepanel study.\n{''.join(parts)}"


def _brand_lines(brand: Mapping[str, object] | None) -> str:
    lines = [f"brand.{pair}" for pair in _pairs(brand or _BRAND_EXAMPLE)]
    return _joined(lines, as_comment=not brand)


def _competitor_lines(competitors: list[Mapping[str, object]]) -> str:
    """Writes them under `brand`, since TOML lets no `[[competitors]]` add to a list of its name."""
    tables = (", ".join(_pairs(brand)) for brand in competitors or [_COMPETITOR_EXAMPLE])
    lines = ["brand.competitors = [", *(f"  {{ {table} }}," for table in tables), "]"]
    return _joined(lines, as_comment=not competitors)


def _api_lines() -> str:
    return "\n".join(
        "".join(
            f"api.{engine}.{name} = {_toml(value)}\n"
            for name, value in {"model": service.model, **asdict(service.prices)}.items()
        )
        for engine, service in services().items()
    )


def _pairs(brand: Mapping[str, object]) -> list[str]:
    return [f"{key} = {_toml(value)}" for key, value in brand.items() if value]


def _joined(lines: list[str], *, as_comment: bool) -> str:
    return "".join(f"{'# ' * as_comment}{line}\n" for line in lines)


def _toml(value: object) -> str:
    """Writes a text, a number or a list of them. JSON's escapes are TOML's too, but for DEL."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
