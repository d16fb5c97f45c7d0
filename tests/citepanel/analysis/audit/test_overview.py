import pytest

from tests.citepanel.analysis.commands import printed
from tests.written_studies import BRANDS, simulated, write_study

RIVALS = "".join(f'[[competitors]]\nname = "Rival {name}"\n' for name in "ABCDEFGH")


@pytest.mark.parametrize(("prompts", "settings"), [(6, BRANDS), (40, BRANDS + RIVALS)])
def test_the_audit_fits_a_screen_and_leads_with_what_changed(tmp_path, prompts, settings):
    study = write_study(tmp_path, simulated(prompts=prompts, windows=4), settings)
    lines = printed("audit", "--study", study).splitlines()
    assert len(lines) <= 36
    assert lines[0].startswith("From W3 to W4 on aio (uk), Harbor Ledger was cited in")
    assert "Brands, out of all searches made (W4)" in lines
    assert lines[-1].startswith("More with --table NAME")
    assert "untracked (" in lines[-1]
    assert "Against competitors" in printed("audit", "--study", study, "--top", 3)
