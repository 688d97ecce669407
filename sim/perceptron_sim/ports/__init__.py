"""The port contract from the outside: its words, the steps of a test, and the Python driver."""
