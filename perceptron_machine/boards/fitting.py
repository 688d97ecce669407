"""Choosing what goes on a board's chip, and what to give up when that does not fit."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from perceptron_hdl.board.top import BoardConfig
from perceptron_hdl.layers.window import completions
from perceptron_hdl.trainer import TrainingSet
from perceptron_model import protocol
from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.training.job import Job
from perceptron_sim.ports.beats import beats

from ..learning.planning.circuits import CircuitPlan
from .catalog import Board

PACE = 4.0
"""Samples a second in the stand-alone mode: slow enough to watch."""
MIN_DIVISOR, MAX_BAUD_ERROR = 8, 0.015
USUAL_BAUDS = 9_600, 19_200, 57_600, 115_200, 230_400, 460_800, 921_600, 1_000_000, 3_000_000
MAX_SAMPLE_WORDS = 1 << 16
MAX_CLOCKS = 1 << 30
SERIAL_UP_TO = 64
"""Past this many inputs, the serial core's shift registers are no saving."""
ICE40_DSPS, DSP_BITS, SOFT_PRODUCT_BITS = 8, 16, 512


@dataclass(frozen=True)
class Top:
    """A whole chip: the plan's design as fitted to the board, and what goes around it."""

    plan: CircuitPlan
    board: Board
    design: Design
    baud: int
    pace: float
    alone: bool
    must_be_alone: bool

    @property
    def config(self) -> BoardConfig:
        board, job = self.board, self.plan.job
        return BoardConfig(
            board.clock_hz,
            self.baud,
            tuple(led.active_low for led in board.leds),
            board.button.active_low if board.button else None,
            training_set(job, self.design) if job and self.alone else None,
            max(1, round(board.clock_hz / self.pace)) if self.alone else 1,
            tuple((one.name, one.level == "high") for one in board.constants),
        )

    def smaller(self, short: tuple[str, ...]) -> Top | None:
        """The next thing to try when these resources ran out or, with none, timing was missed."""
        design, chosen = self.design, self.plan.chosen
        memory, free = "block RAMs" in short, "core" in chosen and design.lanes == 1
        without_samples = replace(self, alone=False)
        may_drop = self.alone and not self.must_be_alone
        if "single-port RAMs" in short:
            return None
        if "taps" in chosen and design.taps > 1 and not (memory and completions(design)):
            return replace(self, design=replace(design, taps=1))
        if memory and _may_use_spram(self.plan, design, self.board):
            return replace(self, design=replace(design, memory="single-port"))
        if memory and may_drop:
            return without_samples
        if free and design.takes_whole_samples and not memory:
            return replace(self, design=replace(design, core="folded"))
        fits_serial = design.units_at_once == 1 and design.memory == "block"
        if free and fits_serial and design.core != "serial" and design.features <= SERIAL_UP_TO:
            return replace(self, design=replace(design, core="serial"))
        return without_samples if may_drop and "logic cells" in short else None


def fit(
    plan: CircuitPlan,
    board: Board,
    *,
    baud: int | None = None,
    pace: float | None = None,
    alone: bool | None = None,
) -> Top:
    """The first guess, which leaves out only what plainly cannot fit.

    `alone` puts the samples on the chip, with the trainer; by default, if there is room.
    """
    design, job = plan.design, plan.job
    baud, pace = protocol.BAUD if baud is None else baud, PACE if pace is None else pace
    _check_baud(board, baud)
    if not pace > board.clock_hz / MAX_CLOCKS:
        slowest = board.clock_hz / MAX_CLOCKS
        raise InputError(f"`pace` is samples a second, above {slowest:.2g}, and not {pace:g}.")
    if "core" in plan.chosen and design.takes_whole_samples and _too_wide(design, board):
        design = replace(design, core="folded")
    if _may_use_spram(plan, design, board) and _own_kbits(design) > 0.9 * board.ram_kbits:
        design = replace(design, memory="single-port")
    if "taps" in plan.chosen and not completions(design):
        # Each tap has its own copy of the retina, and the link is too slow to need many.
        is_tight = 2 * _own_kbits(design) > board.ram_kbits
        design = replace(design, taps=1 if is_tight else design.taps // design.units_at_once)
    if job is None and alone:
        raise InputError("`alone` puts samples on the chip, so it needs DATA.")
    words = len(job.samples) * design.beats if job else 0
    if alone and words > MAX_SAMPLE_WORDS:
        raise InputError(
            f"On-chip memory takes at most {MAX_SAMPLE_WORDS:,} words, and these samples are "
            f"{words:,}. Use fewer rows, or leave out `alone` and send them from a host."
        )
    kbits = _power_of_two(words) * design.beat_bits / 1024
    room = max(4, 0.9 * board.ram_kbits - _own_kbits(design))
    fits = 0 < words <= MAX_SAMPLE_WORDS and kbits <= room
    return Top(plan, board, design, baud, pace, fits if alone is None else alone, bool(alone))


def training_set(job: Job, design: Design) -> TrainingSet:
    """The job's first pass. Random picks may miss a sample, so they give way to the given order."""
    samples, schedule = job.samples, job.schedule
    count = len(samples)
    order = np.arange(count) if schedule.order == "random" else schedule.passes(count, 0, 1)
    rows = design.input_format.quantize(samples.x[order]).tolist()
    words = tuple(word for row in rows for word in beats(design, row))
    return TrainingSet(words, tuple(samples.targets[order].tolist()))


def _check_baud(board: Board, baud: int) -> None:
    def serves(rate: int) -> bool:
        divisor = round(board.clock_hz / rate)
        error = abs(board.clock_hz / max(1, divisor) / rate - 1)
        return MIN_DIVISOR <= divisor < MAX_CLOCKS and error <= MAX_BAUD_ERROR

    if baud < 1 or not serves(baud):
        rates = ", ".join(map(str, filter(serves, USUAL_BAUDS)))
        raise InputError(
            f"The {board.title}'s {board.clock_hz / 1e6:g} MHz clock cannot make {baud} baud: a "
            f"bit needs {MIN_DIVISOR} or more whole clocks, to within {MAX_BAUD_ERROR:.1%}. "
            f"Give `baud` another rate{': ' * bool(rates)}{rates}."
        )


def _too_wide(design: Design, board: Board) -> bool:
    """Whether a multiplier for every input is plainly too much."""
    products = design.responses * design.features
    x_bits, w_bits = design.input_format.bits, design.weight_format.bits
    if not board.dsp:
        return products * x_bits * w_bits > SOFT_PRODUCT_BITS
    each = -(-x_bits // DSP_BITS) * -(-w_bits // DSP_BITS)
    return board.family == "ice40" and x_bits > 1 and products * each > ICE40_DSPS


def _may_use_spram(plan: CircuitPlan, design: Design, board: Board) -> bool:
    is_open = "memory" in plan.chosen and design.memory == "block"
    return is_open and design.is_sparse and board.has_spram


def _own_kbits(design: Design) -> float:
    """Roughly the block RAM of the machine and the link."""
    slots, room = protocol.slots_for(design)
    bits = 8 * slots * room
    if design.core == "folded" and design.memory == "block":
        bits += design.responses * design.features * design.value_bits
    if design.is_sparse:  # the list of the units that are on
        bits += design.features * design.index_bits
    if design.plugboard and not completions(design):
        bits += design.features * design.plugboard.connections * (design.inputs.bit_length() + 1)
    if design.reset_weights:
        count = _power_of_two(design.responses * (design.features + 1))
        bits += count * design.weight_format.bits
    return bits / 1024


def _power_of_two(count: int) -> int:
    return 1 << (count - 1).bit_length()
