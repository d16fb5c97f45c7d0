"""Measurements against the replay server. Run each as `python -m benchmarks.NAME`."""
