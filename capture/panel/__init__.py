"""A study's prompts: their model and hash, the reader of a panel file, and merging an export."""
