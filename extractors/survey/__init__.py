"""Cross-checks of a reading against its page, so that markup which a rule half reads is noticed."""
