"""The demo: a small synthetic study, captured by the ordinary code from the replay server.

`sites` holds the invented sites, `script` the answers that cite them, and `study` the run itself.
The CSV and TOML files are the study's panel, its profile and its filled coding sheets.
"""
