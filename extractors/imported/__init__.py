"""Readers of answers that were imported from a table: their sources, text and failures."""
