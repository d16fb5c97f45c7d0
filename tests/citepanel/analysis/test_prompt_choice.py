"""The prompt that `--prompt` chooses."""

import pytest

from capture.errors import InputError
from citepanel.analysis.prompt_choice import chosen_prompt

PROMPTS = {
    "crm": "Which sales tool is best?",
    "p1": "crm",
    "p2": "Best  café in Ipoh",
    "p3": "best café in Ipoh for students",
    "p4": "what\u2019s a résumé",
    "p5": "what's a resume",
    "p6": "東京のおすすめホテル",
    "Q7": "audi q7 price",
    "p8": "audi q7 review",
}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("crm", "crm"),
        ("CRM", "p1"),
        (" BEST cafe\u00a0in ipoh ", "p2"),
        ("What's a resume", "p5"),
        ("what\u2019s a re\u0301sume\u0301", "p4"),
        ("q7", "Q7"),
        ("STUDENTS", "p3"),
        ("ホテル", "p6"),
    ],
)
def test_the_strictest_fit_is_chosen(typed, expected):
    assert chosen_prompt(typed, PROMPTS) == expected


@pytest.mark.parametrize(
    ("typed", "says", "listed"),
    [
        ("ipoh", "fits 2 prompts", ["p2", "p3"]),
        ("what's a résume", "fits 2 prompts", ["p4", "p5"]),
        ("wich sales tool is best", "No prompt has", ["crm"]),
        ("p9", "No prompt has", list(PROMPTS)),
        (" ", "is empty", []),
    ],
)
def test_a_choice_of_none_or_several_is_refused_with_the_candidates(typed, says, listed):
    with pytest.raises(InputError, match=says) as refusal:
        chosen_prompt(typed, PROMPTS)
    lines = str(refusal.value).splitlines()[1:]
    assert [line.split(":")[0].strip() for line in lines] == listed


def test_a_long_list_of_candidates_is_cut_short():
    with pytest.raises(InputError, match=r"p9: shoes 9\n  and 20 more$"):
        chosen_prompt("shoes", {f"p{number}": f"shoes {number}" for number in range(30)})
