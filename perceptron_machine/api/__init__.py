"""The functions that users call from Python, such as `run`, `compare` and `export`.

`public.py` lists every public name.
"""
