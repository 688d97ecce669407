"""Checks that a design suits a front panel, and picks the panel's pins that it uses."""

from __future__ import annotations

from perceptron_hdl.board.top import TEACH_BUTTONS
from perceptron_model.errors import InputError, keyword, plural
from perceptron_model.formats import BIPOLAR, Format, is_bipolar, signed_bits
from perceptron_model.training.job import Job

from ..learning.planning.circuits import has_data
from .catalog import Board, Pin

FOR_LEARNING = *TEACH_BUTTONS, "corrected"
"""The ports that a panel has only if its circuit learns."""


def panel_pins(job: Job, board: Board) -> list[Pin]:
    """Return the pins of a board's panel that a job uses, or refuse if the panel has too few."""
    if not board.panel:
        raise InputError(f"The {board.title} has no front panel. Add [panel] to its file.")
    switches = [pin for pin in board.panel if pin.port.startswith("switch")]
    check_panel(job, len(switches), f"The {board.title}'s panel")
    if job.learns and not set(FOR_LEARNING) <= {pin.port for pin in board.panel}:
        raise InputError(
            f"The {board.title}'s panel can only predict. Add the keys 'positive', 'negative' and "
            "'corrected' to its [panel], or give `predict_only` and `model`."
        )
    unused = [pin.port for pin in switches[job.design.sample_bits :]]
    if not job.learns:
        unused += FOR_LEARNING
    return [pin for pin in board.panel if pin.port not in unused]


def check_panel(job: Job, switches: int, title: str) -> None:
    """Refuse a design that has more classes or input bits than the panel `title` can take."""
    design = job.design
    if design.responses > 1:
        raise InputError(
            f"A panel has one lamp for the answer, and this design has {design.responses} classes. "
            "Set one class against the rest with `positive`."
        )
    if design.sample_bits > switches:
        raise InputError(
            f"{title} has {plural(switches, 'input pin')}, and this design needs "
            f"{design.sample_bits:,}: {plural(design.inputs, 'input')} of {design.port_format}. "
            + _format_advice(job, switches // design.inputs)
        )


def _format_advice(job: Job, bits: int) -> str:
    """Return a sentence with a format of at most this many bits, that suits the job's inputs."""
    if not bits:
        return "No format fits, as each input needs a pin. Use fewer inputs, or a larger panel."
    design = job.design
    form, values = design.port_format, design.port_values(job.samples.x)
    raw = form.quantize(values)
    low, high = (int(raw.min()), int(raw.max())) if has_data(job) else (form.low, form.high)
    needed = signed_bits(low, high) if low < 0 else high.bit_length()
    integer_bits = max(1, needed - form.fraction_bits)
    fraction_bits = min(form.fraction_bits, max(0, bits - integer_bits))
    fitting = Format(min(bits, integer_bits), fraction_bits, signed=low < 0)
    if is_bipolar(values) or fitting == Format(1, 0):  # which would hold only -1 and 0
        fitting = BIPOLAR
    advice = f"{keyword('reading_format' if design.scaling else 'input_format', str(fitting))} fits"
    if has_data(job) and (fitting.real(fitting.quantize(values)) != form.real(raw)).any():
        return f"{advice}, but it rounds or clips some of these inputs."
    return f"{advice}."
