"""What is said in words of an overlap."""

from collections.abc import Iterator

from citepanel.analysis.conditions import JOINER
from citepanel.analysis.overlap.draws import LEVELS
from citepanel.analysis.overlap.tables import ALL
from citepanel.analysis.rates import interval_note
from citepanel.results.figures import Line, decimal, estimate


def findings(summaries: list[Line]) -> Iterator[str]:
    for line in _whole(summaries, "site"):
        if count := line["draws_prompts"]:
            yield (
                f"{_where(line)}, single draws of A and B share sites with a mean Jaccard of "
                f"{estimate('draws_jaccard', decimal, 'draws')(line)}, over {count:,} "
                f"{'prompt' if count == 1 else 'prompts'}.{_floor(line, 'a')}{_floor(line, 'b')}"
            )


def _floor(line: Line, side: str) -> str:
    floor, matched = line[f"{side}_floor_jaccard"], line[f"{side}_matched_jaccard"]
    if floor is None:
        return ""
    said = f" Two draws of {side.upper()} give {decimal(floor)}"
    if decimal(matched) == decimal(line["draws_jaccard"]):
        return f"{said}."
    return f"{said}, against {decimal(matched)} for A and B on the same prompts."


def notes(summaries: list[Line], unit: str, *, of_engines: bool) -> Iterator[str]:
    if of_engines and any(JOINER in line["window"] for line in summaries):
        yield "Draws are paired only within a window. G and S are made from all windows' runs."
    yield (
        "Single draws are the headline: the other figures move with the number of draws. "
        "A with A is the noise floor, or how far one side agrees with itself within a window."
    )
    if not any(line["a_floor_prompts"] and line["b_floor_prompts"] for line in summaries):
        yield "A noise floor needs two answers to a prompt in one window: `run --draws 2`."
    yield interval_note(unit)


def doubts(summaries: list[Line]) -> Iterator[str]:
    for line in _whole(summaries, "site"):
        if not line["prompts"]:
            yield f"{_where(line)}, no prompt has an answer to compare on both sides."
        elif not line["draws_prompts"]:
            yield f"{_where(line)}, neither side cites a site, so the overlap is undefined."
    if unread := sum(line["partly_read"] for line in _whole(summaries, "site")):
        yield f"Answers left out because their sources may not all have been read: {unread:,}."
    for level in LEVELS:
        links, answers = (
            sum(line[name] for line in _whole(summaries, level))
            for name in ("unknown_links", "unreadable")
        )
        if links or answers:
            yield (
                f"By {level}, unknown links left out: {links:,}. Answers left out for having no "
                f"other: {answers:,}. With them, the overlap could be higher or lower."
            )


def _whole(summaries: list[Line], level: str) -> list[Line]:
    return [line for line in summaries if (line["level"], line["split"]) == (level, ALL)]


def _where(line: Line) -> str:
    return f"On {line['engine']} ({line['profile']})"
