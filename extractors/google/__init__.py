"""Readers of the parts of Google's markup, shared by the rules for AI Overview and AI Mode."""
