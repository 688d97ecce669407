"""Judging a user's own design."""
