"""The report for a client: one web page, a PDF or a workbook.

The analyses define what is counted. The report chooses among their tables, says them in a client's
words, and links each figure to the things that it counts.
"""
