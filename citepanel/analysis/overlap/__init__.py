"""`analyse overlap`: how far two engines, or two windows, cite the same sources."""
