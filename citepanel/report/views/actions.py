"""The few things most worth doing. Each kind gives its best case before any gives a second."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from urllib.parse import urlsplit

import polars as pl

from citepanel.analysis.matching.names import NameFinder
from citepanel.analysis.site_types.classifier import listed_kind
from citepanel.report.content import Piece, Text, address, count_in_words
from citepanel.report.data import ReportData
from citepanel.report.labels import engine_name, first_two
from citepanel.report.markets import Market
from citepanel.report.views import repairs
from citepanel.report.views.layout import prompt_link
from citepanel.tables.figures import TableLine

_ACTIONS = 4
_PITCHES_TO_READ = 200
_CLOSED_TYPES = ("business", "public-body")
"""The types of site that would not add a brand because it asked."""


@dataclass(frozen=True, slots=True)
class Action:
    title: str
    text: Text
    more: Piece
    """The link to the view that has the rest of its kind."""
    subject: str
    """The page or prompt that it is about. No two actions have the same."""
    market: str = ""


def actions(data: ReportData) -> list[Action]:
    if not data.brands:
        return []
    kinds = [_repairs(data)]
    markets = [market for market in data.markets if market.has_headline]
    for kind in (_lost_pages, _pitches, _lost_prompts, _ranking_pages, _gaps):
        kinds.append(_in_turn([kind(data, market) for market in markets]))
    chosen: dict[str, Action] = {}
    for action in _in_turn([islice(kind, _ACTIONS) for kind in kinds]):
        chosen.setdefault(action.subject, action)
    return list(chosen.values())[:_ACTIONS]


def _in_turn(kinds: list[Iterator[Action]]) -> Iterator[Action]:
    return filter(None, chain.from_iterable(zip_longest(*kinds)))


def _repairs(data: ReportData) -> Iterator[Action]:
    more = Piece("See the repair", href="#repairs")
    for repair in repairs.to_do(data):
        fault, seen, page = repair.seen.shown, repair.answers, address(repair.seen.url)
        text: Text = [seen, " cited ", page, ", which is not there. Restore or redirect it."]
        if fault.claim_sha256:
            says: Text = ["Your page says “", *repairs.page_says(fault), "”"]
            said: Text = [
                " said “" if repair.is_worded_alike else " said much like this: “",
                *repairs.answer_said(fault),
                "” ",
            ]
            text = [
                seen,
                *said,
                *(says if fault.page_says else ["Your page does not say so."]),
                " ",
                page,
            ]
        yield Action(repair.title, text, more, repair.ticket.id)


def _lost_pages(data: ReportData, market: Market) -> Iterator[Action]:
    lost = data.lost_pages.where(profile=market.profile)
    for line in lost.lines:
        window = data.labels.window(line["last_window"], profile=market.profile)
        text: Text = [
            address(line["url"]),
            " was cited in ",
            count_in_words(lost.tracers["cited"](line).only_hits("answer")),
            f" in {window}, and is no longer. Check that it still loads and is up to date.",
        ]
        more = Piece("See the lost pages", href=f"#{market.anchor('lost')}")
        yield Action("Win back a lost page", text, more, line["url"], market.name)


def _pitches(data: ReportData, market: Market) -> Iterator[Action]:
    """Yields the pages that several answers cite, and that might take another brand in.

    A home page would not, nor would a page about one tracked brand, such as a competitor's profile.
    """
    pitch, own = data.table("pitch").where(profile=market.profile), data.brands[0].label
    finder = NameFinder(data.brands)
    for line in pitch.frame.head(_PITCHES_TO_READ).drop_nulls("url").to_dicts():
        named = {mention.brand for mention in finder.find(line["title"] or "")}
        is_closed = line["type"] in _CLOSED_TYPES or listed_kind(line["site"]) == "reference"
        is_article = urlsplit(line["url"]).path.strip("/") and not is_closed
        if is_article and line["cited"] > 1 and 0 not in named and len(named) != 1:
            text: Text = [
                address(line["url"]),
                " is a source for ",
                count_in_words(pitch.tracers["cited"](line).only_hits("answer")),
                f" naming {first_two(line['competitors'])}, but not {own}. If the page "
                f"leaves {own} out, ask to be added.",
            ]
            more = Piece("See the pitch list", href=f"#{market.anchor('pitch')}")
            yield Action("Pitch a page", text, more, line["url"], market.name)


def _lost_prompts(data: ReportData, market: Market) -> Iterator[Action]:
    for line in market.of_engines(data.table("changes")).where(cause="competitor").lines:
        verb = "cites" if line["measure"] == "cited" else "names"
        advice = (
            f" no longer {verb} {data.brands[0].label}, and {first_two(line['new_competitors'])} "
            "came in. Compare the answers, and cover what the new sources do."
        )
        yield _about_prompt("Win back a prompt", line, [advice], "changes", market)


def _ranking_pages(data: ReportData, market: Market) -> Iterator[Action]:
    always = data.table("ranks_not_cited").where(pl.col("answers") == pl.col("completed"))
    for line in sorted(
        market.of_engines(always).lines, key=lambda line: line["organic_rank"] or 99
    ):
        advice: Text = [
            f" does not cite {data.brands[0].label}, though ",
            address(line["url"]),
            " is on Google's first page. Answer the question directly, near the top of that page.",
        ]
        yield _about_prompt("Get a ranking page cited", line, advice, "ranks", market)


def _gaps(data: ReportData, market: Market) -> Iterator[Action]:
    own = data.brands[0]
    for line in market.now(data.table("gaps")).lines:
        advice = (
            f" names or cites {first_two(line['competitors'])}, and does not "
            f"{'cite' if own.domains else 'name'} {own.label}. Publish a page that answers it."
        )
        yield _about_prompt("Answer a prompt that competitors hold", line, [advice], "gaps", market)


def _about_prompt(title: str, line: TableLine, advice: Text, anchor: str, market: Market) -> Action:
    text = ["For “", prompt_link(line), f"”, {engine_name(line['engine'])}", *advice]
    more = Piece("See more like it", href=f"#{market.anchor(anchor)}")
    return Action(title, text, more, line["prompt_id"], market.name)
