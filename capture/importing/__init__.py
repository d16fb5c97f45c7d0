"""Importing saved pages, saved API responses and tables of answers as trials.

`input_files` reads the files into items, with `headings`, `answers`, `dates` and `markets` for
tables. `batches` groups the items by window and market, `prompts` and `trials` find each one's
place, and `importer` records them.
"""
