"""`citepanel verify repairs`."""

import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from capture.errors import InputError
from citepanel.cli import analysis_options as o
from citepanel.cli.commands import command_line, in_study
from citepanel.cli.options import HERE, StudyOption
from citepanel.cli.output import inert, one_line, say, warn, write_data
from citepanel.cli.results import delivery

if TYPE_CHECKING:
    from pathlib import Path

    from citepanel.results.layouts import Result
    from citepanel.verification.repairs.queue import Mark


class Form(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    XLSX = "xlsx"
    MARKDOWN = "markdown"
    MD = "md"


def _tickets(help_text: str) -> object:
    return typer.Option(metavar="TICKET", help=f"{help_text}; may be repeated.")


def repairs(
    study: StudyOption = HERE,
    domain: Annotated[
        list[str] | None,
        typer.Option(metavar="HOST", help="Your site; may be repeated. Default: the brand's."),
    ] = None,
    fixed: Annotated[list[str] | None, _tickets("Mark it as fixed")] = None,
    dismiss: Annotated[list[str] | None, _tickets("Mark it as no fault")] = None,
    reopen: Annotated[list[str] | None, _tickets("Take a mark back")] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="What you did, or why.")] = "",
    after: Annotated[
        str | None,
        typer.Option(metavar="WINDOW", help="The last window before the fix. Default: the latest."),
    ] = None,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
    form: Annotated[
        Form | None,
        typer.Option(
            "--format",
            metavar="table|json|csv|xlsx|markdown",
            case_sensitive=False,
            help="Default: as --out ends, or table.",
        ),
    ] = None,
    out: o.Out = None,
    top: o.Top = o.TOP,
) -> None:
    """List what to mend on your site, and mark what is fixed."""
    from capture.study.folder import open_study
    from citepanel.analysis.choosing import Choice, study_sample
    from citepanel.verification.claims.answers import checked_in
    from citepanel.verification.own_site import site_domains
    from citepanel.verification.repairs import forms
    from citepanel.verification.repairs.queue import mark, queue_of

    marks = _marks({"fixed": fixed, "dismissed": dismiss, "open": reopen}, note, after)
    is_markdown = _is_markdown(form, out, as_json or as_csv)
    usual = None if is_markdown or form is None else o.Form(form)
    hand_over = delivery(study, (as_json, as_csv, usual), None, None if is_markdown else out, top)
    opened, domains = open_study(study), site_domains(domain or (), study)
    said = checked_in(opened, study_sample(study, Choice()))
    queue = queue_of(opened, said, domains)
    if marks:
        mark(opened, said, queue, marks, note, after)
        say(f"Marked: {', '.join(f'{name} as {state}' for name, state in marks.items())}.")
        queue = queue_of(opened, said, domains)
    result = forms.queue_result(queue, [*said.sample.warnings, *said.log.warnings])
    if is_markdown:
        _write(forms.as_markdown(result), out, study)
    elif hand_over.form is o.Form.TABLE:
        _print_queue(result, top)
    else:
        hand_over.make(result)
        return
    for warning in result.warnings:
        warn(one_line(warning))
    if to_do := next((one.id for one in queue.tickets if one.is_to_do and not marks), None):
        sites = [word for host in domain or () for word in ("--domain", host)]
        command = command_line("verify", "repairs", "--fixed", to_do, *sites, *in_study(study))
        say(f"When one is mended:\n  {command}")


def _marks(
    given: "dict[Mark, list[str] | None]", note: str, after: str | None
) -> "dict[str, Mark]":
    marks: dict[str, Mark] = {}
    for state, names in given.items():
        for name in ",".join(names or ()).replace(",", " ").split():
            if marks.setdefault(name.capitalize(), state) != state:
                raise InputError(f"The ticket {name} is given two marks. Choose one.")
    if after and "fixed" not in marks.values():
        raise InputError("--after says when a ticket was fixed. Add --fixed TICKET.")
    if not marks and (note or any(given.values())):
        raise InputError("No ticket is named. Give its id to --fixed, --dismiss or --reopen.")
    return marks


def _is_markdown(form: Form | None, out: "Path | None", has_flag: bool) -> bool:
    is_asked = form in (Form.MARKDOWN, Form.MD)
    ending = out.suffix.lower().removeprefix(".") if out else ""
    is_named = ending in (Form.MARKDOWN, Form.MD)
    is_other = has_flag or (form and not is_asked) or ending in tuple(o.Form)
    if (is_asked or is_named) and is_other:
        raise InputError("Both Markdown and another format are asked for. Choose one.")
    return is_asked or is_named


def _write(markdown: bytes, out: "Path | None", study: "Path") -> None:
    from citepanel.export.saving import save_export

    if out:
        save_export(markdown, out, study)
        say(f"Saved to {out}.")
    else:
        write_data(inert(markdown.decode()).encode())


def _print_queue(result: "Result", top: int) -> None:
    from citepanel.verification.repairs.forms import card

    lines = result.tables[0].frame.to_dicts()
    print(*map(one_line, result.findings), sep="\n")
    for heading, parts in map(card, lines[:top]):
        print(f"\n{one_line(heading)}")
        for label, text in parts:
            print(one_line(f"  {label + ':':17}{text}"))
    if lines[top:]:
        print(f"\n{len(lines) - top:,} more with --top {len(lines)}, --csv or --out repairs.md")
    print("", *result.notes, sep="\n")
    sys.stdout.flush()
