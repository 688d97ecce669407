"""Applying a model to new rows: all at once, or one by one as they arrive and are learned."""
