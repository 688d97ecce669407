"""Grading a class.

`handed_in` finds what each submission is, `marking` judges one, and `workers` all of them, within
limits. `grades` holds the results, and `folder` writes their `sheet` and pages, with `waves`.
"""
