"""Whether a change between two windows is in Google's answers, or only in its markup."""
