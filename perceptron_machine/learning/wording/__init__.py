"""Puts results into sentences and tables, for both the terminal and the HTML reports."""
