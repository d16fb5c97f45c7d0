"""From a panel to evidence and ledgers. Private; import from `citepanel`."""
