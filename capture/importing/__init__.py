"""Saved pages, saved responses and tables of answers, filed as a window's trials."""
