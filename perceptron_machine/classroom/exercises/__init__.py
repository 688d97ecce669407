"""Setting each student a small task of their own, to be worked by hand.

`students` reads the class list, and `drawing` draws the `tasks`. `sheets` makes their files, and
`folder` writes those and reads them back.
"""
