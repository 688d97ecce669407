"""Each module here reads one kind of file. All but `pictures` give a `Table`."""
