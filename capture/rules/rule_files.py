"""Loading a rule from a user's Python file, and checking what it returns.

The file is a program, and runs with the user's rights. Its findings are checked, since a slip there
would become a figure.
"""

import hashlib
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from types import ModuleType

from pydantic import TypeAdapter, ValidationError

from capture.errors import InputError
from capture.files.access import read_limited
from capture.files.encodings import file_text
from capture.files.safe_names import normalised_name
from capture.rules.builtin import builtin_rules, default_rule
from capture.vendors.services import askable_engines
from extractors.addresses import is_source
from extractors.finding import Finding, Rule
from extractors.google.obstacles import obstacle
from extractors.outcomes import Engine, Outcome, Status
from extractors.page import Page

MAX_BYTES = 1_000_000
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,39}")
_SAW_NOTHING = (Outcome.ZERO_LINK, Outcome.ABSENT, Outcome.DECLINED, Outcome.UNRECOGNISED)
_EXAMPLE = 'RULE = Rule("my-aio", "aio", read)'


class RuleError(Exception):
    """A fault in a user's rule, in words for its author."""

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True, slots=True)
class RuleFile:
    """A rule file's bytes as they were hashed, which a worker runs even if the file is edited."""

    path: Path
    source: bytes

    def __call__(self, page: Page) -> Finding:
        """Run the rule. A wall or a block page never passes for an absence or a rule's fault."""
        try:
            with _user_code(self.path):
                rule = _defined_in(self)
                finding = _checked_finding(rule.read(page), on_page=rule.engine.is_surface)
        except RuleError:
            if failure := self._obstacle(page):
                return failure
            raise
        return (finding.outcome in _SAW_NOTHING and self._obstacle(page)) or finding

    def _obstacle(self, page: Page) -> Finding | None:
        return obstacle(page) if _defined_in(self).engine.is_surface else None


def load_rule(path: Path) -> Rule:
    file = RuleFile(path, read_limited(path, "rule file", MAX_BYTES))
    try:
        rule = _defined_in(file)
    except RuleError as error:
        raise InputError(f"The rule file {path} cannot be used: {error}.") from None
    return replace(
        rule,
        read=file,
        enough=None,
        recognises=None,
        sha256=hashlib.sha256(file.source).hexdigest(),
        revision=default_rule(rule.engine).revision,
    )


@cache
def _defined_in(file: RuleFile) -> Rule:
    """Run a rule file and return its rule.

    `import` is not used, since its cache of byte code can miss an edit made within the same second.
    """
    module = ModuleType(f"citepanel_rule_{hashlib.sha256(file.source).hexdigest()}")
    module.__file__ = str(file.path)
    sys.modules[module.__name__] = module  # Dataclasses look for their module there.
    text, _ = file_text(file.source, file.path)
    with _user_code(file.path):
        exec(compile(text, module.__file__, "exec", dont_inherit=True), vars(module))
    rule = getattr(module, "RULE", None)
    if not (isinstance(rule, Rule) and callable(rule.read)):
        raise RuleError(f"it defines no rule. End it with a line such as {_EXAMPLE}")
    if not (isinstance(rule.name, str) and _NAME.fullmatch(rule.name)) or rule.name.endswith(".py"):
        raise RuleError(f"name the rule with up to 40 letters, digits or hyphens: {_EXAMPLE}")
    if normalised_name(rule.name) in builtin_rules():
        raise RuleError(f"{rule.name} is the name of a built-in rule. Give yours another")
    if rule.engine not in askable_engines():
        raise RuleError(
            f"its engine is {rule.engine!r}. Choose from {', '.join(askable_engines())}"
        )
    return replace(rule, engine=Engine(rule.engine), markup=str(rule.markup))


@contextmanager
def _user_code(path: Path) -> Iterator[None]:
    """Guard a user's code, so that its `print` stays out of the data and `exit` ends no window."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except RuleError:
        raise
    except SyntaxError as error:
        raise RuleError(f"line {error.lineno} is not valid Python ({error.msg})") from None
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        where = f"line {lines[-1]}" if lines else "it"
        raise RuleError(f"{where} raised {type(error).__name__}: {error}") from None


def _checked_finding(found: object, *, on_page: bool) -> Finding:
    """Return a rule's result as a valid finding. Lists pass for tuples, and words for outcomes."""
    if not isinstance(found, Finding):
        raise RuleError(f"it returned {type(found).__name__}, not a Finding")
    try:
        finding = _adapter().validate_python(_adapter().dump_python(found, warnings=False))
    except ValidationError as error:
        fault = error.errors()[0]
        raise RuleError(f"in {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
    if contradiction := _contradiction(finding, on_page):
        raise RuleError(contradiction)
    if finding.outcome.status is Status.COMPLETED:
        return replace(finding, reason=None)
    return replace(finding, reason=finding.reason or "the rule gave no reason")


def _contradiction(finding: Finding, on_page: bool) -> str | None:
    outcome, links = finding.outcome, finding.links
    if non_sources := [link.raw_url for link in links if on_page and not is_source(link.raw_url)]:
        return (
            f"it cited {non_sources[0][:80]!r}, which leads to no source. Test links with is_source"
        )
    if outcome is Outcome.RENDERED and not links:
        return "it returned rendered with no link. An answer that cites nothing is zero-link"
    if links and outcome is not Outcome.RENDERED and outcome.status is not Status.ERROR:
        return f"it returned {outcome} with links. An answer with a citation is rendered"
    if outcome.status is Status.COMPLETED and not (finding.text or "").strip():
        return f"it returned {outcome} with no text"
    cited = {link.raw_url for link in links}
    if any(not cited.issuperset(passage.raw_urls) for passage in finding.passages):
        return "a passage has an address that is not among the links"
    if any(link.position is not None and link.position < 1 for link in links):
        return "a link's position is under 1. Count from 1, or leave it out"
    return None


@cache
def _adapter() -> TypeAdapter[Finding]:
    return TypeAdapter(Finding)
