"""Reading a user's table of training steps, printed by a program or filled in by hand.

`sheet`     finds the header, and cuts the lines into cells. A log of name=value is a sheet too.
`headings`  says which column holds what, and what the words in its cells mean.
`numerals`  reads a sheet's numbers, in the radix in which each column was printed.
`table`     turns its rows into observed steps.
"""
