"""Setting each student a small training run of their own, to be worked by hand.

`students` reads the class list. `drawing` picks a random task for each student, and `tasks` holds
the results. `sheets` makes the worksheets and answer keys, and `folder` writes those and reads them
back. `matching` finds whose task a table answers.
"""
