"""The user's own folder, outside any study, for Chromium's data and personal profiles."""

import os
from pathlib import Path

import platformdirs


def home_folder() -> Path:
    if chosen := os.environ.get("CITEPANEL_HOME"):
        return Path(chosen).expanduser().absolute()
    return platformdirs.user_data_path("citepanel", appauthor=False)
