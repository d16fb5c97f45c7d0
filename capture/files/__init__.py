"""Files on the user's machine: safe reading and writing, locks, encodings, names and TOML."""
