"""Tools for working on rules: extract files, debug a page, find drift, re-extract, pin fixtures."""
