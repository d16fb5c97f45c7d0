"""The columns of a file of answers that describe its prompts, as a panel's columns do."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from capture.errors import InputError
from capture.importing.columns import AnswerLine, AnswerTable
from capture.study.subpanels import column_key
from citepanel.analysis.panel_columns import names_the_prompt


def prompt_columns(
    table: AnswerTable, lines: Sequence[tuple[str, AnswerLine]], names: Iterable[str]
) -> dict[str, dict[str, str]]:
    """Gives each prompt's cells in the named columns. `lines` pairs prompt ids with answers."""
    wanted = {column_key(name) for name in names if not names_the_prompt(name)}
    found: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for prompt_id, line in lines if wanted else ():
        # `citepanel rows` writes the panel's cells in an object of their own.
        inner = line.as_headed.get("columns")
        own = AnswerLine(
            line.number, {**line.as_headed, **(inner if isinstance(inner, dict) else {})}
        )
        for heading in own.cells:
            if column_key(heading) in wanted and (cell := own.joined(heading)):
                first = found[prompt_id].setdefault(heading, cell)
                if first.casefold() != cell.casefold():
                    raise InputError(
                        f'In {table.path}, {table.unit} {line.number} has "{cell[:60]}" as its '
                        f'{heading}, but an earlier answer to that prompt has "{first[:60]}". '
                        "Give each prompt one value, or choose another column."
                    )
    return dict(found)
