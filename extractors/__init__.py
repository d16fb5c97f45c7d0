"""Pure readers of evidence: bytes in, result out. Private; import from `citepanel`."""
