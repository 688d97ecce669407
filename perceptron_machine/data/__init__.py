"""Turns a user's file, or a table in memory, into `Samples`.

Start with `reading`, which joins these steps:

1. `settings` parses the options, once, into a frozen `ReadOptions`.
2. `source` unpacks and decodes the file, and `opening` hands it to one of the `formats`. That gives
   a `Table` of cells.
3. `columns` chooses the inputs and the label, or `model_columns` finds those of a saved model.
4. `inputs` turns the cells into numbers, and `classes` turns the labels into classes.
5. `doubts` stops or warns where the result is probably not what the user meant.

Pictures take a shorter way, through `retina`.
"""
