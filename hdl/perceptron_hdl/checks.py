"""Checks that the signals given to a public block have the right widths and signs.

MyHDL silently connects signals of any width or sign, and the circuit then computes wrongly.
"""

from __future__ import annotations

from dataclasses import replace

from perceptron_model.design import Core, Design
from perceptron_model.errors import InputError

from .ports import ResultPort, SamplePort, WeightPort
from .wires import Wire, is_signed


def holds(wire: Wire, value: int) -> bool:
    """Return whether a word of this signal's width and sign can take the value."""
    low = -(2 ** (len(wire) - 1)) if is_signed(wire) else 0
    return bool(low <= value < low + 2 ** len(wire))


def check_word(name: str, wire: Wire, bits: int, signed: bool = True) -> None:
    """Check that a signal has exactly this width and sign."""
    if (len(wire), is_signed(wire)) != (bits, signed):
        raise _misfit(name, wire, _kind(bits, signed))


def check_bits(**wires: Wire) -> None:
    """Check that each of these signals is a single bit."""
    for name, wire in wires.items():
        if len(wire) > 1 or is_signed(wire):
            raise _misfit(name, wire, "a single bit")


def check_address(address: Wire, index: int) -> None:
    """Check that an address signal is wide enough to hold `index`."""
    if not holds(address, index):
        raise InputError(f"The signal address cannot hold the index {index}. Give it more bits.")


def check_input(name: str, wire: Wire, design: Design) -> None:
    """Check that a signal can hold every value in the input format, and is not too wide."""
    form = design.input_format
    # It must be no wider than a multiplier takes.
    too_wide = holds(wire, 2 ** (design.operand_bits - 1))
    if too_wide or not (holds(wire, form.low) and holds(wire, form.high)):
        raise _misfit(name, wire, f"{_kind(design.operand_bits, True)}, for inputs in {form}")


def check_ports(sample: SamplePort, result: ResultPort, weight: WeightPort, design: Design) -> None:
    """Check that each signal of the sample, result and weight ports has the design's width and
    sign.
    """
    for prefix, bundle, wanted in (
        ("sample", sample, SamplePort(design)),
        ("result", result, ResultPort(design)),
        ("weight", weight, WeightPort(design)),
    ):
        for name, expected in vars(wanted).items():
            wire = getattr(bundle, name)
            if isinstance(expected.val, bool):
                check_bits(**{f"{prefix}.{name}": wire})
            else:
                check_word(f"{prefix}.{name}", wire, len(expected), is_signed(expected))


def design_for(core: Core, design: Design) -> Design:
    """Return a copy of the design that uses `core`, or raise `InputError` if that cannot work.

    A core alone cannot serve a design that needs more around it, such as one with several classes.
    The core must also take as many inputs at a time as the design's ports carry.
    """
    if design != design.unit:
        raise InputError(
            f"{core}_core is a bare core, and this Design also has several classes, sums, a "
            "plugboard, a scaling or start weights. Use `machine`, which adds those layers."
        )
    own = replace(design, core=core, lanes=design.lanes if core == "folded" else 1)
    if own.beat_inputs != design.beat_inputs:
        raise InputError(
            f"{core}_core was given a Design for the {design.core} core, whose samples come in "
            f'other beats. Make the Design and its ports with core="{core}".'
        )
    return own


def _kind(bits: int, signed: bool) -> str:
    """Describe a width and a sign for an error message."""
    width = "1 bit" if bits == 1 else f"{bits} bits"
    return f"signed, of {width}" if signed else f"unsigned, of {width}"


def _misfit(name: str, wire: Wire, wanted: str) -> InputError:
    """Return the error for a signal that is not of the `wanted` kind."""
    found = _kind(len(wire), is_signed(wire))
    return InputError(f"The signal {name} is {found}. Make it {wanted}.")
