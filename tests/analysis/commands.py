"""The analysis commands, run in this process."""

import json

from typer.testing import CliRunner

from citepanel.cli import app


def printed(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


def found(*words):
    return json.loads(printed(*words, "--json"))


def cells(lines, *names):
    return [tuple(line[name] for name in names) for line in lines]


def said(result, kind, words):
    return any(words in text for text in result[kind])
