"""Findings as tables with stable columns, and the forms in which they are handed over."""
