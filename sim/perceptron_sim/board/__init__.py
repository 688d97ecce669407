"""The host's end of the serial link, and a simulated board at the other."""
