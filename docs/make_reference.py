"""Writes the reference's two generated pages. Run it as `python -m docs.make_reference`."""

from pathlib import Path

from typer.main import get_command

from capture.profile import Profile
from capture.study.brands import Brand
from capture.study.rows import Row
from capture.study.settings import Settings, SubPanel
from capture.vendors.service import ApiSettings
from citepanel.cli import app
from citepanel.coding import codebook
from citepanel.coding.publishing.columns import TRIALS
from docs.make_columns import columns
from extractors.citations import Ad, Citation, Passage, Place
from extractors.outcomes import MEANINGS

FOLDER = Path(__file__).parent / "reference"


def table(header, lines):
    rows = [header, ["---"] * len(header), *lines]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def commands(command, name="citepanel"):
    if children := getattr(command, "commands", None):
        return [
            part for key, child in children.items() for part in commands(child, f"{name} {key}")
        ]
    lines = [[f"`{spelling(option)}`", option.help or ""] for option in command.params]
    options = [table(["Option", "Meaning"], lines)] if lines else []
    return [f"### {name}", command.help, *options]


def spelling(option):
    if not option.opts[0].startswith("-"):
        name = option.metavar or option.name.upper()
        return name if option.required else f"[{name}]"
    return f"{option.opts[0]} {option.metavar or ''}".strip().replace("|", r"\|")


def fields(model):
    lines = [[f"`{name}`", field.description] for name, field in model.model_fields.items()]
    return table(["Field", "Meaning"], lines)


def keys(model, defaults):
    values = defaults.model_dump(mode="json")
    lines = [
        [f"`{name}`", "required" if field.is_required() else shown(values[name]), field.description]
        for name, field in model.model_fields.items()
    ]
    return table(["Key", "Default", "Meaning"], lines)


def shown(value):
    if isinstance(value, dict | list):
        return ", ".join(map(str, value.values() if isinstance(value, dict) else value))
    return "" if value is None else str(value)


def reference():
    outcomes = [
        [f"`{outcome}`", meaning, f"`{outcome.status}`", "yes" if outcome.may_be_retried else "no"]
        for outcome, meaning in MEANINGS.items()
    ]
    parts = [
        "# Commands, fields and settings",
        "This page is generated from the code by `python -m docs.make_reference`.",
        "## Commands",
        "Data goes to stdout and messages to stderr. The exit status is 0 when done, 1 when the "
        "work is unfinished or a check failed, and 2 for bad usage or input.",
        *commands(get_command(app)),
        "## Outcomes",
        table(["Outcome", "Meaning", "Status", "Asked again by `--retry`"], outcomes),
        "## Row fields",
        fields(Row),
        "## Citation fields",
        fields(Citation),
        "## Passage fields",
        fields(Passage),
        "## Place fields",
        fields(Place),
        "## Ad fields",
        fields(Ad),
        "## Study settings",
        keys(Settings, Settings()),
        "## API settings",
        "Each is written as in `api.gemini.model`. An unset key has that API's default.",
        keys(ApiSettings, ApiSettings()),
        "## Sub-panel keys",
        keys(SubPanel, SubPanel()),
        "## Brand and competitor keys",
        keys(Brand, Brand.model_construct()),
        "## Profile keys",
        keys(Profile, Profile(gl="my")),
        "## Codebook keys",
        fields(codebook.Codebook),
        "### [home]",
        fields(codebook.HomeCountry),
        "### [groups.NAME]",
        fields(codebook.Group),
        "### [source_types.CODE]",
        fields(codebook.SourceType),
        "### [page_types.CODE]",
        fields(codebook.PageKind),
        "## Public trials",
        "These are the columns of a package's `trials.csv`.",
        table(["Column", "Meaning"], [[f"`{name}`", column[1]] for name, column in TRIALS.items()]),
    ]
    return "\n\n".join(parts) + "\n"


def pages():
    return {FOLDER / "commands.md": reference(), FOLDER / "columns.md": columns(table)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_bytes(text.encode())
