"""The sites and names that may be published, in the tables and in the public package."""
