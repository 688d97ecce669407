"""The templates of an exercise's sheets, and of a page of feedback."""

from pathlib import Path

EXERCISE_PAGE = Path(__file__).with_name("exercise.html")
FEEDBACK_PAGE = Path(__file__).with_name("feedback.html")
