"""The classroom sets exercises for a class, and grades what the class hands in.

`exercises/`  draws a task for each student, and writes the sheets and the keys.
`gradebook/`  marks every submission, and writes the grade sheet and the feedback.
`python/`     judges a submission in Python or MyHDL. HDL and tables go to `judge/`.
`templates/`  holds the pages of an exercise and of feedback.
`wording`     has the sentences that the two commands print.

Start at `exercises.folder.set_exercise`, or at `gradebook.grading.grade_class`.
"""
