"""The public data package, and the gate that keeps withheld names out of it."""
