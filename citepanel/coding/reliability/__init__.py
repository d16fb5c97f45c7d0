"""A second reader codes a sample blind, and is scored against the first codes."""
