"""Whether cited pages say what the answers say, what to repair, and who crawls a site."""
