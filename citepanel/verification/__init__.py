"""Whether cited pages say what the answers say, and what to repair on the user's site."""
