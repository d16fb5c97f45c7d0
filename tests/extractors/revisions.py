"""Record what a change to the code that rules run means for their revisions.

unchanged  No page reads differently. This also pins new fixtures.
raised     Pages may read differently, and the rule's `revision` is one that is not released yet.
           Its digests are recorded afresh, as often as the work needs.
released   Users have these revisions from now on, so their digests can never change.

With no RULE, the decision is for every built-in rule.
"""

import argparse
import sys
from typing import NamedTuple

from extractors.rules import RULES
from tests.extractors import digests
from tests.extractors.digests import RELEASED, UNRELEASED, read_lines, write_lines
from tests.extractors.fixture_folders import FOLDER
from tests.extractors.rule_code import code_hash

DECISIONS = FOLDER / "revisions.txt"
COMMAND = "python -m tests.extractors.revisions"


class Decision(NamedTuple):
    """The last decision about a rule, with the hash of the code that it was made for."""

    rule: str
    revision: str
    code_hash: str
    verdict: str


def decision_now(rule, verdict):
    module = RULES[rule].read.__module__
    return Decision(rule, str(RULES[rule].revision), code_hash(module), verdict)


def decisions():
    return {line.rule: line for line in read_lines(DECISIONS, Decision)}


def is_decided(rule):
    last = decisions().get(rule)
    return last is not None and last == decision_now(rule, last.verdict)


def objection(rule, verdict):
    """Why that decision cannot be true of the rule, if it cannot."""
    revision, last = RULES[rule].revision, decisions().get(rule)
    if verdict == "raised":
        if revision > (released := digests.last_released(rule)):
            return None
        return (
            f"{rule}: revision {released} is released. Set revision={released + 1} in its module."
        )
    if last is None or last.revision != str(revision):
        return f"{rule}: revision {revision} is new. Run: {COMMAND} raised {rule}"
    if moved := digests.moved(rule):
        return f"{rule}: {', '.join(moved)} moved, so this is a correction: {COMMAND} raised {rule}"
    if verdict == "released" and (digests.missing(rule) or not is_decided(rule)):
        return f"{rule}: its code or fixtures have changed. Decide `unchanged` or `raised` first."
    return None


def record(rule, verdict):
    """Writes the decision, and returns a line that says what was written."""
    released, unreleased = read_lines(RELEASED), read_lines(UNRELEASED)
    own = [line for line in unreleased if line.rule == rule]
    if verdict == "raised":
        own = [digests.digest(rule, name) for name in digests.fixtures_of(rule)]
    else:
        own += [digests.digest(rule, name) for name in digests.missing(rule)]
    revision, last = RULES[rule].revision, digests.last_released(rule)
    was = {x.fixture: x.output_hash for x in released if (x.rule, x.revision) == (rule, str(last))}
    moved = [x.fixture for x in own if was.get(x.fixture, x.output_hash) != x.output_hash]
    if verdict == "released" or revision == last:
        write_lines(RELEASED, released + own)
        own = []
    write_lines(UNRELEASED, sorted([line for line in unreleased if line.rule != rule] + own))
    if not is_decided(rule):
        write_lines(DECISIONS, sorted((decisions() | {rule: decision_now(rule, verdict)}).values()))
    since = f" Unlike revision {last} on: {', '.join(moved)}." if moved else ""
    return f"{rule} revision {revision}: {verdict}.{since}"


def main():
    raw = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(COMMAND, description=__doc__, formatter_class=raw)
    parser.add_argument("verdict", choices=["unchanged", "raised", "released"])
    parser.add_argument("rules", nargs="*", metavar="RULE")
    given = parser.parse_args()
    if unknown := [rule for rule in given.rules if rule not in RULES]:
        parser.error(f"There is no rule called {unknown[0]}. Choose from {', '.join(RULES)}.")
    rules = given.rules or list(RULES)
    if objections := list(filter(None, (objection(rule, given.verdict) for rule in rules))):
        sys.exit("\n".join([*objections, "Nothing was recorded."]))
    for rule in rules:
        print(record(rule, given.verdict))


if __name__ == "__main__":
    main()
