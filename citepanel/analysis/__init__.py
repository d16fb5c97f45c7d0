"""From a study's rows to findings. Nothing here prints, and everything here needs Polars."""
