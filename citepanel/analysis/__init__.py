"""The analyses that turn a study's rows into findings. They use Polars, and print nothing."""
