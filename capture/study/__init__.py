"""A study folder: its settings, frozen panels, ledgers and evidence."""
