"""New readings and their selection, appended to a window's ledgers."""

from datetime import datetime

from capture.rules.kept import keep
from capture.study.deviations import append_deviations, deviation
from capture.study.folder import Study
from capture.study.ledger import Ledger
from capture.study.records import Header, Selection
from capture.version import VERSION
from citepanel.rule_tools.reextract.passes import Pass
from citepanel.rule_tools.reextract.trials import stamps_of


class Writer:
    """Opens no ledger until there is something to write."""

    def __init__(self, study: Study, one: Pass, at: datetime) -> None:
        self._study, self._pass, self._at = study, one, at
        self._ledger: Ledger | None = None

    def add(self, lines: list[bytes]) -> None:
        if lines:
            self._ledger = self._ledger or self._open(self._header())
            self._ledger.append_lines(lines)

    def select(self) -> None:
        """In a ledger of its own, whose header tells a later run the rule without a search."""
        one, rule = self._pass, self._pass.rule
        # Of selections made at one moment, the last in the ledger comes first.
        stamps = reversed(stamps_of(rule)) if one.totals["noted"] else [rule.stamp]
        selections = (
            Selection(
                window=one.window,
                engine=rule.engine,
                rule=stamp.name,
                rule_revision=stamp.revision,
                rule_sha256=stamp.sha256,
                selected_at=self._at,
            )
            for stamp in stamps
        )
        self._open(self._header().with_rules({rule.engine: rule}), *selections).close()
        earlier = " and ".join(stamp.with_revision for stamp in one.earlier) or "no rule"
        text = (
            f"{one.window} on {rule.engine} was read again by {one.read_by}, in place of "
            f"{earlier}. Trials that changed: {one.totals['changed']:,} of {one.trials:,}."
        )
        append_deviations(self._study, [deviation(one.window, "rule", text)])

    def close(self) -> None:
        if self._ledger:
            self._ledger.close()

    def _open(self, header: Header, *records: Selection) -> Ledger:
        keep(self._pass.rule, self._study)
        folder = self._study.window_ledgers(self._pass.window)[0].parent
        return Ledger(folder, header, *records)

    def _header(self) -> Header:
        own = [one for one in self._study.headers() if one.window == self._pass.window]
        return Header(
            tool_version=VERSION,
            created_at=self._at,
            window=self._pass.window,
            panel_sha256=own[0].panel_sha256,
            profile=own[0].profile,
            profile_values={},
            rereads=True,
        )
