"""Showing what the rules make of one page, and why."""
