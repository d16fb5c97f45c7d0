"""The only reader of the tables that users bring: CSV, TSV, plain lists, .xlsx and JSON."""
