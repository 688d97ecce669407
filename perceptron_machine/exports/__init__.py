"""An export: what was asked for, the files that it takes, and writing them into a folder."""
