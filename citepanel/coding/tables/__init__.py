"""The tables T1 to T11 for a paper, and the facts for its method section."""
