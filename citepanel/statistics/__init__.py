"""Intervals, tests and models: arrays in, frozen results out, and no knowledge of studies.

Every interval is at 95%. A unit is a prompt, or a group of prompts, whose trials are not taken to
be independent. Nothing is imported here, so that a command loads only the methods that it uses.
"""
