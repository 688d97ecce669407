"""Grading what a class has handed in.

`grading`      is the entry point.
`submissions`  finds the submissions, and the files to judge in each.
`marking`      marks one submission, and `workers` marks them all on every core.
`grades`       holds the results, and the rubric.
`folder`       writes them: the grade `sheet`, and pages of `feedback` that draw `waves`.
"""
