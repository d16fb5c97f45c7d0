"""The eleven tables, and the facts of the method."""
