"""The same study gives the same bytes in every run."""

import os
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.citepanel.coding.commands import code
from tests.written_studies import BRANDS, simulated, write_study

COMMANDS = {
    "audit.xlsx": "audit",
    "sources.json": "analyse sources",
    "types.json": "analyse types",
    "engines.json": "analyse overlap aio ai-mode --by intent",
    "windows.json": "analyse overlap W1 W2 --cluster intent",
    "stats.json": "analyse stats",
    "change.json": "analyse stats --date W3",
    "controls.json": "analyse stats --date W3 --control intent=0",
    "between.json": "analyse stats --between aio ai-mode",
    "model.json": "analyse stats --outcome ai_mode --factors aio_cited",
    "rows.xlsx": "rows",
    "citations.csv": "rows --by citation",
    "tables": "code tables",
    "report.html": "report",
}
SCRIPT = f"""
import sys
from citepanel.cli import app
for name, command in {COMMANDS}.items():
    app([*command.split(), "--study", sys.argv[1], "--out", name], standalone_mode=False)
"""


def outputs(study, folder, seed):
    folder.mkdir()
    subprocess.run(
        [sys.executable, "-c", SCRIPT, study],
        cwd=folder,
        env=os.environ | {"PYTHONHASHSEED": str(seed)},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    # The page's footer states the day, and the two runs may fall on either side of midnight.
    return {
        path.name: re.sub(rb"Made on \S+", b"", path.read_bytes())
        for path in folder.rglob("*")
        if path.is_file()
    }


def test_two_processes_write_the_same_files(study, tmp_path):
    chance = random.Random(1)
    # Uneven draws make fractions whose sum depends on the order in which they are added.
    trials = [trial for trial in simulated(18, windows=4, draws=4) if chance.random() > 0.3]
    columns = {trial.prompt_id: {"intent": str(int(trial.prompt_id[1:]) % 6)} for trial in trials}
    write_study(study, trials, BRANDS, columns)
    code(study, "draft", "--offline")
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(
            lambda seed: outputs(study, tmp_path / f"run-{seed}", seed), (1, 2)
        )
    assert first.keys() == second.keys() > COMMANDS.keys() - {"tables"}
    assert [name for name in first if first[name] != second[name]] == []
