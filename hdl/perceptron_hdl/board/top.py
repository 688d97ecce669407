"""An FPGA board's top level, which wires the perceptron, trainer and serial link to its pins."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from types import SimpleNamespace

from myhdl import always, always_comb, block

from perceptron_model.design import Design

from .. import wires
from ..conversion.marks import zero_at_power_on
from ..machine import exported_machine
from ..ports import ResultPort, SamplePort, WeightPort, port_list, rewired, wires_by_name
from ..trainer import Counters, TrainingSet, trainer
from ..wires import (
    Block,
    Wire,
    bit,
    constant,
    copy,
    counter,
    either,
    field,
    join,
    module,
    named,
    unsigned,
    wrapping_counter,
)
from .harness import INSTANCE
from .link import Arbitration, link
from .link.uart import synchroniser

MODULE = "perceptron_board"
POWER_ON_CLOCKS = 256
"""The reset lasts this many clocks after configuration, as block RAM needs a few microseconds."""
DEBOUNCE_SECONDS = 0.01
LEDS = "correction", "converged", "host", "pass"
"""These are the things that led0, led1 and so on show."""
CONSTANT = "constant"
"""The name of a port that is held at one level starts with this, so it can never be a keyword."""


@dataclass(frozen=True)
class BoardConfig:
    """The settings of an FPGA board's top level: its clock, baud rate, pins and built-in samples.

    `leds` has an entry for each LED, which is True if it is active low. `button` says the same of
    the button, or is None if there is none. `constants` lists output pins that never change, as
    (name, whether it is high).

    With a `training_set`, the board trains by itself, on one sample every `pace_clocks`.
    """

    clock_hz: int
    baud: int
    leds: tuple[bool, ...] = (False,) * len(LEDS)
    button: bool | None = False
    training_set: TrainingSet | None = None
    pace_clocks: int = 1
    constants: tuple[tuple[str, bool], ...] = ()

    @property
    def divisor(self) -> int:
        """The number of clocks that one bit lasts on the serial line."""
        return round(self.clock_hz / self.baud)


@block
def power_on(clk: Wire, reset: Wire) -> Block:
    """A counter holds `reset` high for the first clocks after the FPGA starts."""
    age = counter(2 * POWER_ON_CLOCKS)

    @always(clk.posedge)
    def wait() -> None:
        if age < POWER_ON_CLOCKS:
            age.next = age + 1

    @always_comb
    def tell() -> None:
        reset.next = age < POWER_ON_CLOCKS

    return wait, tell, zero_at_power_on(age)


@block
def polarity(source: Wire, out: Wire, active_low: bool) -> Block:
    """A pin's signal is inverted if the pin is active low, and else passed on unchanged."""

    @always_comb
    def logic() -> None:
        out.next = not source if active_low else source

    return logic


@module
def debouncer(clk: Wire, reset: Wire, pin: Wire, pressed: Wire, clocks: int) -> Block:
    """A debouncer passes on a button's new level only once it has been steady for `clocks` clocks.

    Ports:
        pin: The button, high when it is down.
        pressed: The same, without the bounces.
    """
    level, held, last = bit(), counter(clocks), clocks - 1

    @always(clk.posedge)
    def follow() -> None:
        if reset:
            pressed.next = False
            held.next = 0
        elif level == pressed:
            held.next = 0
        elif held == last:
            pressed.next = level
            held.next = 0
        else:
            held.next = held + 1

    return named("pin", synchroniser(clk, pin, level)), follow


@block
def resets(clk: Wire, button: Wire, reset: Wire, config: BoardConfig) -> Block:
    """The board's reset is high after power-on, and while the button is down."""
    if config.button is None:
        return named("power", power_on(clk, reset))
    waking, down, pressed = bit(), bit(), bit()
    clocks = max(2, round(config.clock_hz * DEBOUNCE_SECONDS))
    return (
        named("power", power_on(clk, waking)),
        named("polarity", polarity(button, down, config.button)),
        named("button", debouncer(clk, waking, down, pressed, clocks)),
        named("any", either(waking, pressed, reset)),
    )


@block
def paced_trainer(
    clk: Wire,
    reset: Wire,
    host: SamplePort,
    host_result: ResultPort,
    sample: SamplePort,
    result: ResultPort,
    control: Arbitration,
    counters: Counters,
    design: Design,
    config: BoardConfig,
) -> Block:
    """The on-chip trainer presents samples at a steady pace, and pauses for a host computer's
    requests. It stops once the host resets the perceptron, loads a weight or teaches it.

    `host` and `host_result` are the serial link's side of the ports, and `sample` and `result` the
    perceptron's.
    """
    assert config.training_set
    own, own_result = SamplePort(design), rewired(result, ready=bit())
    timer, go, busy, last = counter(config.pace_clocks), bit(), bit(), config.pace_clocks - 1

    @always_comb
    def share() -> None:
        go.next = timer == last and not control.active and not control.hosted
        control.free.next = not busy
        sample.valid.next = own.valid or host.valid
        sample.data.next = own.data if busy else host.data
        sample.target.next = own.target if busy else host.target
        sample.learn.next = own.learn if busy else host.learn
        result.ready.next = own_result.ready or host_result.ready

    offer = rewired(own, ready=sample.ready)
    teacher = trainer(clk, reset, go, busy, offer, own_result, counters, config.training_set)
    pace = wrapping_counter(clk, reset, True, timer, last)
    return named("trainer", teacher), named("pace", pace), share


@block
def led_driver(
    clk: Wire,
    reset: Wire,
    result: ResultPort,
    hosted: Wire,
    counters: Counters,
    pins: Sequence[Wire],
    active_low: Sequence[bool],
) -> Block:
    """The LEDs show how training goes. If there is only one, it flickers with corrections, and
    stays on once training has converged.
    """
    flags, corrected, odd, first = unsigned(len(result.corrected)), bit(), bit(), bit()

    @always(clk.posedge)
    def notice() -> None:
        if reset:
            corrected.next = False
        elif result.valid:
            corrected.next = flags != 0

    blocks = [named("flagged", join((result.corrected,), flags)), notice]
    shown = corrected, counters.converged, hosted, odd
    if len(pins) == 1:
        blocks.append(named("lone", either(corrected, counters.converged, first)))
    if len(pins) == len(LEDS):
        blocks.append(named("parity", field(counters.passes, 0, 1, odd)))
    for n, pin in enumerate(pins):
        source = shown[n] if len(pins) > 1 else first
        blocks.append(named(f"lamp{n}", polarity(source, pin, active_low[n])))
    return blocks


@block(skipname=True)
def board(
    clk: Wire,
    rx: Wire,
    tx: Wire,
    button: Wire,
    leds: Sequence[Wire],
    design: Design,
    config: BoardConfig,
) -> Block:
    """The perceptron is wired to the serial link, the LEDs and any on-chip trainer."""
    reset, restart, control, counters = bit(), bit(), Arbitration(), Counters()
    sample, result, weight = SamplePort(design), ResultPort(design), WeightPort(design)
    by_name = wires_by_name(clk, restart, sample, result, weight)
    blocks = [
        named("resets", resets(clk, button, reset, config)),
        named("restarts", either(reset, control.clear, restart)),
        named("core", exported_machine("perceptron", INSTANCE, port_list(design), by_name)),
    ]
    host, answer = sample, result  # the link's side of the machine's ports
    if config.training_set:
        host, answer = rewired(SamplePort(design), ready=sample.ready), rewired(result, ready=bit())
        training = paced_trainer(
            clk, restart, host, answer, sample, result, control, counters, design, config
        )
        blocks.append(named("alone", training))
    else:
        blocks.append(named("free", copy(control.active, control.free)))
        blocks += [named(f"no_{name}", constant(wire, 0)) for name, wire in vars(counters).items()]
    line = link(clk, reset, rx, tx, host, answer, weight, control, counters, design, config.divisor)
    blocks.append(named("link", line))
    if leds:
        shown = led_driver(clk, restart, result, control.hosted, counters, leds, config.leds)
        blocks.append(named("leds", shown))
    return blocks


def top(design: Design, config: BoardConfig) -> Block:
    """Build the top module for a board. It has a port only for each pin that the board has."""

    @block
    def perceptron_board(
        clk: Wire,
        rx: Wire,
        tx: Wire,
        button: Wire,
        led0: Wire,
        led1: Wire,
        led2: Wire,
        led3: Wire,
        constant: SimpleNamespace,
    ) -> Block:
        """A board's top level has the perceptron, a serial link to a host, LEDs and a reset.

        Ports:
            rx: The serial line from the host, at {config.baud} baud.
            tx: The serial line to the host.
            button: Resets the board.
            led0: The last sample was a correction. A lone LED also shows convergence.
            led1: The trainer has converged.
            led2: A host has taken over.
            led3: Changes with each pass.
            constant: Held at one level, as this board needs.
        """
        leds = (led0, led1, led2, led3)[: len(config.leds)]
        held = [wires.constant(getattr(constant, name), high) for name, high in config.constants]
        return board(clk, rx, tx, button, leds, design, config), held

    leds = [bit() if n < len(config.leds) else None for n in range(len(LEDS))]
    button = None if config.button is None else bit()
    constants = SimpleNamespace(**{name: bit() for name, _ in config.constants})
    return perceptron_board(bit(), bit(), bit(), button, *leds, constants)
