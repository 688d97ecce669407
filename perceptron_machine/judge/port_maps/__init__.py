"""Driving a design whose ports are its own. A port map says what each of them is for.

`port_map` reads the map, and `starter` suggests one. `wiring` connects the ports that it names to
the bench, and `mapped` drives a whole perceptron through them.
"""
