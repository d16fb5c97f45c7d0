"""Reading a study's saved pages again with another rule, and selecting its readings."""
