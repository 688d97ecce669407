"""Designs with ports of their own, and the port maps that describe them."""
