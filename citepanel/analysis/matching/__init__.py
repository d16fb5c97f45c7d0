"""Whether an answer names a brand, and whether a link leads to its domain."""
