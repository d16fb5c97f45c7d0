"""`audit`: whether a brand is named, whether it is cited, and who is instead."""
