"""Chooses which version of the circuit goes on an FPGA, and a smaller one if that does not fit.

It changes only settings that the user did not give, and never what the circuit learns.
"""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from perceptron_hdl import protocol
from perceptron_hdl.board.top import CONSTANT, BoardConfig
from perceptron_hdl.bus.registers import power_of_two
from perceptron_hdl.layers.window import completions
from perceptron_hdl.trainer import TrainingSet
from perceptron_model.design import Design
from perceptron_model.errors import InputError, plural
from perceptron_model.training.job import Job
from perceptron_sim.ports.beats import beats

from ..learning.planning.circuits import circuit_design, has_data
from .catalog import Board, Pin
from .panel import panel_pins

PACE = 4.0
"""The samples a second that a chip learns with no host: slow enough to watch."""
MIN_DIVISOR, MAX_BAUD_ERROR = 8, 0.015
USUAL_BAUDS = 9_600, 19_200, 57_600, 115_200, 230_400, 460_800, 921_600, 1_000_000, 3_000_000
MAX_SAMPLE_WORDS = 1 << 16
MAX_CLOCKS = 1 << 30
"""The longest wait that the top level can count, for a bit on the line or between two samples."""
SERIAL_UP_TO = 64
"""Past this many inputs, the serial core's shift registers are no saving."""
USABLE_RAM = 0.9
"""Memories never fill their blocks exactly, so only this share of the block RAM counts."""
ICE40_DSPS, DSP_BITS = 8, 16
SOFT_PRODUCT_BITS = 512
"""Without DSPs, multipliers are made of logic cells. This many one-bit products are the limit."""


@dataclass(frozen=True)
class TopLevel:
    """All that goes on an FPGA: the perceptron as fitted to the board, and the circuits around it.

    `alone` says that the chip also holds the samples, and trains itself at `pace` samples a second.
    `must_be_alone` says that the user asked for that, so it cannot be given up to save room.
    `panel` has the pins of its front panel, if any. `baud` is None on a board with no serial line.
    """

    job: Job
    board: Board
    design: Design
    baud: int | None
    pace: float = PACE
    alone: bool = False
    must_be_alone: bool = False
    panel: tuple[Pin, ...] = ()

    def __str__(self) -> str:
        """Describe what is on the FPGA, for messages, as in "the folded core with the link"."""
        design = self.design
        memory = " in single-port RAM" if design.memory == "single-port" else ""
        taps = f" and {plural(design.taps, 'tap')}" if design.plugboard else ""
        parts = {"the link": self.baud, "the samples": self.alone, "the panel": self.panel}
        around = " and ".join(part for part, is_there in parts.items() if is_there)
        return f"the {design.core} core{memory}{taps} with {around}"

    @property
    def controls(self) -> tuple[Pin, ...]:
        """The switches, buttons and lamps. A panel's take the place of the board's own."""
        return self.panel or (*self.board.leds, *filter(None, [self.board.button]))

    @property
    def pins(self) -> Collection[Pin]:
        """All pins of the top level."""
        return self.board.pins_with(self.controls).values()

    @property
    def config(self) -> BoardConfig:
        """The settings of the circuits around the design, as `perceptron_hdl` takes them."""
        board, prefix = self.board, f"{CONSTANT}_"
        return BoardConfig(
            board.clock_hz,
            self.baud,
            {pin.port: pin.active_low for pin in self.controls},
            training_set(self.job, self.design) if self.alone else None,
            max(1, round(board.clock_hz / self.pace)) if self.alone else 1,
            tuple((pin.port.removeprefix(prefix), pin.level == "high") for pin in board.constants),
            self.job.learns,
        )

    def smaller(self, lacking: tuple[str, ...]) -> TopLevel | None:
        """Return a smaller version to try on the chip, or None if nothing more can be given up.

        `lacking` names the resources that ran out. It is empty if the circuit was too slow.
        """
        design, chosen = self.design, self.job.chosen
        lacks_ram = "block RAMs" in lacking
        may_change_core = "core" in chosen and design.lanes == 1
        may_drop_samples = self.alone and not self.must_be_alone
        if "single-port RAMs" in lacking:
            return None
        # The taps of shared patterns read a window of registers, so fewer would save no RAM.
        if "taps" in chosen and design.taps > 1 and not (lacks_ram and completions(design)):
            return replace(self, design=replace(design, taps=1))
        if lacks_ram and _may_use_spram(self.job, design, self.board):
            return replace(self, design=replace(design, memory="single-port"))
        if lacks_ram and may_drop_samples:
            return replace(self, alone=False)
        if may_change_core and design.takes_whole_samples and not lacks_ram:
            return replace(self, design=replace(design, core="folded"))
        can_be_serial = design.units_at_once == 1 and design.memory == "block"
        serial_saves = design.core != "serial" and design.features <= SERIAL_UP_TO
        if may_change_core and can_be_serial and serial_saves:
            return replace(self, design=replace(design, core="serial"))
        return replace(self, alone=False) if may_drop_samples and "logic cells" in lacking else None


def fit(
    job: Job,
    board: Board,
    baud: int | None = None,
    pace: float | None = None,
    alone: bool | None = None,
    panel: bool = False,
) -> TopLevel:
    """Decide what to try first on a board's chip, leaving out only what plainly cannot fit.

    `alone` puts the samples on the chip, which then trains itself at `pace` samples a second. By
    default they go on if there is room. With `panel`, a person teaches it instead.
    """
    if board.rx:
        baud = protocol.BAUD if baud is None else baud
        _check_baud(board, baud)
    elif baud is not None:
        raise InputError(f"The {board.title} has no serial line, so leave out `baud`.")
    top = TopLevel(job, board, _first_design(job, board), baud)
    if panel or not job.learns:
        if pace is not None or alone is not None:
            raise InputError(
                "`pace` and `alone` are for a chip that trains itself, so they cannot go with "
                "`panel` or `predict_only`."
            )
        top = replace(top, panel=tuple(panel_pins(job, board))) if panel else top
    else:
        top = _with_samples(top, PACE if pace is None else pace, alone)
    if not (top.baud or top.alone or top.panel):
        raise InputError(
            f"The {board.title} has no serial line, so no sample could reach this chip. Give "
            "`panel`, or DATA that fits on it, or add [uart] to the board's file."
        )
    return top


def _first_design(job: Job, board: Board) -> Design:
    """Return the job's design, with the settings that the user left open suited to a board."""
    design = circuit_design(job)
    if "core" in job.chosen and design.takes_whole_samples and _lacks_multipliers(board, design):
        design = replace(design, core="folded")
    if _may_use_spram(job, design, board) and _ram_kbits(design) > USABLE_RAM * board.ram_kbits:
        design = replace(design, memory="single-port")
    if "taps" in job.chosen and not completions(design):
        # Each tap has its own copy of the retina, and the link is too slow to need many.
        is_tight = 2 * _ram_kbits(design) > board.ram_kbits
        design = replace(design, taps=1 if is_tight else design.taps // design.units_at_once)
    return design


def _with_samples(top: TopLevel, pace: float, alone: bool | None) -> TopLevel:
    """Put the samples on the chip if `alone` says so or, where it is None, if they fit."""
    job, board, design = top.job, top.board, top.design
    slowest = board.clock_hz / MAX_CLOCKS
    if not pace > slowest:
        raise InputError(f"`pace` is samples a second, above {slowest:.2g}, and not {pace:g}.")
    words = len(job.samples) * design.beats
    if alone and not has_data(job):
        raise InputError("`alone` puts samples on the chip, so it needs DATA.")
    if alone and words > MAX_SAMPLE_WORDS:
        raise InputError(
            f"On-chip memory takes at most {MAX_SAMPLE_WORDS:,} words, and these samples are "
            f"{words:,}. Use fewer rows, or leave out `alone` and send them from a host."
        )
    kbits = power_of_two(words) * design.beat_bits / 1024
    room = max(4, USABLE_RAM * board.ram_kbits - _ram_kbits(design))
    fits = has_data(job) and words <= MAX_SAMPLE_WORDS and kbits <= room
    must = bool(alone) or not top.baud
    return replace(top, pace=pace, alone=fits if alone is None else alone, must_be_alone=must)


def training_set(job: Job, design: Design) -> TrainingSet:
    """Return the samples of a run's first pass, packed for the chip's memory.

    The chip repeats that one pass for ever. A pass of random picks could miss a sample, so in that
    case the samples go in their given order.
    """
    samples, schedule = job.samples, job.schedule
    count = len(samples)
    order = np.arange(count) if schedule.order == "random" else schedule.passes(count, 0, 1)
    rows = design.port_words(samples.x[order]).tolist()
    words = tuple(word for row in rows for word in beats(design, row))
    return TrainingSet(words, tuple(samples.targets[order].tolist()))


def ways_to_shrink(design: Design, lacking: tuple[str, ...], *, alone: bool = False) -> str:
    """Return a sentence that lists the options which would make a design smaller or faster.

    `lacking` names the resources that ran out. It is empty if timing was missed.
    """
    if "single-port RAMs" in lacking:
        return (
            "Those hold 65,536 weights of 16 bits. Try a `weight_format` of 16 bits or fewer, or "
            "fewer `units` or `patterns`."
        )
    lacks_ram, has_units = "block RAMs" in lacking, design.plugboard is not None
    is_long_serial = design.core == "serial" and design.inputs > 16
    helps = {
        "`alone=False`": alone and lacking,
        "`core='pipelined'`": design.core == "parallel" and not lacking,
        "`core='folded'`": design.takes_whole_samples or is_long_serial,
        "`core='serial'`": design.core != "serial" and design.features <= 16,
        "fewer `lanes`": design.lanes > 1,
        "fewer `taps`": design.taps > 1 and not completions(design),
        "`keep='last'`": design.average,
        "fewer `units` or `patterns`, or a narrower `weight_format`": has_units,
        "`patterns` in place of `units`, which need no ROM of wiring": (
            has_units and lacks_ram and not completions(design)
        ),
        "a narrower `input_format` and `weight_format` (see `perceptron size`)": not has_units,
        "a start from zero weights": design.reset_weights and lacks_ram,
    }
    ways = ", or ".join(way for way, would_help in helps.items() if would_help)
    return f"Try {ways}, or a {'larger' if lacking else 'faster'} board."


def _check_baud(board: Board, baud: int) -> None:
    """Refuse a baud rate that the board's clock cannot make, and list some that it can."""

    def can_make(rate: int) -> bool:
        divisor = round(board.clock_hz / rate)
        error = abs(board.clock_hz / max(1, divisor) / rate - 1)
        return MIN_DIVISOR <= divisor < MAX_CLOCKS and error <= MAX_BAUD_ERROR

    if baud < 1 or not can_make(baud):
        rates = ", ".join(str(rate) for rate in USUAL_BAUDS if can_make(rate))
        raise InputError(
            f"The {board.title}'s {board.clock_hz / 1e6:g} MHz clock cannot make {baud} baud: a "
            f"bit needs {MIN_DIVISOR} or more whole clocks, to within {MAX_BAUD_ERROR:.1%}. "
            f"Give `baud` another rate{': ' + rates if rates else ''}."
        )


def _lacks_multipliers(board: Board, design: Design) -> bool:
    """Return whether a multiplier for every weight is plainly too much for the board's chip."""
    products = design.responses * design.features
    x_bits, w_bits = design.input_format.bits, design.weight_format.bits
    if not board.dsp:
        return products * x_bits * w_bits > SOFT_PRODUCT_BITS
    dsps_each = math.ceil(x_bits / DSP_BITS) * math.ceil(w_bits / DSP_BITS)
    return board.family == "ice40" and board.uses_dsps(design) and products * dsps_each > ICE40_DSPS


def _may_use_spram(job: Job, design: Design, board: Board) -> bool:
    """Return whether the weights can move to the chip's large single-port RAM.

    They do not if the user chose the kind of memory.
    """
    is_open = "memory" in job.chosen and design.memory == "block"
    return is_open and job.learns and design.is_sparse and board.has_spram


def _ram_kbits(design: Design) -> float:
    """Estimate the block RAM that a design and its serial link take, without any samples."""
    slots, slot_bytes = protocol.slots_for(design)
    bits = 8 * slots * slot_bytes
    if design.core == "folded" and design.memory == "block":  # the weights
        bits += design.responses * design.features * design.value_bits
    if design.is_sparse:  # the list of the units that are on
        bits += design.features * design.index_bits
    if design.plugboard and not completions(design):  # the ROM of wiring
        bits += design.features * design.plugboard.connections * (design.inputs.bit_length() + 1)
    if design.reset_weights:  # the ROM of start weights
        bits += power_of_two(math.prod(design.shape)) * design.weight_format.bits
    return bits / 1024
