"""What the name of a response's file, or of its folder, says of its prompt."""

import re
from pathlib import Path

from extractors.google.query import plain

_WORD = re.compile(r"[^\W_]+")
_FILLER = re.compile(
    r"(?:draw|run|repeat|try|resp(?:onse)?s?|answers?|results?|outputs?|saved|gemini|openai"
    r"|perplexity|prompt|query|question|[dpqrw])?\d*"
)
_DRAW = re.compile(r"(?:_(?:draw|run|d)?\d{1,3}| ?\(\d{1,3}\))\Z", re.IGNORECASE)


def words_of(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(plain(text).casefold()))


def is_filler(words: tuple[str, ...]) -> bool:
    """Whether they could stand in the name of any response at all."""
    return all(map(_FILLER.fullmatch, words))


def stem_of(path: Path) -> str:
    return re.split(r"\.json", path.name, flags=re.IGNORECASE)[0]


def stand_in(path: Path, *, among_folders: bool) -> str:
    """A name for the prompt, where there is no panel to find it in."""
    stem, folder = stem_of(path), path.absolute().parent.name
    if is_filler(words_of(stem)):
        return folder if among_folders and not is_filler(words_of(folder)) else stem
    undrawn = _DRAW.sub("", stem)
    return stem if is_filler(words_of(undrawn)) else undrawn
