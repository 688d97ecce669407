"""A board's top level: the machine, the trainer and the link, with a clock, LEDs and a button."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from myhdl import always, always_comb, block

from perceptron_model.design import Design

from ..conversion.marks import zero_at_power_on
from ..ports import ResultPort, SamplePort, WeightPort, rewired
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
)
from .harness import exported_machine
from .link import Control, link
from .link.uart import synchroniser

MODULE = "perceptron_board"
POWER_ON_CLOCKS = 256
"""Block RAM needs a few microseconds after configuration."""
DEBOUNCE_SECONDS = 0.01
LEDS = "correction", "converged", "host", "pass"
"""What led0, led1 and so on show."""
CONSTANT = "constant"
"""How the name of a port that is held at one level starts. No keyword can thus be such a name."""


@dataclass(frozen=True)
class BoardConfig:
    """All of a top level that is not the machine.

    `leds` and `button` say which are active low, and `button` is None where there is none. The
    trainer starts a sample of the `training_set` every `pace_clocks`. With none, there is no
    trainer.
    `constants` names the outputs that are held at one level, each with whether that is high.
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
        """The clocks in a bit on the serial line."""
        return round(self.clock_hz / self.baud)


@block
def power_on(clk: Wire, reset: Wire) -> Block:
    """High for the first clocks after configuration."""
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
    @always_comb
    def same() -> None:
        out.next = source

    @always_comb
    def inverted() -> None:
        out.next = not source

    return inverted if active_low else same


@module
def debouncer(clk: Wire, reset: Wire, pin: Wire, pressed: Wire, clocks: int) -> Block:
    """Follows the pin, once it has held a new level for `clocks`.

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
    """High after power-on, and while the button is down."""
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
def alone(
    clk: Wire,
    reset: Wire,
    host: SamplePort,
    host_result: ResultPort,
    sample: SamplePort,
    result: ResultPort,
    control: Control,
    counters: Counters,
    design: Design,
    config: BoardConfig,
) -> Block:
    """The trainer, at its pace. It has the machine between a host's requests, until `hosted`."""
    assert config.training_set
    own, own_result = SamplePort(design), rewired(result, ready=bit())
    timer, go, busy, last = counter(config.pace_clocks), bit(), bit(), config.pace_clocks - 1

    @always(clk.posedge)
    def pace() -> None:
        if reset or timer == last:
            timer.next = 0
        else:
            timer.next = timer + 1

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
    return named("trainer", teacher), pace, share


@block
def lamps(
    clk: Wire,
    reset: Wire,
    result: ResultPort,
    control: Control,
    counters: Counters,
    pins: Sequence[Wire],
    active_low: Sequence[bool],
) -> Block:
    """The LEDs, as many as the board has. A lone one flickers with corrections, then stays on."""
    flags, corrected, odd, first = unsigned(len(result.corrected)), bit(), bit(), bit()

    @always(clk.posedge)
    def notice() -> None:
        if reset:
            corrected.next = False
        elif result.valid:
            corrected.next = flags != 0

    blocks = [named("flagged", join((result.corrected,), flags)), notice]
    shown = corrected, counters.converged, control.hosted, odd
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
    machine: Callable[..., Block] = exported_machine,
) -> Block:
    """The machine is shared by the link and, if there is one, the trainer.

    To run the board in MyHDL's own simulator, pass the real `machine`.
    """
    reset, restart, control, counters = bit(), bit(), Control(), Counters()
    sample, result, weight = SamplePort(design), ResultPort(design), WeightPort(design)
    blocks = [
        named("resets", resets(clk, button, reset, config)),
        named("restarts", either(reset, control.clear, restart)),
        named("core", machine(clk, restart, sample, result, weight, design)),
    ]
    host, answer = sample, result
    if config.training_set:
        host, answer = rewired(SamplePort(design), ready=sample.ready), rewired(result, ready=bit())
        shared = host, answer, sample, result, control, counters
        blocks.append(named("alone", alone(clk, restart, *shared, design, config)))
    else:
        blocks.append(named("free", copy(control.active, control.free)))
        blocks += [named(f"no_{name}", constant(wire, 0)) for name, wire in vars(counters).items()]
    ports = host, answer, weight, control, counters
    blocks.append(named("link", link(clk, reset, rx, tx, *ports, design, config.divisor)))
    if leds:
        shown = lamps(clk, restart, result, control, counters, leds, config.leds)
        blocks.append(named("leds", shown))
    return blocks


class ConstantPins:
    """A wire for each of a config's constants."""

    def __init__(self, config: BoardConfig) -> None:
        for name, _ in config.constants:
            setattr(self, name, bit())


@block
def hold(pins: ConstantPins, config: BoardConfig) -> Block:
    return [
        named(f"hold_{name}", constant(getattr(pins, name), high))
        for name, high in config.constants
    ]


def top(design: Design, config: BoardConfig) -> Block:
    """The board as the exported module. It has a port only for a pin that the board has."""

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
        constant: ConstantPins,
    ) -> Block:
        """The top level for a board: the machine, a serial link to a host, LEDs and a reset.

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
        whole = board(clk, rx, tx, button, leds, design, config)
        return (whole, hold(constant, config)) if config.constants else whole

    leds = [bit() if n < len(config.leds) else None for n in range(len(LEDS))]
    button = None if config.button is None else bit()
    constants = ConstantPins(config) if config.constants else None
    return perceptron_board(bit(), bit(), bit(), button, *leds, constants)
