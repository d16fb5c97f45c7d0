"""The one prompt that a user means by an id, by its wording or by a part of its wording."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches

from capture.errors import InputError, first_lines
from capture.panel.prompts import wording_key
from citepanel.analysis.matching.folding import FoldedText

_LISTED = 10
_LIKE_ENOUGH = 0.8


def chosen_prompt(typed: str, prompts: Mapping[str, str]) -> str:
    """Returns the id of the prompt that was typed. `prompts` gives the wording of each id."""
    if typed in prompts:
        return typed
    if not (wanted := _plain(typed)):
        raise InputError("--prompt is empty. Give a prompt's id, or some of its wording.")
    plain = {prompt_id: _plain(wording) for prompt_id, wording in prompts.items()}
    from_strictest: list[Callable[[str], bool]] = [
        lambda prompt_id: wording_key(prompts[prompt_id]) == wording_key(typed),
        lambda prompt_id: plain[prompt_id] == wanted,
        lambda prompt_id: _plain(prompt_id) == wanted,
        lambda prompt_id: wanted in plain[prompt_id],
    ]
    for fits in from_strictest:
        if len(fitting := list(filter(fits, prompts))) == 1:
            return fitting[0]
        if fitting:
            raise InputError(
                f'"{typed}" fits {len(fitting):,} prompts. Give --prompt the id of one of them:\n'
                + _listing(fitting, prompts)
            )
    unknown = f'No prompt has the id or the wording "{typed}".'
    if not prompts:
        raise InputError(f"{unknown} There is no prompt to choose from yet.")
    close = get_close_matches(wanted, plain.values(), _LISTED, _LIKE_ENOUGH)
    likely = [prompt_id for prompt_id in prompts if plain[prompt_id] in close]
    listing = _listing(likely or list(prompts), prompts)
    raise InputError(f"{unknown} Give --prompt the id of one, such as:\n{listing}")


def _plain(text: str) -> str:
    return " ".join(FoldedText(text).text.split())


def _listing(ids: list[str], prompts: Mapping[str, str]) -> str:
    lines = [f"{prompt_id}: {' '.join(prompts[prompt_id].split())}" for prompt_id in ids]
    return "\n".join(f"  {line}" for line in first_lines(lines, _LISTED))
