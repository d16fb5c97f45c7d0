"""The spreadsheets in which people code."""
