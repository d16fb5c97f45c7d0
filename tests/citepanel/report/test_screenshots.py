"""Of the screenshots that Chromium really takes, the report holds only those of an answer."""

import base64

import pytest

from capture.replay.scenes import Captcha, NoBlock, Verbatim
from capture.study.folder import Study
from citepanel import read_rows
from tests.citepanel.rule_tools.examples import NEW_LAYOUT, write_rule
from tests.in_process import invoked
from tests.samples import ANSWER, QUICK_PROFILE, capture_scenes


@pytest.mark.browser
def test_a_picture_of_the_top_of_the_page_is_left_out_even_if_a_rule_read_an_answer(study):
    scenes = {"known": ANSWER, "new": Verbatim(NEW_LAYOUT.encode()), "none": NoBlock()}
    profile = QUICK_PROFILE + "viewport = { width = 900, height = 700 }\n"
    capture_scenes(study, scenes | {"wall": Captcha()}, profile)

    def embedded():
        assert invoked("report", "--study", study, "--signed-in-screenshots").exit_code == 0
        report, evidence = (study / "reports/report.html").read_bytes(), Study(study).evidence
        return {
            row.prompt: (row.outcome, base64.b64encode(jpeg) in report)
            for row in read_rows(study)
            for jpeg in [evidence.screenshot_path(row.screenshot_sha256).read_bytes()]
        }

    assert embedded() == {
        "known": ("rendered", True),
        "new": ("unrecognised", False),
        "none": ("absent", False),
        "wall": ("walled", False),
    }
    invoked("reextract", "--study", study, "--rule", write_rule(study.parent))
    assert embedded()["new"] == ("rendered", False)
