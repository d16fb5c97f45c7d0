"""The businesses that answers name, and the sentences that name the tracked brands."""
