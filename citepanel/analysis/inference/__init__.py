"""`analyse stats`: rates, changes, engines against each other, and regression."""
