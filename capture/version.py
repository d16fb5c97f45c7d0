"""The version that is stamped on every ledger."""

VERSION = "0.1.0"
