"""Works a virtual board's front panel from lines that the user types."""

from __future__ import annotations

import re
import sys
import threading
from fractions import Fraction
from queue import SimpleQueue

import click

from perceptron_model.design import Design
from perceptron_model.errors import InputError, plural
from perceptron_model.formats import pack
from perceptron_sim.board import Chip, VirtualBoard

BUTTONS = {"+": "teach_positive", "-": "teach_negative", "reset": "button"}
NUMBER = re.compile(r"[-+]?\d{0,40}\.?\d{1,40}")
HOLD_SECONDS = 0.012
"""A button is held this long, and the board has as long to answer each change."""


def describe_lamps(chip: Chip) -> str:
    """Draw a board's lamps in one line, with a star in each that is lit."""
    return "  ".join(f"[{'*' if name in chip.lit else ' '}] {name}" for name in chip.lamps)


def operate(virtual: VirtualBoard, design: Design, seconds: float, *, stays: bool) -> None:
    """Carry out each line of standard input on the panel, and print the panel after it.

    This ends after so many simulated `seconds` or, unless the board `stays`, with the input.
    """
    chip, lines = virtual.chip, SimpleQueue[str | None]()
    buttons = {word: port for word, port in BUTTONS.items() if port in chip.config.active_low}
    switches = [f"switch{number}" for number in range(design.sample_bits)]
    usage = f"Type {plural(design.inputs, 'value')} in {design.port_format} to set the switches."
    if buttons:
        usage += f" To press a button, type: {'  '.join(buttons)}"
    click.echo(f"Panel    {usage}")

    def read() -> None:
        # Unbuffered, as Python cannot exit while a thread waits in a buffered read.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keyboard:
            for line in keyboard:
                lines.put(line.decode(errors="replace"))
        lines.put(None)

    def hold(closed: set[str]) -> None:
        chip.closed, until = closed, chip.seconds + HOLD_SECONDS
        while chip.seconds < until:
            virtual.step()

    threading.Thread(target=read, daemon=True).start()
    while chip.seconds < seconds:
        if lines.empty():
            virtual.step()
        elif (line := lines.get()) is not None:
            words = line.lower().replace(",", " ").split()
            button = buttons.get(words[-1]) if words else None
            try:
                if values := words[:-1] if button else words:
                    word = _switch_word(values, design)
                    hold({port for bit, port in enumerate(switches) if word >> bit & 1})
            except InputError as error:
                click.echo(f"{error} {usage}", err=True)
                continue
            if button:
                hold(chip.closed | {button})
                hold(chip.closed - {button})
            if button == BUTTONS["reset"]:  # the switches are read afresh only once it is let go
                hold(chip.closed)
            levels = "".join("1" if port in chip.closed else "0" for port in reversed(switches))
            click.echo(f"{' '.join(words):12}  switches {levels}  {describe_lamps(chip)}")
        elif not stays:
            return


def _switch_word(values: list[str], design: Design) -> int:
    """Return the switches that stand for these typed values, the first in the low bits."""
    form = design.port_format
    if len(values) != design.inputs or not all(map(NUMBER.fullmatch, values)):
        raise InputError(f"{' '.join(values)!r} is not a value for each input.")
    raw = [form.limit(form.nearest(Fraction(value))) for value in values]
    for value, nearest in zip(values, raw, strict=True):
        if form.value(nearest) != Fraction(value):
            raise InputError(
                f"The switches cannot hold {value}. The nearest is {form.text(nearest)}."
            )
    return pack(map(form.encode, raw), form.bits)
