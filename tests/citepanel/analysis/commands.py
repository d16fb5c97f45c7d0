"""The analysis commands, run in this process."""

import json

from tests.in_process import invoked


def printed(*words):
    return invoked(*words).stdout


def found(*words):
    return json.loads(printed(*words, "--json"))


def cells(lines, *names):
    return [tuple(line[name] for name in names) for line in lines]


def has_message(result, kind, words):
    return any(words in text for text in result[kind])
