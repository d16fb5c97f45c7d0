"""Which trial of the window a saved page stands for."""

from collections import defaultdict
from difflib import get_close_matches

from capture.errors import InputError
from capture.importing.pages import SavedPage
from capture.importing.query import plain
from capture.study.counting import may_be_retried
from capture.study.records import Trial, TrialKey
from capture.window.plan import Plan


class NoTrialError(Exception):
    """The page cannot be filed. The message says why, and what to do."""


class Matcher:
    def __init__(self, plan: Plan, prompt_id: str | None) -> None:
        self._plan = plan
        self._taken: set[TrialKey] = set()
        self._by_text: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for prompt in plan.panel.prompts:
            self._by_text[plain(prompt.text).casefold()][prompt.id] = plain(prompt.text)
        self._listed = {engine: set(one.part.prompt_ids) for engine, one in plan.lists.items()}
        named = (
            p.id for p in plan.panel.prompts if p.id.casefold() == (prompt_id or "").casefold()
        )
        self._named = next(named, None)
        if prompt_id is not None and self._named is None:
            raise InputError(f"The panel of {plan.window} has no prompt with the id {prompt_id}.")

    def trial_for(self, page: SavedPage) -> Trial:
        """A draw with no row, or else one that may be retried. A result is never replaced."""
        plan, engine = self._plan, page.engine
        if engine not in plan.lists:
            raise NoTrialError(f"it is from {engine}; add --engine {engine} to bring that in")
        ids = [one for one in self._ids_for(page.query) if one in self._listed[engine]]
        if not ids:
            raise NoTrialError(f"{plan.window} does not ask its prompt on {engine}")
        if len(ids) > 1:
            raise NoTrialError(f"{' and '.join(ids)} ask the same; choose one with --prompt")
        draws = range(1, plan.lists[engine].part.draws + 1)
        keys = [(plan.window, ids[0], engine, plan.profile_name, draw) for draw in draws]
        tries, limit = plan.standing.tries, plan.settings.max_attempts
        free = [key for key in keys if key not in tries]
        free += [key for key in keys if key in tries and may_be_retried(tries[key], limit)]
        for key in free:
            if key not in self._taken:
                self._taken.add(key)
                return plan.trial(key)
        raise NoTrialError(f"every draw of {ids[0]} on {engine} has its row, and that stands")

    def _ids_for(self, query: str | None) -> list[str]:
        same = self._by_text.get((query or "").casefold(), {})
        if self._named:
            if query and self._named not in same:
                raise NoTrialError(f'it asks "{query}", which is not the prompt {self._named}')
            return [self._named]
        if not query:
            raise NoTrialError("it does not show what was asked; name its prompt with --prompt")
        if not same:
            close = get_close_matches(query.casefold(), self._by_text, n=1, cutoff=0.8)
            hint = f' (the nearest is "{close[0]}")' if close else ""
            raise NoTrialError(f'no prompt of the panel reads "{query}"{hint}')
        return [one for one, text in same.items() if text == query] or list(same)
