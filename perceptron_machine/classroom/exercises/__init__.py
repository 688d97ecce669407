"""A small task for each student, to be worked by hand.

`drawing` makes the tasks, `sheets` their files, and `folder` writes those and reads them back.
"""
