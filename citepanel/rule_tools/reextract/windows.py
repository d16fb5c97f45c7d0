"""Reading windows again. The selection comes last, so a stop half-way selects nothing."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from datetime import timedelta
from itertools import chain, islice
from operator import attrgetter

from capture.cores import on_every_core, usable_cores
from capture.study.folder import Study
from capture.study.ledger import Doubts
from capture.study.records import now
from capture.study.rule_comparison import ReadBy, rule_headers
from capture.study.timeline import read_timeline
from capture.study.window_lock import check_not_held, window_held
from citepanel.rule_tools.reextract.changes import Change, change_of
from citepanel.rule_tools.reextract.choosing import (
    Unrunnable,
    check_no_later_revision,
    named_rules,
    window_rules,
)
from citepanel.rule_tools.reextract.index import Index
from citepanel.rule_tools.reextract.passes import Pass
from citepanel.rule_tools.reextract.trials import Reader, Reread
from citepanel.rule_tools.reextract.writing import Writer
from extractors.finding import Rule
from extractors.outcomes import Engine

_LARGEST_BATCH = 32
_BATCHES_A_CORE = 32
_TICK = timedelta(milliseconds=1)


class Watcher:
    """Hears how a re-reading is going. This one does nothing about it."""

    def opened(self, window: str, engines: list[Engine]) -> None:
        """The window is about to be read again, and has trials on these engines."""

    def began(self, one: Pass) -> None:
        """Its trials are about to be read."""

    def read(self, change: Change | None) -> None:
        """One trial has been."""

    def ended(self, one: Pass) -> None:
        """Its selection, if it has one, is on disk."""

    def left_out(self, rule: Unrunnable) -> None:
        """The pages of one engine in one window are not read again."""

    def warning(self, message: str) -> None:
        """Something may affect the figures."""


def reread(
    study: Study,
    window: str | None,
    rules: Mapping[Engine, Rule],
    watcher: Watcher,
    *,
    dry_run: bool = False,
) -> None:
    """With no rules, each window is read by the current revision of the rules that it has."""
    headers, timeline = study.headers(), read_timeline(study)
    for warning in timeline.warnings:
        watcher.warning(warning)
    names = timeline.in_order(study.chosen_windows(window))
    check_no_later_revision((header for header in headers if header.window in names), rules)
    for name in [] if dry_run else names:
        check_not_held(study, name)
    for name in names:
        with ExitStack() as held:
            if not dry_run:
                held.enter_context(window_held(study, name))
            index = held.enter_context(closing(Index(study, name, doubts := Doubts())))
            for warning in doubts.warnings():
                watcher.warning(warning)
            engines = index.engines()
            watcher.opened(name, engines)
            chosen = named_rules(rules, engines) if rules else window_rules(headers, name, engines)
            for rule in chosen:
                if isinstance(rule, Unrunnable):
                    watcher.left_out(rule)
                elif trials := index.count(rule.engine):
                    _make(Pass(name, rule, trials), study, index, watcher, dry_run)


def rules_left(
    study: Study, passes: list[Pass], engines: Mapping[str, list[Engine]]
) -> list[ReadBy]:
    """Windows that were not read again are judged by their headers, which is quick.

    A header can name an engine that has no trial. `engines` has those with trials, where known.
    """
    stamps = {
        (window, engine): {header.stamp(engine)}
        for (window, engine), header in rule_headers(study.headers()).items()
        if engine in engines.get(window, [engine])
    }
    stamps |= {(one.window, one.rule.engine): one.later for one in passes if not one.failed_wholly}
    in_order = attrgetter("with_revision")
    return [(*key, stamp) for key, own in stamps.items() for stamp in sorted(own, key=in_order)]


def _make(one: Pass, study: Study, index: Index, watcher: Watcher, dry_run: bool) -> None:
    # The latest reading and selection count, even if this machine's clock is behind another's.
    at = max(now(), index.latest + _TICK)
    earlier = index.selected.get(one.rule.engine, [])
    watcher.began(one)
    with closing(Writer(study, one, at)) as writer:
        for batch in _batches(one, index, Reader(study.evidence, one.rule, earlier, at)):
            if not dry_run:
                writer.add(list(chain.from_iterable(trial.pages.lines for trial in batch)))
            for trial in batch:
                change = change_of(trial.key, trial.before, trial.after, index.destination)
                one.count(trial, change)
                watcher.read(change)
    is_new = one.totals["superseded"] or earlier[:1] not in ([one.rule.stamp], [])
    if is_new and one.totals["read"] and not (dry_run or one.failed_wholly):
        writer.select()
        one.selected = True
    watcher.ended(one)


def _batches(one: Pass, index: Index, reader: Reader) -> Iterator[list[Reread]]:
    size = max(1, min(_LARGEST_BATCH, one.trials // (usable_cores() * _BATCHES_A_CORE)))
    trials = index.trials(one.rule.engine)
    return on_every_core(reader, iter(lambda: list(islice(trials, size)), []))
