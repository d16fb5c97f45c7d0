"""Sentences, and the words, figures, dates and names in them."""
