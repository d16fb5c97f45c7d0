"""The appendix: the method, and every figure with its interval, in the tool's own terms."""
