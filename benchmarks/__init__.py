"""Measurements of speed, memory and accuracy. Run each as `python -m benchmarks.NAME`.

`costs`, `labelled`, `loads` and `replay_runs` are not benchmarks: they hold what the others share.
"""
