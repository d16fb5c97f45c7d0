"""The parts of Google's markup, shared by the rules that read it."""
