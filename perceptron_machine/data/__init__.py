"""Users' files in, `Samples` out.

`files` opens any format as a `Table`. `columns` picks the inputs and the label, or `matching` finds
a model's. `encoding` and `classes` turn cells into numbers, and `reading` joins these steps.
"""
