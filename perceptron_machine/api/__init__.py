"""The public functions that combine the other folders. `public.py` lists every public name."""
