"""The rule that decides when a perceptron corrects its weights, in software and in circuits."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, get_args

from .errors import InputError, check_choice

Tie = Literal["mistake", "positive", "negative"]


@dataclass(frozen=True)
class Rule:
    """The learning rule, with the points on which textbooks differ.

    `tie` says what a score exactly on the boundary counts as: a mistake, or one of the classes.
    `margin` also corrects the samples that are right by too little.
    `no_bias` makes the bias input 0, so that the line passes through the origin.
    """

    tie: Tie = "mistake"
    margin: float = 0.0
    no_bias: bool = False

    def __post_init__(self) -> None:
        check_choice("tie", self.tie, get_args(Tie))
        if self.no_bias not in (True, False):
            raise InputError(f"`no_bias` is True or False, not {self.no_bias!r}.")
        if not 0 <= self.margin < math.inf:
            raise InputError(f"`margin` must be a number from 0 up, not {self.margin}.")

    @property
    def bias_input(self) -> int:
        """The input x0 that every sample has in front, and that the bias w0 weighs."""
        return 0 if self.no_bias else 1

    def corrects(self, y: int, score: float | Fraction) -> bool:
        """Say whether a sample with the label y, +1 or -1, is corrected at this score."""
        if y * score < self.margin:  # on the wrong side of the line, or too near it
            return True
        if y * score > self.margin:
            return False

        # The sample lies exactly on the boundary. Without a margin, its score is 0.
        if self.tie == "positive":  # it is taken for positive, which is wrong if it is negative
            return y == -1
        if self.tie == "negative":
            return y == +1
        return True  # it is a mistake, whatever its label
