"""The report for a client: one HTML file, or a workbook, with the trials behind every figure.

The report counts nothing that an analysis counts. It chooses among their tables, and links each
figure to the trials that its table gives.
"""
