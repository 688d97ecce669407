"""The layers, which are circuits that go around a core and keep its ports."""
