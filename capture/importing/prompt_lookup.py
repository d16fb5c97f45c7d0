"""Which prompt of a panel an item answers: by its wording, its id, or the name of its file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from capture.importing.items import Item, Kind
from capture.panel.prompts import Prompt
from capture.tables.reader import without_formula_guard
from extractors.google.query import plain_query

# JOINED: What the name of a response's file, or of its folder, says of its prompt.

_WORD = re.compile(r"[^\W_]+")
_FILLER = re.compile(
    r"(?:draw|run|repeat|try|resp(?:onse)?s?|answers?|results?|outputs?|saved|gemini|openai"
    r"|perplexity|prompt|query|question|[dpqrw])?\d*"
)
_DRAW = re.compile(r"(?:_(?:draw|run|d)?\d{1,3}| ?\(\d{1,3}\))\Z", re.IGNORECASE)


def words_of(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(plain_query(text).casefold()))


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


_MOST_COMPARED = 2000


class NoTrialError(Exception):
    """The item cannot be filed. The message says why, and what to do."""


class Lookup:
    def __init__(self, prompts: Sequence[Prompt]) -> None:
        self._ids = {prompt.id.casefold(): prompt.id for prompt in prompts}
        self._by_text: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._by_words: defaultdict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
        self._id_words: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
        for prompt in prompts:
            self._by_text[plain_query(prompt.text).casefold()][prompt.id] = plain_query(prompt.text)
            self._by_words[words_of(prompt.text)][prompt.id] = None
            self._id_words[words_of(prompt.id)].append(prompt.id)

    def named(self, text: str) -> str | None:
        """By its id, or else by its wording."""
        same = list(self._by_text.get(plain_query(text).casefold(), ()))
        return self._ids.get(text.casefold()) or (same[0] if len(same) == 1 else None)

    def ids_for(self, item: Item, named: str | None, *, may_assume: bool = True) -> list[str]:
        """`may_assume` lets a response answer the prompt of a panel that has only one."""
        query = item.query
        wording = (query or "").casefold()
        same = self._by_text.get(wording) or self._by_text.get(without_formula_guard(wording), {})
        if named:
            if (chosen := self.named(named)) is None or (query and chosen not in same):
                raise NoTrialError(f'it asks "{query}", which is not the prompt {named}')
            return [chosen]
        own = self._ids.get((item.prompt_id or "").casefold())
        if own and (own in same or not query):
            return [own]
        if query and not same:
            raise NoTrialError(f'no prompt of the panel reads "{query}"{self._nearest(query)}')
        if query:
            return [one for one, text in same.items() if text == query] or list(same)
        if item.kind is Kind.PAGE:
            raise NoTrialError("it does not show what was asked; name its prompt with --prompt")
        if item.kind is Kind.NOTED:
            raise NoTrialError(f"the panel has no prompt with the id {item.prompt_id}")
        return self._by_file(item, may_assume)

    def _by_file(self, item: Item, may_assume: bool) -> list[str]:
        if stated := self._in_name(item.prompt_id or ""):
            return stated
        names = stem_of(item.path), item.path.absolute().parent.name
        found = {name: ids for name in names if (ids := self._in_name(name))}
        # Beside a name that means something, a bare number is a draw.
        found = {name: ids for name, ids in found.items() if not name.isdecimal()} or found
        if len({*map(tuple, found.values())}) > 1:
            both = " and ".join(ids[0] for ids in found.values())
            raise NoTrialError(f"its name and its folder's point to {both}; choose with --prompt")
        if found or (may_assume and len(self._ids) == 1):
            return next(iter(found.values()), list(self._ids.values()))
        raise NoTrialError(
            "a response does not say what was asked; start the file's name with the prompt's id, "
            "as in WEB-P-a_1.json, or name the prompt with --prompt"
        )

    def _in_name(self, name: str) -> list[str]:
        """The longest id or wording that it starts with, or else any that it holds."""
        if exact := self._ids.get(name.casefold()):
            return [exact]
        words = words_of(name)
        for start in range(len(words)):
            for end in range(len(words), start, -1):
                part, rest = words[start:end], words[:start] + words[end:]
                if part in self._by_words and is_filler(rest):
                    return list(self._by_words[part])
                # Further in, a number is likelier a draw or a date. P1-b is not P1.
                is_number = start > 0 and "".join(part).isdecimal()
                goes_on = any(len(one) == 1 and one.isalpha() for one in words[end : end + 1])
                if part in self._id_words and not (is_number or goes_on):
                    return self._id_words[part]
        return []

    def _nearest(self, query: str) -> str:
        texts = self._by_text if len(self._by_text) <= _MOST_COMPARED else ()
        close = get_close_matches(query.casefold(), texts, n=1, cutoff=0.8)
        return f' (the nearest is "{close[0]}")' if close else ""
