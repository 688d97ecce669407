"""A module for each kind of file. All but `pictures` give a `Table`."""
