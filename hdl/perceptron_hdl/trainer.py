"""The public path of `board/trainer.py`."""

from .board.trainer import Counters, TrainingSet, trainer

Lesson = TrainingSet

__all__ = ["Counters", "Lesson", "TrainingSet", "trainer"]
