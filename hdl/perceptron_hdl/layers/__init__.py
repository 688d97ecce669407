"""Circuits that go around a core and keep its ports."""
