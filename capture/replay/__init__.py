"""A stand-in on this machine for Google and the APIs, used by the demo, tests and benchmarks."""
