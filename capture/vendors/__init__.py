"""The vendors' APIs: how each is asked, what it costs, and what its errors mean.

This package is below `capture.study`, whose settings and rows need it. `capture.api` makes the
calls.
"""
