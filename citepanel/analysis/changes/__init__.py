"""What changed between the last two windows, and why."""
