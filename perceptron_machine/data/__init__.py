"""Users' data in, `Samples` out. Start with `reading`, which joins these steps:

1. `opening` hands the data to one of the `formats`, which gives a `Table` of cells. For a text or a
   sheet, `header` finds the row that names the columns.
2. `columns` chooses the inputs and the label, or `model_columns` finds those of a saved model.
3. `inputs` turns the cells into numbers, and `classes` turns the labels into classes.
4. `text_advice` and `likely_mistakes` tell the user what is wrong, or may be.

Pictures take a shorter way, through `retina`.
"""
