"""Pages that a person saved, filed as a window's trials."""
