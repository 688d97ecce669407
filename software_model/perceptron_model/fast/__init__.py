"""Compiled training loops for long runs, with the same results as `floating.py` and `fixed.py`."""
