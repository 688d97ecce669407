"""The report: a run as one HTML file that needs nothing else.

`page.py` writes that of a comparison, with the numbers from `page_data.py`, and `mark1.py` that of
the Mark I. Their scripts start at `scripts/main.js` and `scripts/mark1.js`.
"""
