"""Setting exercises for a class, and grading what it hands in."""
