"""The scoreboard, which checks a circuit's answers against a software model of its arithmetic.

That model is bit-exact, so any difference is a defect.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from perceptron_model.errors import CircuitError
from perceptron_model.formats import Array
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers, Learner
from perceptron_model.training.models import FixedModel

SAMPLES_PER_READ = 32
"""While readback is skipped, the weights are read after this many samples for each weight."""


class Mismatch(CircuitError):
    """The error for the first value in which a circuit and the bit-exact model differ."""

    def __init__(self, place: str, field: str, circuit: str, model: str) -> None:
        super().__init__(
            f"The circuit differs from the bit-exact model {place}: "
            f"{field} is {circuit}, and should be {model}."
        )
        self.place, self.field, self.circuit, self.model = place, field, circuit, model

    def __reduce__(self) -> tuple[object, ...]:
        """Let the error be pickled, so that it can come back from another process."""
        state = {**vars(self), "args": self.args}
        return Mismatch, (self.place, self.field, self.circuit, self.model), state


@dataclass
class _Unread:
    """A checkpoint for finding where a circuit went wrong while its weights were not being read.

    `weights` were read after `learned` samples, and `taught` holds the samples presented since.
    """

    weights: Array
    learned: int
    taught: list[tuple[Samples, Array]] = field(default_factory=list)


class Scoreboard(Learner):
    """A wrapper around a circuit that checks each of its answers against the bit-exact model.

    A difference raises `Mismatch`. Every score and flag is checked, and so are the weights after
    each correction. After `skip_readback`, the weights are read only now and then, to save time. If
    something differs then, the samples since the last read are run again to find the first fault.
    """

    def __init__(self, circuit: Learner) -> None:
        super().__init__(circuit.design)
        self.circuit, self.name, self.batch_size = circuit, circuit.name, circuit.batch_size
        self._model = FixedModel(circuit.design)
        self._learned = 0
        self._unread: _Unread | None = None

    def close(self) -> None:
        self.circuit.close()

    def __exit__(self, *failure: object) -> None:
        self.circuit.__exit__(*failure)

    def load(self, weights: Array) -> None:
        self.circuit.load(weights)
        self._model.load(weights)
        self._learned, self._unread = 0, None

    def skip_readback(self) -> None:
        if not self._unread and self.circuit.omit_weights():
            self._unread = _Unread(self._model.read(), self._learned)

    def read(self, *, sums: bool = False) -> Array:
        got, wanted = self.circuit.read(sums=sums), self._model.read(sums=sums)
        if (got != wanted).any():
            self._go_back()
            response, index = np.argwhere(got != wanted)[0]
            text = self.design.weight_format.text
            raise Mismatch(
                f"when read after {self._learned:,} samples",
                self._field(f"the sum of w{index}" if sums else f"w{index}", response),
                text(got[response, index]),
                text(wanted[response, index]),
            )
        if self._unread and not sums:
            self._unread = _Unread(got, self._learned)
        return got

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        got = self.circuit.present(samples, order, learn=learn, pass_length=pass_length)
        order = order[: len(got.scores)]
        wanted = self._model.present(samples, order, learn=learn)
        if self._unread and learn:
            self._unread.taught.append((samples, order))
        if found := self._first_difference(got, wanted):
            self._go_back()
            row, *rest = found
            passes = (self._learned + row) // len(samples) + 1
            place = f"at pass {passes}," if learn else "when only predicting"
            raise Mismatch(f"{place} sample {order[row] + 1}", *rest)
        self._learned += len(order) if learn else 0
        if not self._unread:
            return got
        if self._learned - self._unread.learned >= SAMPLES_PER_READ * self._unread.weights.size:
            self.read()
        # The circuit gave no weights. Training needs them only to notice a cycle.
        return replace(got, weights=wanted.weights)

    def _go_back(self) -> None:
        """Run the samples since the weights were last read again, now checking every correction.

        This raises `Mismatch` at the first fault. It returns if the fault does not happen again.
        """
        if self._unread:
            again = Scoreboard(self.circuit)
            again.load(self._unread.weights)
            again._learned = self._unread.learned
            for samples, order in self._unread.taught:
                again.present(samples, order, learn=True)

    def _field(self, name: str, response: int) -> str:
        """Return a value's name for a message, saying which class's it is if there are several."""
        return name if self.design.responses == 1 else f"{name} of response unit {response + 1}"

    def _first_difference(self, got: Answers, wanted: Answers) -> tuple[int, str, str, str] | None:
        """Return the circuit's first wrong value, as (sample's row, name, its text, the right
        text).

        Return None if all are right. If one sample has several, the one computed first is chosen,
        such as the score before the weights.
        """
        design = self.design
        assert got.predictions is not None
        predictions = got.predictions[:, None], design.predictions(wanted.scores)[:, None]
        fields = [
            ("score", got.scores, wanted.scores),
            ("corrected", got.corrected, wanted.corrected),
            ("prediction", *predictions),
            ("overflow", got.overflow, wanted.overflow),
        ]
        found = []
        for name, a, b in fields:
            if not np.array_equal(a, b):
                row, k = np.argwhere(a != b)[0]
                field = name if name == "prediction" else self._field(name, k)
                text = design.score_format.text if name == "score" else "{:d}".format
                found.append((int(row), field, text(int(a[row, k])), text(int(b[row, k]))))
        shared = min(len(got.weights), len(wanted.weights))
        a, b, text = got.weights[:shared], wanted.weights[:shared], design.weight_format.text
        if not np.array_equal(a, b):
            made, j = np.argwhere(a != b)[0]
            row, k = min(tuple(np.argwhere(side.corrected)[made]) for side in (got, wanted))
            found.append((int(row), self._field(f"w{j}", k), text(a[made, j]), text(b[made, j])))
        return min(found, key=lambda difference: difference[0], default=None)
