"""Intervals, tests and models: arrays in, frozen results out, and no knowledge of studies.

Nothing is imported here, so that a command loads only the methods that it uses.
"""
