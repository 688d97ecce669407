"""Turns a user's data and options into a `Job`: the samples, circuit and schedule of a run."""
