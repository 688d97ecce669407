"""Seeded faults between a host and the virtual board, and what the driver makes of them."""

from __future__ import annotations

import random
import time
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from perceptron_hdl.board.top import DEBOUNCE_SECONDS, BoardConfig
from perceptron_model.errors import ToolError
from perceptron_model.training.job import Job
from perceptron_model.training.models import FixedModel
from perceptron_model.training.passes import train
from perceptron_model.training.run import Run
from perceptron_sim.board.chip import Chip
from perceptron_sim.board.virtual_board import Transport, Unplugged, VirtualBoard
from perceptron_sim.engines.board import open_board

Verdict = Literal["exact", "error", "wrong"]
KINDS = "drop", "corrupt", "double", "noise", "baud", "button", "power", "unplug"
BAUD_ERROR = 0.02
NOISE_FAULTS = 4


class FaultyTransport(Transport):
    """One of `KINDS`, at a seeded place in the first `sent` or `received` bytes of a run.

    `noise` is several dropped, corrupted and doubled bytes, in both directions and under a baud
    error. `struck` says whether the fault came to pass.
    """

    def __init__(self, kind: str, seed: int, sent: int, received: int) -> None:
        self._random = rng = random.Random(f"{kind} {seed}")
        self.struck = kind == "baud"
        if kind in ("baud", "noise"):
            self.baud_error = rng.choice([-BAUD_ERROR, BAUD_ERROR])
        kinds = {"noise": rng.choices(KINDS[:3], k=NOISE_FAULTS), "baud": []}.get(kind, [kind])
        self._due: dict[tuple[int, int], str] = {}
        for one in kinds:
            side = rng.randrange(2)
            first = rng.randrange((sent, received)[side])
            burst = rng.choice([1, 1, 1, 2, 5]) if one in KINDS[:3] else 1
            self._due |= {(side, first + n): one for n in range(burst)}
        self._passed = [0, 0]
        self._release_at = 0.0

    def to_board(self, data: bytes, chip: Chip) -> bytes:
        chip.pressed = chip.seconds < self._release_at
        return self._carry(0, data, chip)

    def to_host(self, data: bytes, chip: Chip) -> bytes:
        return self._carry(1, data, chip)

    def _carry(self, side: int, data: bytes, chip: Chip) -> bytes:
        out = bytearray()
        for place, byte in enumerate(data, self._passed[side]):
            kind = self._due.get((side, place))
            self.struck |= kind is not None
            if kind == "unplug":
                raise Unplugged
            if kind == "power":
                chip.power_cycle()
            elif kind == "button":
                self._release_at = chip.seconds + 1.5 * DEBOUNCE_SECONDS
            elif kind == "corrupt":
                byte ^= self._random.randrange(1, 256)
            out += bytes([byte]) * {"drop": 0, "double": 2}.get(kind or "", 1)
        self._passed[side] += len(data)
        return bytes(out)


@dataclass(frozen=True)
class Ending:
    """How a run ended, after how long, and how many bytes went each way."""

    verdict: Verdict
    message: str
    seconds: float
    sent: int
    received: int


def rehearse(job: Job, config: BoardConfig, cable: Transport | None = None) -> Ending:
    """Run the job through a virtual board, and only then compare it with the bit-exact model.

    No model runs beside the driver here, so that a wrong trace would get through and be seen.
    """
    wanted = _all_of(train(job, FixedModel(job.design), trace=True))
    with Chip(job.design, config) as chip, VirtualBoard(chip, cable).running() as board:
        started, message = time.monotonic(), ""
        try:
            with closing(open_board(job.design, board.port, config.baud)) as engine:
                exact = _all_of(train(job, engine, trace=True)) == wanted
        except ToolError as error:
            exact, message = False, str(error)
        seconds = time.monotonic() - started
    verdict: Verdict = "error" if message else "exact" if exact else "wrong"
    return Ending(verdict, message, seconds, board.sent, board.received)


def _all_of(run: Run) -> tuple[object, ...]:
    assert run.trace is not None
    rows = [line for line in run.trace.lines() if not line.startswith("# engine")]
    return rows, run.summary() | {"engine": None}
