"""The pages: the lab, and the report of a run."""
