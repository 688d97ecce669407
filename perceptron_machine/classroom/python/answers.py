"""Finding the weights among what a student's function gave, and telling what they amount to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import mul
from typing import NamedTuple

from ...judge.slips import Lessons, fitting_slips
from ...judge.slips.method import Method
from .running import Result
from .trials import MANY_EPOCHS, POINTS, Trial


class Convention(NamedTuple):
    """The labels of the negative and the positive class, and the place of the bias.

    That is "first", "last", or "negated" for a threshold that comes first.
    """

    labels: tuple[int, ...]
    bias: str

    def theirs(self, weights: list[float]) -> list[float]:
        bias, *rest = weights
        return {"first": weights, "last": [*rest, bias], "negated": [-bias, *rest]}[self.bias]

    def ours(self, weights: list[float]) -> list[float]:
        return [weights[-1], *weights[:-1]] if self.bias == "last" else self.theirs(weights)


@dataclass
class Answers:
    """The weights that a function gave in each of the `trials`, when called by one `convention`."""

    convention: Convention
    trials: Sequence[Trial]
    seen: list[list[float]]

    @cached_property
    def wrong(self) -> list[tuple[Trial, list[float]]]:
        """Each trial in which the weights are wrong, with those weights."""
        pairs = zip(self.trials, self.seen, strict=True)
        return [(trial, seen) for trial, seen in pairs if not trial.gives(seen, trial.steps[-1])]

    def slips(self) -> Lessons:
        """Return each known mistake that gives all these answers."""

        def fits(slip: Method) -> bool:
            for trial, seen in (*self.wrong, *zip(self.trials, self.seen, strict=True)):
                if (history := trial.history(slip)) and not trial.gives(seen, history[-1]):
                    return False
            return any(trial.history(slip) for trial, _ in self.wrong)

        right = replace(self.trials[-1].right, pass_length=POINTS)
        return fitting_slips(right, fits, by_hand=True)

    def has_right_steps(self) -> bool:
        """Return whether the wrong weights are all right for some other count of passes."""
        runs = [(replace(trial, epochs=MANY_EPOCHS), seen) for trial, seen in self.wrong]
        found = [
            any(run.gives(seen, weights) for weights in run.steps[:: len(run.x)])
            for run, seen in runs
            if run.converges
        ]
        return bool(found) and all(found)

    def learns(self) -> bool:
        """Return whether its weights separate the samples of most long trials, with some bias."""
        found = []
        for trial, (_, *weights) in zip(self.trials, self.seen, strict=True):
            if trial.epochs == MANY_EPOCHS:
                scores = [sum(map(mul, weights, x)) for x in trial.x]
                labels = [y for _, y in sorted(zip(scores, trial.y, strict=True))]
                found.append(labels == sorted(labels) and any(weights))
        return 2 * sum(found) > len(found)


def answers_in(results: list[Result], trials: Sequence[Trial], way: Convention) -> list[Answers]:
    """Return the answers for each place that could hold the weights in all of the `results`.

    No name is relied on. If one place has the right weights in every trial, it is the one.
    """
    found = [dict(_weights_in(result, len(trials[0].x[0]), way)) for result in results]
    places = [place for place in found[0] if all(place in weights for weights in found)]
    return [Answers(way, trials, [weights[place] for weights in found]) for place in places]


def _weights_in(result: Result, inputs: int, way: Convention) -> Iterator[tuple[str, list[float]]]:
    """Yield each list of weights in a result, bias first, with the name of its place.

    The bias may be one of the list, or a number apart from it, or may be lacking.
    """
    biases = {name: row for name, row in result.items() if len(row) == 1}
    for name, row in result.items():
        if len(row) == inputs + 1:
            yield name, way.ours(row)
        elif len(row) == inputs:
            yield from ((f"{name} and {other}", [*bias, *row]) for other, bias in biases.items())
            yield f"{name} alone", [0, *row]
