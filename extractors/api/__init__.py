"""Readers of the vendors' API responses: one module for each format, and what they share."""
