"""The lab: a web page on which users drag dots, and watch the simulated circuit learn them.

| File | Job |
|---|---|
| `server.py` | HTTP: who may ask, how much, and for which files |
| `files.py` | The page's files, for that server or for a static site |
| `service.py` | The questions that the page can ask, answered one at a time |
| `dots.py` | The page's dots: to and from samples, and to CSV |
| `upload.py` | A CSV file that the user opens |
| `units.py` | Association units that part the dots |
| `fields.py` | The options that the page offers, and messages in its words |
| `jobs.py` | From a question to a job of bounded length, its command, and its files |
| `runs.py` | A run of the circuit and of floating point, sample by sample |
| `mark1.py` | The Mark I's answer to a drawing |
| `page/` | The page, whose scripts start at `main.js` |
"""
