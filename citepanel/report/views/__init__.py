"""The views that a client reads. They use no word of the tool's own, and name no setting."""
