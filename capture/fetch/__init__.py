"""The only code that requests an address taken from a page or an answer."""
