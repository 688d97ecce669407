"""The public functions, a module each. `public.py` lists them with the public types."""
