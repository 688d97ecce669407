"""Reading the last clocks of a failed design's waveform, for a page of feedback to draw."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from perceptron_hdl.ports import port_list
from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.formats import Format

from ...data.formats.lines import open_lines
from ...judge.blocks import BLOCKS
from ...judge.captures.capture import Probe
from ...judge.captures.vcd import Vcd
from ...judge.designs.submission import Submission
from ...judge.ports.port_map import PortMap, flat_name
from ...judge.words import Word, raw

CLOCKS_SHOWN, MOST_SIGNALS, MOST_WORDS = 8, 24, 4
IN_ORDER = (
    *("reset", "start", "ready", "learn", "first", "last", "inputs", "target"),
    *("load", "load_address", "load_data", "done", "score", "prediction", "corrected", "overflow"),
    "weights",
)
"""The signals of a design with a port map are drawn in the order of these keys."""

Shown = tuple[str, Format | None, int]
"""A signal to draw: its name, the format of its words if they are numbers, and how many it holds.
"""


@dataclass(frozen=True)
class Clocks:
    """The values of some signals in the last clocks of a waveform, from clock number `first` on.

    Each value is taken just before a rising edge, except the last, which is from the waveform's
    end. A single bit is held as 0 or 1, and anything else as text.
    """

    first: int
    signals: dict[str, list[int | str]]


def last_clocks(vcd: Path, design: Design, submission: Submission) -> Clocks | None:
    """Read the last few clocks of a design's waveform, with its numbers in real units.

    The result is None for a block without a clock, or for a waveform that a hang has cut short.
    """
    given = submission.ports or PortMap("")
    with suppress(InputError), open_lines(vcd) as source:
        wave = Vcd(source)
        clock = _find(wave, "clk") or _find(wave, [*given.names("clock"), "clk"][0])
        found = [(wanted, _find(wave, wanted[0])) for wanted in _wanted(design, submission)]
        shown = [(wanted, probe.path) for wanted, probe in found if probe][:MOST_SIGNALS]
        if clock and shown:
            clocks = wave.clocks([path for _, path in shown], (clock.path, False))
            last = deque(((place, look) for place, look in clocks if look), CLOCKS_SHOWN)
            signals = {
                name: [_text(look[k], form, words) for _, look in last]
                for k, ((name, form, words), _) in enumerate(shown)
            }
            return Clocks(last[0][0].clock or 0, signals)
    return None


def _find(wave: Vcd, name: str) -> Probe | None:
    """Find a design's signal in a waveform, under any name that a testbench may give it."""
    with suppress(InputError):
        return wave.find(f"dut.{name}") or wave.find(flat_name(name)) or wave.find(name)
    return None


def _wanted(design: Design, submission: Submission) -> Iterator[Shown]:
    """Yield the signals to draw in the waveform on a student's page of feedback.

    Each comes as its name, its fixed-point format, and the number of values packed into it.
    """
    # These are a single block's ports, those that the user's port map names, or the standard ports.
    given, x, w = submission.ports, design.port_format, design.weight_format
    if submission.block:
        block = BLOCKS[submission.block](design)
        for role in (*block.inputs, *block.outputs):
            names = given.names(role.key) if given and role.key in given else role.names
            yield from ((name, role.form, len(role.names) // len(names)) for name in names)
    elif given:
        numbers = {"inputs": x, "weights": w, "load_data": w, "score": design.score_format}
        counts = {"inputs": 1 if given.get("serial") else design.inputs}
        counts["weights"] = design.features + 1 - design.no_bias
        counts["load_data"] = 1 if "load_address" in given else counts["weights"]
        for key in IN_ORDER:
            names = given.names(key)
            words = counts.get(key, 1) if len(names) == 1 else 1
            if given.get("packing") == "high-first":
                words = -words
            yield from ((name, numbers.get(key), words) for name in names)
    else:
        ours = {
            "sample_data": (x, design.beat_inputs),
            "result_score": (design.score_format, design.responses),
            "weight_data": (w, 1),
            "weight_value": (w, 1),
        }
        for port in port_list(design)[1:]:
            form, words = ours.get(port.name, (None, 1))
            yield port.name, form, words


def _text(bits: Word, form: Format | None, words: int) -> int | str:
    """Return a signal's value as it is drawn: a bit, X for unknown, or the numbers that it holds.

    The signal packs `words` numbers of the format `form`. A negative `words` means that the first
    is in the high bits.
    """
    if not isinstance(bits, str) or bits.strip("01"):
        return "X"
    if len(bits) == 1 or form is None:
        return int(bits) if len(bits) == 1 else str(int(bits, 2))
    each = max(1, len(bits) // abs(words))
    texts = [form.text(raw(bits[k : k + each], form)) for k in range(0, len(bits), each)]
    if words > 0:
        texts.reverse()
    if len(texts) > MOST_WORDS:
        texts[MOST_WORDS:] = ["…"]
    return ", ".join(texts)
