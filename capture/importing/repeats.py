"""What the study holds already, so that one sample is never counted as two."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime

from capture.importing.answers import without_date
from capture.importing.items import Item, Kind
from capture.importing.prompt_lookup import NoTrialError
from capture.importing.trial_lookup import Matcher
from capture.study.ledger import records_of_kind
from capture.study.records import Attempt, AttemptFields, Trial, TrialKey
from capture.window.plan import Plan
from extractors.imported.record import OPENING, Noted
from extractors.outcomes import Engine


class FiledAnswers:
    """The evidence that a study held before an import, as far as its items could repeat it."""

    def __init__(self, plan: Plan, items: list[Item]) -> None:
        study = plan.study
        self.trials: dict[str, list[TrialKey]] = {}
        """The trials that have each piece of evidence, by its hash."""
        self.by_time: dict[datetime, list[tuple[TrialKey, str]]] = {}
        """The trial and the hash of each of the window's imported answers, by its time."""
        self.settled: set[tuple[tuple[str, Engine, str], datetime]] = set()
        """The prompt, engine, profile and time of each imported answer that cannot be retried."""
        for row in plan.joined.rows:
            if row.imported and row.page_sha256:
                self.by_time.setdefault(row.started_at, []).append((row.key, row.page_sha256))
                if not plan.joined.may_be_retried(row.key, plan.settings.max_attempts):
                    self.settled.add((row.key[1:4], row.started_at))
        self._add(plan.joined.rows)
        # Other windows are read only for evidence that this one lacks, since a history has many.
        lacking = (item for item in items if item.may_recur or item.sha256 not in self.trials)
        paths = (study.evidence.page_path(item.sha256, item.kind.page_type) for item in lacking)
        for window in study.windows() if any(path.exists() for path in paths) else ():
            for ledger in study.window_ledgers(window) if window != plan.window else ():
                self._add(records_of_kind(ledger, Attempt) if ledger.exists() else ())

    def _add(self, attempts: Iterable[AttemptFields]) -> None:
        for attempt in attempts:
            if attempt.page_sha256:
                self.trials.setdefault(attempt.page_sha256, []).append(attempt.key)


class Repeats:
    """One pass over an import's items, which tells the new ones from those that are filed."""

    def __init__(self, plan: Plan, filed: FiledAnswers) -> None:
        self._plan, self._filed = plan, filed
        self._added: defaultdict[str, list[TrialKey]] = defaultdict(list)
        self._met: Counter[tuple[str, str]] = Counter()
        self._alike = 0
        self._by_time: dict[datetime, defaultdict[Noted, list[TrialKey]]] = {}

    def _trials_with(self, item: Item) -> list[TrialKey]:
        return self._filed.trials.get(item.sha256, []) + self._added[item.sha256]

    def is_filed(self, item: Item, matcher: Matcher) -> bool:
        """Whether it is in this window. Raises `NoTrialError` if it is known to be another's."""
        plan, keys = self._plan, self._trials_with(item)
        if item.kind is Kind.NOTED:  # Two windows may well have had the same answer.
            keys = keys or self._respelt(item)
            profiles = {key[3] for key in keys if key[0] == plan.window}
            if plan.profile_name in profiles or (item.states_market and profiles):
                return True
            self._check_is_new_time(item, matcher)
            return False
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

    def _respelt(self, item: Item) -> list[TrialKey]:
        """The trials with this answer and its time, in whichever way a file spelt the date."""
        if not (item.is_dated and item.data):
            return []
        if item.saved_at not in self._by_time:
            found = self._by_time[item.saved_at] = defaultdict[Noted, list[TrialKey]](list)
            for key, sha256 in self._filed.by_time.get(item.saved_at, ()):
                data = self._plan.study.evidence.intact_page(sha256)
                if data and data.startswith(OPENING):
                    found[without_date(Noted.model_validate_json(data))].append(key)
        return self._by_time[item.saved_at].get(
            without_date(Noted.model_validate_json(item.data)), []
        )

    def _check_is_new_time(self, item: Item, matcher: Matcher) -> None:
        """Where a window can grow, a later export's other form of an answer would be a new draw."""
        request = self._plan.request
        may_grow = request.imported and request.imported.may_extend and request.draws is None
        if may_grow and item.saved_at in self._filed.by_time:
            own = matcher.prompt_for(item), item.engine, self._plan.profile_name
            if (own, item.saved_at) in self._filed.settled:
                raise NoTrialError(
                    f"{self._plan.window} has another answer to its prompt with the same date, "
                    "which stands. If this is a further draw, say how many there are with --draws"
                )

    def add(self, item: Item, trial: Trial) -> None:
        self._alike += bool(self._trials_with(item)) and not item.may_recur
        self._added[item.sha256].append(trial.key)

    def doubts(self) -> list[str]:
        alike = f"Of these answers, {self._alike:,} are word for word those of other trials."
        return [f"{alike} Check that nothing is imported twice."] if self._alike else []
