"""Which trial of the window an item stands for."""

from capture.errors import InputError
from capture.importing.items import Item
from capture.importing.prompt_lookup import Lookup, NoTrialError
from capture.study.counting import AttemptResult, may_be_retried
from capture.study.records import Trial, TrialKey
from capture.window.plan import Plan
from extractors.outcomes import Engine


class Matcher:
    def __init__(self, plan: Plan, named: str | None) -> None:
        self._plan, self._named, self._lookup = plan, named, Lookup(plan.panel.prompts)
        self._taken: set[TrialKey] = set()
        self._failed: dict[tuple[Engine, str], tuple[Trial, list[AttemptResult]]] = {}
        self._listed = {engine: set(one.part.prompt_ids) for engine, one in plan.lists.items()}
        if named is not None and self._lookup.named(named) is None:
            raise InputError(f"The panel of {plan.window} has no prompt with the id {named}.")

    def prompt_for(self, item: Item) -> str:
        plan, engine = self._plan, item.engine
        if engine not in plan.lists:
            raise NoTrialError(f"it is from {engine}; add --engine {engine} to bring that in")
        ids = [
            one for one in self._lookup.ids_for(item, self._named) if one in self._listed[engine]
        ]
        if not ids:
            raise NoTrialError(
                f"{plan.window} does not ask its prompt on {engine}, and a window's prompts are "
                "fixed when it opens"
            )
        if len(ids) > 1:
            raise NoTrialError(f"{' and '.join(ids)} ask the same; choose one with --prompt")
        return ids[0]

    def trial_for(self, item: Item) -> Trial:
        """A draw with no row, or else one that may be retried. A result is never replaced.

        A response that follows a failed one is its retry, with `retry_of` left to be filled in.
        """
        plan, engine, prompt_id = self._plan, item.engine, self.prompt_for(item)
        if failed := self._failed.pop((engine, prompt_id), None):
            last, tries = failed
            trial = last.model_copy(update={"attempt": last.attempt + 1})
        else:
            trial = plan.trial(self._free_draw(engine, prompt_id, item.draw))
            tries = plan.joined.results(trial.key)
        tries.append(item.result)
        if may_be_retried(tries, plan.settings.max_attempts):
            self._failed[engine, prompt_id] = trial, tries
        return trial

    def _free_draw(self, engine: Engine, prompt_id: str, stated: int | None) -> TrialKey:
        plan = self._plan
        draws = range(1, plan.lists[engine].part.draws + 1)
        keys = [(plan.window, prompt_id, engine, plan.profile_name, draw) for draw in draws]
        tries, limit = plan.joined.trials, plan.settings.max_attempts
        free = [key for key in keys if key not in tries]
        free += [key for key in keys if key in tries and plan.joined.may_be_retried(key, limit)]
        for key in sorted(free, key=lambda key: key[4] != stated):
            if key not in self._taken:
                self._taken.add(key)
                return key
        raise NoTrialError(f"every draw of {prompt_id} on {engine} has its row, and that stands")
