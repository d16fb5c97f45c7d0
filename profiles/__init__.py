"""The shipped profiles, as package data."""
