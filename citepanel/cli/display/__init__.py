"""What the commands print for people: results, tables, progress and summaries."""
