"""The response bodies of the vendors' APIs, one module for each format."""
