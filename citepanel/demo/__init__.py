"""A small synthetic study, captured by the ordinary code from the replay server."""
