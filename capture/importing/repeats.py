"""What the study holds already, so that one sample is never counted as two."""

from collections import Counter, defaultdict

from capture.importing.items import Item, Kind
from capture.importing.lookup import NoTrialError
from capture.importing.matching import Matcher
from capture.study.records import Trial, TrialKey
from capture.study.standing import read_standing
from capture.window.plan import Plan


class Repeats:
    def __init__(self, plan: Plan, items: list[Item]) -> None:
        self._plan, study = plan, plan.study
        self._trials: defaultdict[str, list[TrialKey]] = defaultdict(list)
        self._met: Counter[tuple[str, str]] = Counter()
        self._alike = 0
        paths = (study.evidence.page_path(item.sha256, item.kind.page_type) for item in items)
        for window in study.windows() if any(path.exists() for path in paths) else ():
            for key, tries in read_standing(study, window).tries.items():
                for sha256 in filter(None, (attempt.page_sha256 for attempt in tries)):
                    self._trials[sha256].append(key)

    def is_filed(self, item: Item, matcher: Matcher) -> bool:
        """Whether it is in this window. Raises `NoTrialError` if it is known to be another's."""
        plan, keys = self._plan, self._trials[item.sha256]
        if item.kind is Kind.NOTED:  # Two windows may well have had the same answer.
            return any((key[0], key[3]) == (plan.window, plan.profile_name) for key in keys)
        if item.kind is Kind.RESPONSE and keys:
            prompt_id = matcher.prompt_for(item)
            keys = [key for key in keys if key[1:3] == (prompt_id, item.engine)]
        if item.may_recur:
            self._met[own := (item.sha256, matcher.prompt_for(item))] += 1
            return sum(key[0] == plan.window for key in keys) >= self._met[own]
        if keys and all(key[0] != plan.window for key in keys):
            what = "page" if item.kind is Kind.PAGE else "response"
            raise NoTrialError(
                f"the same {what} is filed under {keys[-1][0]}, and is one sample, not two"
            )
        return bool(keys)

    def add(self, item: Item, trial: Trial) -> None:
        self._alike += bool(self._trials[item.sha256]) and not item.may_recur
        self._trials[item.sha256].append(trial.key)

    def doubts(self) -> list[str]:
        alike = f"Of these answers, {self._alike:,} are word for word those of other trials."
        return [f"{alike} Check that nothing is imported twice."] if self._alike else []
