"""The prompts, read from the files that people keep them in."""
