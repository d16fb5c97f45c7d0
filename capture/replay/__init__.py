"""A loopback stand-in for Google, for the demo, the tests and the benchmarks."""
