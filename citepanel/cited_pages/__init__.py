"""Cited pages: getting them once a window, and reading their text."""
