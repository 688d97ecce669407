"""Reads and writes saved models and Mark I wiring files. Older versions stay readable."""
