"""The lab: a page on which the simulated circuit runs behind every picture.

| File | Job |
|---|---|
| `server.py` | HTTP: who may ask, how much, and for which files |
| `service.py` | The questions that the page can ask, answered one at a time |
| `dots.py` | The page's dots, to and from samples and CSV |
| `fields.py` | The options that the page offers, and messages in its words |
| `jobs.py` | From a question to a job of bounded length, and the command that repeats it |
| `retina.py` | Dots as photocells, for association units |
| `circuit.py` | The simulated circuit, with its inner signals recorded |
| `runs.py` | A run of the circuit and of floating point, sample by sample |
| `verdicts.py` | Whether it learned, and whether the two agreed |
| `downloads.py` | The CSV, the trace, the Verilog and the report |
| `mark1.py` | The Mark I's answer to a drawing |
| `page/` | The page, which starts at `main.js`. It draws, and does none of the rule's arithmetic |
"""
