"""Codes that rules suggest, for a person to decide on."""
