"""The report for a client: one HTML file, or a workbook, with the trials behind every figure."""
