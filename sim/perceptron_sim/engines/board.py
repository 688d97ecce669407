"""The `board` engine, which trains the perceptron on a real or virtual board over a serial port.

It survives lost or damaged messages. The computer remembers the last weights that it saw, and the
samples sent since. After a fault it resets the board, loads those weights, and sends those samples
again. So no correction is applied twice, even if the lost request was carried out.

With the command LEARN, the board reports the weights after every correction, so no answered sample
is sent again. With TRAIN it leaves them out, and the computer reads them now and then.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from contextlib import ExitStack, closing
from itertools import takewhile
from typing import Any, TypeVar

import numpy as np

from perceptron_hdl import protocol
from perceptron_hdl.protocol import Command, Identity
from perceptron_model.design import Design
from perceptron_model.errors import InputError, plural
from perceptron_model.formats import Array, integer_type
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers

from .bench import Bench, ObservedSteps
from .serial_link import BoardRequest, LineFault, SerialLink

T = TypeVar("T")
BATCH_SECONDS = 4
"""The line idles between calls, so each call should keep it busy for about this long."""
MOST_UNREAD = 10_000
"""After TRAIN has taught this many samples, the weights are read, so that a fault costs no more."""


class BoardEngine(Bench):
    """The engine that runs the circuit on a board, and recovers from faults on the serial line."""

    name = "board"

    def __init__(self, design: Design, port: str | None = None, baud: int | None = None) -> None:
        super().__init__(design)
        # The last weights that the host knows, and the samples that were taught after them.
        self._weights = np.zeros(design.shape, np.int64)
        self._unread: list[bytes] = []
        # Sums cannot be loaded. These are the last read, and those that the last reset wiped out.
        self._sums = self._wiped = np.zeros(design.shape, object)
        self._must_restore = True
        with ExitStack() as stack:
            self._link = link = stack.enter_context(closing(SerialLink(port, baud)))
            link.retry(self._greet)
            self._resources = stack.pop_all()
        link.faults = 0  # a board may well have been in mid-frame when the port opened
        busiest = max(protocol.sample_bytes(design), protocol.result_bytes(design))
        self.batch_size = max(16, BATCH_SECONDS * link.baud // protocol.BITS_PER_BYTE // busiest)

    def __exit__(self, *failure: Any) -> None:
        self.close()
        if (faults := self._link.faults) and not failure[0]:
            warnings.warn(
                f"The link to the board was interrupted {plural(faults, 'time')}. "
                "Each time, the run went on from the last sample answered, so the trace is exact.",
                stacklevel=2,
            )

    def _greet(self) -> None:
        """Open a session with the board, and refuse a board that holds another design."""
        greeting = self._link.greet()
        # TRAIN waits for the line after each pass, which only many weights make worth while.
        self._can_omit = greeting.trains and self.design.is_sparse and not self.design.average
        self._identity = identity = greeting.identity
        if found := protocol.differences(
            identity, Identity.of(self.design, learns=identity.learns)
        ):
            raise InputError(
                f"The board on {self._link.port} holds another design: {'; '.join(found)}. Give "
                "the data and options that it was built with, or build and flash this design."
            )

    def _only_predicts(self) -> InputError:
        """Return the error for a run that a board with fixed weights cannot serve."""
        return InputError(
            f"The board on {self._link.port} only predicts, and its weights are fixed. Use "
            "`perceptron predict` with the model that it was built from."
        )

    def _reliably(self, work: Callable[[], T]) -> T:
        """Do some work on the board. After each fault, restore the board's state and try again."""

        def attempt() -> T:
            if self._must_restore:
                self._greet()
                self._reset_and_load(self.design.addresses(), self._weights.ravel().tolist())
                self._wiped = self._sums
                self._stream(Command.TRAIN, self._unread, ObservedSteps(), self._weights.copy())
            self._must_restore = True  # which stays so if the work fails
            result = work()
            self._must_restore = False
            return result

        return self._link.retry(attempt)

    def _reset_and_load(self, addresses: list[int], values: list[int]) -> None:
        if not self._identity.learns:
            if protocol.weights_checksum(values) != self._identity.fixed_weights:
                raise self._only_predicts()
            return
        address_bits, weight_bits = self.design.address_bits, self.design.weight_format.bits
        records = [
            protocol.field(address, address_bits) + protocol.field(value, weight_bits)
            for address, value in zip(addresses, values, strict=True)
        ]
        self._link.ask([BoardRequest(Command.RESET), *self._link.batches(Command.LOAD, records, 0)])

    def _read(self, addresses: list[int]) -> list[int]:
        if not self._identity.learns:
            raise self._only_predicts()
        return read_values(self._link, self.design, addresses)

    def load(self, weights: Array) -> None:
        """Send all of these weights to the board."""
        # Every weight is loaded, as the board may have been built to reset them to any values.
        self._weights = np.array(weights, np.int64)
        self._sums = np.zeros(self.design.shape, object)
        self._must_restore, self._omits, self._unread = True, False, []
        self._reliably(lambda: None)

    def read(self, *, sums: bool = False) -> Array:
        if sums:
            return self._reliably(self._read_sums).astype(integer_type(self.design.value_bits))
        return self._reliably(super().read)

    def _read_sums(self) -> Array:
        """Return each weight's running sum, for averaging.

        Recovering from a fault resets the board's sums, so what they held before is added back.
        """
        return np.asarray(self._wiped + super().read(sums=True).astype(object))

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        design, command = self.design, Command.PREDICT
        if learn and not self._identity.learns:
            raise self._only_predicts()
        if learn:
            command = Command.TRAIN if self._omits else Command.LEARN
        summing = design.average and learn
        # Sums, and the weights under TRAIN, are known only where they are read. So a fault then
        # goes back to the first of these samples, and none is sent past a pass that may be clean.
        starts_over = summing or command == Command.TRAIN
        if starts_over and pass_length:
            order = order[:pass_length]
        used, places = np.unique(order, return_inverse=True)
        words = design.port_words(samples.x[used])
        table = protocol.sample_records(design, words, samples.targets[used])
        records, observed = [table[place] for place in places.tolist()], ObservedSteps()

        def attempt() -> bool:
            nonlocal observed
            weights = self._weights
            if starts_over:
                observed, weights = ObservedSteps(), weights.copy()
            overshot = self._stream(command, records, observed, weights, pass_length)
            if summing:
                self._sums, self._weights = self._read_sums(), weights
            return overshot

        self._must_restore = self._reliably(attempt)
        if command == Command.TRAIN:
            self._unread += records
            if len(self._unread) >= MOST_UNREAD:
                self._weights, self._unread = self.read(), []
        return self._answers(observed)

    def _stream(
        self,
        command: Command,
        records: list[bytes],
        observed: ObservedSteps,
        weights: Array,
        pass_length: int = 0,
    ) -> bool:
        """Send the board each encoded sample in `records` that it has not answered yet.

        Its answers go into `observed`, and its new weights into `weights`. With a `pass_length`,
        sending stops after a pass with no correction. Samples are sent ahead of their answers, so
        a few too many may have gone out. Return whether those changed the board's weights.
        """
        design, results = self.design, observed.results
        most = protocol.result_bytes(design)
        if command == Command.LEARN:
            most += design.responses * protocol.correction_bytes(design)

        def converged() -> bool:
            """Return whether the results end with a whole pass that has no correction."""
            whole = bool(pass_length and results) and len(results) % pass_length == 0
            return whole and not any(corrected for _, _, corrected, _ in results[-pass_length:])

        overshot, done = False, converged()
        requests = self._link.batches(command, records[len(results) :], most)
        wanted = takewhile(lambda _: not done, requests)
        for request, payload in self._link.exchange(wanted):
            answers = protocol.read_answers(design, command, len(request.records), payload)
            if answers is None:
                raise LineFault("a reply has the wrong length")
            for result, rows in answers:
                if done:
                    overshot |= bool(rows)
                    continue
                results.append(result)
                for unit, row in rows.items():
                    observed.values += row
                    weights[unit] = row
                done = converged()
            if weights is self._weights:
                self._link.note_progress()
        return overshot


def read_values(link: SerialLink, design: Design, addresses: list[int]) -> list[int]:
    """Read the fixed-point integer at each address of a board's weight port."""
    records = [protocol.field(address, design.address_bits) for address in addresses]
    requests = link.batches(Command.READ, records, protocol.size(design.value_bits))
    return protocol.values(link.ask(requests), design.value_bits)
