"""What kind of publisher a site is."""
