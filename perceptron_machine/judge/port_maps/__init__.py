"""Driving a user's design whose ports differ from this project's standard ones.

A *port map*, a TOML file, says what each port is for. `port_map` reads it, and `starter` suggests
one. `wiring` connects the ports that it names to a testbench, and `mapped` drives a whole
perceptron through them.
"""
