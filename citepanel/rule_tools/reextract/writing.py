"""New readings and their selection, appended to a window's ledgers."""

from datetime import datetime

from capture.study.deviations import append_deviations, deviation
from capture.study.folder import Study
from capture.study.ledger import Ledger
from capture.study.records import Header, Selection
from capture.study.rule_copies import keep_rule
from capture.version import VERSION
from citepanel.rule_tools.reextract.passes import RulePass
from citepanel.rule_tools.reextract.trials import stamps_of


class PassWriter:
    """Writes a pass down. It opens no ledger until there is something to write."""

    def __init__(self, study: Study, rule_pass: RulePass, at: datetime) -> None:
        self._study, self._pass, self._at = study, rule_pass, at
        self._ledger: Ledger | None = None

    def add(self, lines: list[bytes]) -> None:
        if lines:
            self._ledger = self._ledger or self._open(self._header())
            self._ledger.append_lines(lines)

    def select(self) -> None:
        """Selects the rule in a new ledger, whose header tells a later run the rule at once."""
        rule_pass, rule = self._pass, self._pass.rule
        # Among selections that share a time, the last in the ledger takes precedence.
        stamps = reversed(stamps_of(rule)) if rule_pass.totals["noted"] else [rule.stamp]
        selections = (
            Selection(
                window=rule_pass.window,
                engine=rule.engine,
                rule=stamp.name,
                rule_revision=stamp.revision,
                rule_sha256=stamp.sha256,
                selected_at=self._at,
            )
            for stamp in stamps
        )
        self._open(self._header().with_rules({rule.engine: rule}), *selections).close()
        earlier = " and ".join(stamp.with_revision for stamp in rule_pass.earlier) or "no rule"
        text = (
            f"{rule_pass.window} on {rule.engine} was read again by {rule_pass.read_by}, "
            f"in place of {earlier}. "
            f"Trials that changed: {rule_pass.totals['changed']:,} of {rule_pass.trials:,}."
        )
        append_deviations(self._study, [deviation(rule_pass.window, "rule", text)])

    def close(self) -> None:
        if self._ledger:
            self._ledger.close()

    def _open(self, header: Header, *records: Selection) -> Ledger:
        keep_rule(self._pass.rule, self._study)
        folder = self._study.window_ledgers(self._pass.window)[0].parent
        return Ledger(folder, header, *records)

    def _header(self) -> Header:
        own = [header for header in self._study.headers() if header.window == self._pass.window]
        return Header(
            tool_version=VERSION,
            created_at=self._at,
            window=self._pass.window,
            panel_sha256=own[0].panel_sha256,
            profile=own[0].profile,
            profile_values={},
            rereads=True,
        )
