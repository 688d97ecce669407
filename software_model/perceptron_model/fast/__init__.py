"""Compiled loops for long runs. The tests hold them equal to `floating.py` and `fixed.py`."""
