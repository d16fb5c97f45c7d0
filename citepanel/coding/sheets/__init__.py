"""The spreadsheets in which people code: writing them, and reading them back."""
