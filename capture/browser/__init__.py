"""The only code that drives Chromium."""
