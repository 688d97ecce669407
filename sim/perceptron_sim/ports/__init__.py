"""How a circuit's ports are used from outside: their words, the steps of a test, and a driver."""
