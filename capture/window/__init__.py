"""One round of collection: which trials are to be done, and recording each of them."""
