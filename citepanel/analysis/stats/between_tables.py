"""The columns of a comparison of two engines."""

from citepanel.results.figures import decimal, estimate, percent, rate
from citepanel.results.layouts import Layout, View, interval_columns, rate_columns

_WHICH = {"a": "The engine whose citations are given", "b": "The other engine"}
_GIVEN = rate("b_cites_too", "a_cites", "given")
SINGLE_DRAWS = estimate("single_draws", percent)
ODDS_RATIO = estimate("odds_ratio", decimal)

CHANCE = Layout(
    "chance",
    "The chance that B cites a site for a prompt, given that A does. It needs no universe.",
    _WHICH
    | {
        "prompts": "The prompts compared, once for each window",
        "a_cites": "The prompt x site pairs that A cites, in any draw of a window",
        "b_cites_too": "Those that B cites too",
        **rate_columns("given", "`b_cites_too` of `a_cites`"),
        "single_draws": "The same for one draw of each, which more draws do not raise",
        **interval_columns("single_draws"),
    },
    (
        View(
            "B cites a site, given that A does",
            {
                "A": "a",
                "B": "b",
                "prompts x windows": "prompts",
                "in any draw": _GIVEN,
                "in single draws": SINGLE_DRAWS,
            },
        ),
    ),
)
ODDS = Layout(
    "odds",
    "The odds ratio within a universe of pairs. Empty if there is no universe.",
    _WHICH
    | {"universe": "Which pairs count as possible", "pairs": "How many they are"}
    | {"prompts": "The prompts that have any of them, once for each window"}
    | {"both": "Those that both cite", "only_a": "Only A", "only_b": "Only B", "neither": "Neither"}
    | {"outside": "Cited pairs that are not in the universe, and are left out"}
    | {"odds_ratio": "Empty if one of the four counts is 0"}
    | interval_columns("odds_ratio"),
    (
        View(
            "Within the universe",
            {
                "both": "both",
                "only A": "only_a",
                "only B": "only_b",
                "neither": "neither",
                "outside it": "outside",
                "odds ratio": ODDS_RATIO,
            },
        ),
    ),
)
PAIRS = Layout(
    "pairs",
    "Each pair of the universe, for checking or for a model of your own.",
    _WHICH
    | {"prompt_id": "The prompt's id", "site": "The site", "source_type": "Its type"}
    | {"a_cited": "Whether A cites it", "b_cited": "Whether B does"}
    | {"a_first_position": "Its best place in A's source lists", "b_first_position": "And in B's"},
)
