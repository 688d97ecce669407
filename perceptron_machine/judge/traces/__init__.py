"""Reading traces (step-by-step records of training), as tables or waveforms, and comparing two.

To read a table:
    `text`, `header` and `sheets` turn a file into lines and cells, and `numerals` reads numbers.
    `table` reads one of our traces, and `reading` turns it back into a `Trace`.
    `bare` reads a table that a program printed, and `hand` one that a person filled in.
To read a VCD: `waves`.
To compare two:
    `diffing` is the entry point. It compares `by_samples` if both name their samples, and
    otherwise `by_changes` of the weights. `closeness` says when two values count as equal.
    `result` holds what was found, and `wording` says it. `marking` turns it into a verdict.
To explain a difference:
    `task` works the run out again, `steps` checks each step of the table against it, and
    `naming` names the slip.
"""
