"""Reads each kind of data file, such as CSV or Excel, into a `Table` or a set of pictures."""
