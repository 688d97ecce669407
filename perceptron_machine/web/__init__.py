"""The two web pages: the interactive lab, and the report of a run, which is one offline file.

| Part | Job |
|---|---|
| `payload.py` | A run's frames, as the numbers that both pages draw |
| `verdicts.py` | Whether a run learned, and whether the circuit agreed with floating point |
| `circuit.py` | The simulated circuit's signals, recorded clock by clock |
| `html.py` | Filling in a template |
| `shared/` | The look, and the scripts that both pages use |
| `lab/`, `report/` | What only one of the pages has |
"""
