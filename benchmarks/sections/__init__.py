"""A file for each section of `performance.py`. Its `measure` yields the rows to print."""
