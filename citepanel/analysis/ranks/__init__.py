"""Organic rank set beside citation."""
