"""Giving someone else's work a verdict: tables, captures and RTL, and the known mistakes."""
