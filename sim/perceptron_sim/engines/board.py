"""The `board` engine: a chip, or a virtual one, at the far end of a serial port.

The board reports the weights after every correction, so the host always knows those after the last
sample that was answered. After any fault it resets the machine, loads them, and goes on from the
next sample. No correction is thus applied twice, whether or not the lost request was carried out.
A board that knows TRAIN may leave those weights out. The host then reads them now and then, and
after a fault also sends again the samples that it has taught since.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from typing import TypeVar

import numpy as np

from perceptron_model import protocol
from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.formats import Array
from perceptron_model.protocol import Command, Identity
from perceptron_model.samples import Samples
from perceptron_model.training.learner import Answers

from .bench import Bench, Seen
from .serial_link import LineFault, Request, Session, known_ports

T = TypeVar("T")
Result = tuple[int, int, int, int]
BATCH_SECONDS = 4
"""The line idles between calls, so each call should keep it busy for about this long."""
MOST_UNREAD = 10_000
"""After TRAIN has taught this many samples, the weights are read, so that a fault costs no more."""


def open_board(design: Design, port: str | None = None, baud: int | None = None) -> BoardEngine:
    session = _session(port, baud)
    try:
        return BoardEngine(design, session)
    except BaseException:
        session.close()
        raise


def _session(port: str | None, baud: int | None) -> Session:
    if not port:
        raise InputError(f"Name the board's serial port with `port`. {known_ports()}")
    return Session(port, baud)


def _persist(session: Session, attempt: Callable[[], T]) -> T:
    while True:
        try:
            result = attempt()
        except LineFault as fault:
            session.endure(fault)
        else:
            session.progressed()
            return result


def _read_values(session: Session, design: Design, addresses: list[int]) -> list[int]:
    records = [protocol.field(address, design.address_bits) for address in addresses]
    requests = session.batches(Command.READ, records, protocol.size(design.value_bits))
    data = b"".join(_whole(*answered) for answered in session.exchange(requests))
    return protocol.values(data, design.value_bits)


def _whole(request: Request, payload: bytes) -> bytes:
    if len(payload) != request.most:
        raise LineFault("a reply has the wrong length")
    return payload


def differences(on_board: Identity, wanted: Identity) -> list[str]:
    theirs, ours = on_board.described(), wanted.described()
    found = []
    for name in ours | theirs:
        if name not in ours:
            found.append(f"it has {theirs[name]}, and this run does not")
        elif name not in theirs:
            found.append(f"this run has {ours[name]}, and it does not")
        elif theirs[name] != ours[name] and (name != "wiring" or on_board.units == wanted.units):
            found.append(f"it has {theirs[name]}, and this run {ours[name]}")
    return found


class BoardEngine(Bench):
    name = "board"

    def __init__(self, design: Design, session: Session) -> None:
        super().__init__(design)
        self._session = session
        busiest = max(protocol.sample_bytes(design), protocol.result_bytes(design))
        self.batch_size = max(16, BATCH_SECONDS * session.baud // protocol.BITS_PER_BYTE // busiest)
        self._weights = np.zeros(design.shape, np.int64)
        # Sums cannot be loaded. These are the last read, and those that the last reset wiped out.
        self._sums = self._wiped = np.zeros(design.shape, object)
        self._in_step = self._omits = False
        self._unread: list[bytes] = []  # the samples that were learned after `_weights`
        _persist(session, self._greet)
        session.faults = 0  # a board may well have been in mid-frame when the port opened

    def close(self) -> None:
        self._session.close()

    def __exit__(self, *failure: object) -> None:
        self.close()
        if (faults := self._session.faults) and not failure[0]:
            warnings.warn(
                f"The link to the board was interrupted {faults} time{'s' * (faults > 1)}. Each "
                "time, the run went on from the last sample answered, so the trace is exact.",
                stacklevel=2,
            )

    def _greet(self) -> None:
        session = self._session
        if found := differences(session.greet().identity, Identity.of(self.design)):
            raise InputError(
                f"The board on {session.port} holds another design: {'; '.join(found)}. Give the "
                "data and options that it was built with, or build and flash this design."
            )

    def _reliably(self, work: Callable[[], T]) -> T:
        def attempt() -> T:
            in_step, self._in_step = self._in_step, False
            if not in_step:
                self._greet()
                self._reset_and_load(self.design.addresses(), self._weights.ravel().tolist())
                self._wiped = self._sums
                self._stream(Command.TRAIN, self._unread, Seen(), self._weights.copy())
            result = work()
            self._in_step = True
            return result

        return _persist(self._session, attempt)

    def _reset_and_load(self, addresses: list[int], values: list[int]) -> None:
        design, session = self.design, self._session
        records = [
            protocol.field(address, design.address_bits)
            + protocol.field(value, design.weight_format.bits)
            for address, value in zip(addresses, values, strict=True)
        ]
        loads = session.batches(Command.LOAD, records, 0)
        for answered in session.exchange([Request(Command.RESET), *loads]):
            _whole(*answered)

    def load(self, weights: Array) -> None:
        """Loads every weight, as a bitstream may wake up with any."""
        self._weights = np.array(weights, np.int64)
        self._sums = np.zeros(self.design.shape, object)
        self._in_step, self._omits, self._unread = False, False, []
        self._reliably(lambda: None)

    def omit_weights(self) -> bool:
        assert self._session.greeting
        self._omits = self._session.greeting.trains and not self.design.average
        return self._omits

    def _read(self, addresses: list[int]) -> list[int]:
        return _read_values(self._session, self.design, addresses)

    def read(self, *, sums: bool = False) -> Array:
        if not sums:
            return self._reliably(super().read)
        totals = self._reliably(self._read_sums)
        return self._words(totals.tolist(), self.design.value_bits)

    def _read_sums(self) -> Array:
        return np.asarray(self._wiped + super().read(sums=True).astype(object))

    def present(
        self, samples: Samples, order: Array, *, learn: bool, pass_length: int = 0
    ) -> Answers:
        design = self.design
        summing, omitting = design.average and learn, self._omits and learn
        if (summing or omitting) and pass_length:  # samples past a clean pass would leave a mark
            order = order[:pass_length]
        used, places = np.unique(order, return_inverse=True)
        table = protocol.sample_records(design, self._inputs(samples)[used], samples.targets[used])
        records = [table[place] for place in places.tolist()]
        command, seen = Command.LEARN if learn else Command.PREDICT, Seen()

        def whole_or_nothing() -> Seen:
            """The sums are known only where they are read, so a fault goes back to the start."""
            fresh, weights = Seen(), self._weights.copy()
            self._stream(command, records, fresh, weights)
            self._sums, self._weights = self._read_sums(), weights
            return fresh

        if summing:
            return self._answers(self._reliably(whole_or_nothing))
        if omitting:
            return self._answers(self._train(records))
        overshot = self._reliably(
            lambda: self._stream(command, records, seen, self._weights, pass_length)
        )
        self._in_step = not overshot
        return self._answers(seen)

    def _train(self, records: list[bytes]) -> Seen:
        """Teach without hearing the weights. A fault goes back to where they were last read."""

        def whole_or_nothing() -> Seen:
            seen = Seen()
            self._stream(Command.TRAIN, records, seen, self._weights.copy())
            return seen

        seen = self._reliably(whole_or_nothing)
        self._unread += records
        if len(self._unread) >= MOST_UNREAD:
            self._weights, self._unread = self.read(), []
        return seen

    def _stream(
        self, command: Command, records: list[bytes], seen: Seen, weights: Array, stop: int = 0
    ) -> bool:
        """Send the records that `seen` lacks, and keep it and `weights` up to date.

        Stops after a clean pass of length `stop`. Returns whether the samples that were by then
        under way changed the board's weights.
        """
        design, session, results = self.design, self._session, seen.results
        corrections = design.responses * (command == Command.LEARN)
        most = protocol.result_bytes(design) + corrections * protocol.correction_bytes(design)

        def finished() -> bool:
            whole = bool(stop and results) and len(results) % stop == 0
            return whole and not any(corrected for _, _, corrected, _ in results[-stop:])

        overshot, done = False, finished()
        requests = session.batches(command, records[len(results) :], most)
        wanted = takewhile(lambda _: not done, requests)
        for request, payload in session.exchange(wanted):
            for result, rows in self._parse(payload, len(request.records), command):
                if done:
                    overshot |= bool(rows)
                    continue
                results.append(result)
                for unit, row in rows.items():
                    seen.values += row
                    weights[unit] = row
                done = finished()
            if weights is self._weights:
                session.progressed()
        return overshot

    def _parse(
        self, data: bytes, count: int, command: Command
    ) -> list[tuple[Result, dict[int, list[int]]]]:
        """Each result, with the weights of the units that it corrected, if they were sent."""
        design, found, at = self.design, [], 0
        result_bytes, row_bytes = protocol.result_bytes(design), protocol.correction_bytes(design)
        for _ in range(count):
            result, rows = protocol.read_result(design, data[at : at + result_bytes]), {}
            at += result_bytes
            for unit in range(result[2].bit_length() * (command != Command.TRAIN)):
                if result[2] >> unit & 1:
                    rows[unit] = protocol.values(
                        data[at : at + row_bytes], design.weight_format.bits
                    )
                    at += row_bytes
            found.append((result, rows))
        if at != len(data):
            raise LineFault("a reply has the wrong length")
        return found


@dataclass(frozen=True)
class Status:
    """A board's design, its trainer's counters, and its raw weights, a row per response unit."""

    identity: Identity
    passes: int
    corrections: int
    converged: bool
    weights: Array


def board_status(port: str | None, baud: int | None = None) -> Status:
    """Ask a board what it holds, without changing it. Its trainer goes on between the requests."""
    session, step = _session(port, baud), protocol.size(protocol.COUNTER_BITS)

    def ask() -> Status:
        identity = session.greet().identity
        design = identity.design()
        (answered,) = session.exchange([Request(Command.COUNTERS, most=2 * step + 1)])
        data = _whole(*answered)
        passes, corrections = (int.from_bytes(data[n : n + step], "little") for n in (0, step))
        weights = np.reshape(_read_values(session, design, design.addresses()), design.shape)
        return Status(identity, passes, corrections, bool(data[-1]), weights)

    try:
        return _persist(session, ask)
    finally:
        session.close()
