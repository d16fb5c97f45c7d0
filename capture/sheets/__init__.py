"""Tables that users keep in a spreadsheet or a text file."""
