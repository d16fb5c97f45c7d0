"""A study's answers as claims, their verdicts, and the tables of those."""
