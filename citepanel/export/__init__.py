"""Rows as JSON Lines, CSV and xlsx."""
