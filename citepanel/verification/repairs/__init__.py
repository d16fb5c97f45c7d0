"""The queue of what to mend on the user's own site."""
