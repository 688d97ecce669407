"""An FPGA board's top level, which wires the perceptron and its teachers to the board's pins.

The teachers are a host on the serial link, and either the trainer or a person at the front panel.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace

from myhdl import always, always_comb, block

from perceptron_model.design import Design

from .. import wires
from ..conversion.marks import zero_at_power_on
from ..machine import exported_machine
from ..ports import ResultPort, SamplePort, WeightPort, rewired, wires_by_name
from ..protocol import Greeting
from ..trainer import Counters, TrainingSet, trainer
from ..wires import (
    Block,
    Wire,
    bit,
    constant,
    copy,
    counter,
    discard,
    either,
    field,
    flag,
    join,
    named,
    unsigned,
    wrapping_counter,
)
from .harness import INSTANCE
from .link import Arbitration, link
from .panel import Panel, debouncer, front_panel, lesson_counters

MODULE = "perceptron_board"
POWER_ON_CLOCKS = 256
"""The reset lasts this many clocks after configuration, as block RAM needs a few microseconds."""
LEDS = {"led0": "correction", "led1": "converged", "led2": "host", "led3": "pass"}
"""What each of a board's LEDs shows, by its port."""
LAMPS = LEDS | {"answer": "answer", "corrected": "corrected"}
"""The same for all lamps, with those of a front panel. Every other pin is a switch or a button."""
TEACH_BUTTONS = "teach_positive", "teach_negative"
CONSTANT = "constant"
"""The name of a port that is held at one level starts with this, so it can never be a keyword."""


@dataclass(frozen=True)
class BoardConfig:
    """The settings of an FPGA board's top level: its clock, baud rate, pins and built-in samples.

    `baud` is None if there is no serial link. `active_low` has the port of each switch, button and
    lamp, and says whether it is active low. `constants` lists output pins that never change, as
    (name, whether it is high).

    With a `training_set`, the board trains by itself, on one sample every `pace_clocks`.
    """

    clock_hz: int
    baud: int | None
    active_low: Mapping[str, bool]
    training_set: TrainingSet | None = None
    pace_clocks: int = 1
    constants: tuple[tuple[str, bool], ...] = ()
    learns: bool = True

    @property
    def has_panel(self) -> bool:
        """Whether the pins are those of a front panel."""
        return "answer" in self.active_low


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


@block
def resets(clk: Wire, button: Wire, reset: Wire, clock_hz: int) -> Block:
    """The board's reset is high after power-on, and while the button is down."""
    if button is None:
        return named("power", power_on(clk, reset))
    waking, level, steady, pressed = bit(), bit(), bit(), bit()
    return (
        named("power", power_on(clk, waking)),
        named("button", debouncer(clk, waking, button, level, steady, clock_hz)),
        named("held", flag(clk, waking, steady, level, pressed)),
        named("any", either(waking, pressed, reset)),
    )


@block
def arbiter(
    busy: Wire,
    own: SamplePort,
    own_result: ResultPort,
    host: SamplePort,
    host_result: ResultPort,
    sample: SamplePort,
    result: ResultPort,
) -> Block:
    """The perceptron's ports are the trainer's or the panel's while that is busy, and otherwise
    the host's.
    """

    @always_comb
    def share() -> None:
        sample.valid.next = own.valid or host.valid
        sample.data.next = own.data if busy else host.data
        sample.target.next = own.target if busy else host.target
        sample.learn.next = own.learn if busy else host.learn
        result.ready.next = own_result.ready or host_result.ready

    return share


@block
def pacer(clk: Wire, reset: Wire, control: Arbitration, go: Wire, clocks: int) -> Block:
    """The trainer may start a sample at a steady pace. It pauses for a host's requests, and stops
    once the host resets the perceptron, loads a weight or teaches it.
    """
    timer, last = counter(clocks), clocks - 1

    @always_comb
    def allow() -> None:
        go.next = timer == last and not control.active and not control.hosted

    return named("timer", wrapping_counter(clk, reset, True, timer, last)), allow


@block
def led_driver(
    clk: Wire,
    reset: Wire,
    result: ResultPort,
    hosted: Wire,
    counters: Counters,
    leds: Sequence[Wire],
) -> Block:
    """The LEDs show how training goes. If there is only one, it flickers with corrections, and
    stays on once training has converged.
    """
    flags, corrected, odd = unsigned(len(result.corrected)), bit(), bit()

    @always(clk.posedge)
    def notice() -> None:
        if reset:
            corrected.next = False
        elif result.valid:
            corrected.next = flags != 0

    blocks = [named("flagged", join((result.corrected,), flags)), notice]
    blocks.append(discard(counters.passes))  # without a serial link, nothing reads all of it
    if len(leds) == 1:
        return blocks, either(corrected, counters.converged, leds[0])
    shown = corrected, counters.converged, hosted, odd
    return blocks, field(counters.passes, 0, 1, odd), list(map(copy, shown, leds))


@block(skipname=True)
def board(
    clk: Wire,
    rx: Wire,
    tx: Wire,
    pins: Mapping[str, Wire],
    design: Design,
    config: BoardConfig,
    name: str,
) -> Block:
    """The perceptron is wired to its teachers. `pins` has each switch, button and lamp by port."""
    learns, clock_hz = config.learns, config.clock_hz
    reset, restart, control, counters = bit(), bit(), Arbitration(), Counters()
    sample, result, weight = SamplePort(design), ResultPort(design), WeightPort(design)
    panel, go, busy = Panel(design), bit(), bit()
    by_name = wires_by_name(clk, restart, sample, result, weight)

    # Inside the board every signal is active high.
    levels = {port: bit() for port in pins} | {"answer": panel.answer, "corrected": panel.corrected}
    blocks = []
    for port, active_low in config.active_low.items():
        ends = (levels[port], pins[port]) if port in LAMPS else (pins[port], levels[port])
        blocks.append(named(port, polarity(*ends, active_low)))
    blocks += [
        named("resets", resets(clk, levels.get("button"), reset, clock_hz)),
        named("restarts", either(reset, control.clear, restart)),
        named("core", exported_machine(name, INSTANCE, design, learns, by_name)),
        named("idle", polarity(busy, control.free, True)),
    ]
    if not learns:
        missing = result.corrected, result.overflow, weight.ready, weight.done, weight.value
        blocks += [constant(wire, 0) for wire in missing]

    # The chip's own teacher and the host each get a side of the ports, if both are there.
    own = host = sample
    own_result = host_result = result
    if config.baud and (config.training_set or config.has_panel):
        own, host = (rewired(SamplePort(design), ready=sample.ready) for _ in range(2))
        own_result, host_result = (rewired(result, ready=bit()) for _ in range(2))
        blocks.append(named("", arbiter(busy, own, own_result, host, host_result, sample, result)))

    if config.training_set:
        teacher = trainer(clk, restart, go, busy, own, own_result, counters, config.training_set)
        pace = pacer(clk, restart, control, go, config.pace_clocks)
        blocks += [named("trainer", teacher), named("pace", pace)]
    elif config.has_panel:
        switches = [levels[port] for port in pins if port.startswith("switch")]
        teacher = front_panel(
            clk, restart, panel, go, busy, own, own_result, design, learns, clock_hz
        )
        blocks += [
            named("switches", join(switches, panel.switches)),
            join([levels[port] for port in TEACH_BUTTONS], panel.buttons) if learns else [],
            named("turn", polarity(control.active, go, True)),
            named("panel", teacher),
            named("lessons", lesson_counters(clk, restart, own, own_result, counters)),
        ]
    else:
        blocks += [constant(wire, 0) for wire in (busy, *vars(counters).values())]

    if config.baud:
        greeting = Greeting.of(design, learns=learns, has_panel=config.has_panel)
        divisor = round(clock_hz / config.baud)
        ports = host, host_result, weight, control, counters
        blocks.append(named("link", link(clk, reset, rx, tx, *ports, design, greeting, divisor)))
    else:
        idle = control.active, control.clear, control.hosted
        requests = weight.valid, weight.write, weight.address, weight.data
        blocks += [constant(wire, 0) for wire in (*idle, *requests)]
    if leds := [levels[port] for port in LEDS if port in pins]:
        blocks.append(
            named("leds", led_driver(clk, restart, result, control.hosted, counters, leds))
        )
    return blocks


def top(design: Design, config: BoardConfig, name: str) -> Block:
    """Build the top module that puts the exported perceptron, module `name`, on a board.

    It has a port only for each pin that is used.
    """
    pins = {port: bit() for port in config.active_low}

    @block
    def perceptron_board(
        clk: Wire,
        rx: Wire,
        tx: Wire,
        button: Wire,
        teach_positive: Wire,
        teach_negative: Wire,
        answer: Wire,
        corrected: Wire,
        switch: Sequence[Wire],
        led: Sequence[Wire],
        constant: SimpleNamespace,
    ) -> Block:
        """A board's top level joins the perceptron to the board's pins.

        Ports:
            rx: The serial line from the host, at {config.baud} baud.
            tx: The serial line to the host.
            button: Resets the board.
            teach_positive, teach_negative: Teaches the switches as a sample of this class.
            answer: The switches' class is the positive one.
            corrected: The last lesson was a correction.
            switch: A bit of the inputs, from the first input's lowest.
            led0: The last sample was a correction. A lone LED also shows convergence.
            led1: The trainer has converged.
            led2: A host has taken over.
            led3: Changes with each pass.
            constant: Held at one level, as this board needs.
        """
        held = [wires.constant(getattr(constant, key), high) for key, high in config.constants]
        return board(clk, rx, tx, pins, design, config, name), held

    def row(prefix: str) -> tuple[Wire, ...]:
        return tuple(wire for port, wire in pins.items() if port.startswith(prefix))

    serial = (bit(), bit()) if config.baud else (None, None)
    singles = map(pins.get, ("button", *TEACH_BUTTONS, "answer", "corrected"))
    constants = SimpleNamespace(**{key: bit() for key, _ in config.constants})
    return perceptron_board(bit(), *serial, *singles, row("switch"), row("led"), constants)
