"""Checking that a study is whole, and as it was written."""
