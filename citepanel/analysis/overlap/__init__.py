"""`analyse overlap`: how far two engines, windows or markets cite the same sources."""
