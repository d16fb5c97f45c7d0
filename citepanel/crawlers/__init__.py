"""`verify crawlers`: what a server's access logs show of AI crawlers.

`log_files` opens the logs, `log_lines` parses a line, and `agents` names its crawler. `log_reader`
runs those over every line and adds the requests to `traffic`. `tables` and `result` present the
counts, and `citations` compares them with the pages that a study's answers cite.
"""
