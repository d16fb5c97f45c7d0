"""Which sites and names may be published. Both the tables and the public package obey it."""
