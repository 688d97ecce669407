"""Working out what a capture is of, where the user has not said: its port map, and its design.

Only fixed names and the widths of signals count. Whatever those leave open is asked for.
"""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import count, takewhile
from typing import Any

from perceptron_hdl.ports import port_list
from perceptron_model.design import Design
from perceptron_model.errors import InputError, plural
from perceptron_model.formats import Format

from ..ports.port_map import PortMap
from .capture import Capture
from .monitor import OUR_PORTS

STATED = {
    "readings": "reading_format",
    "inputs": "input_format",
    "weights": "weight_format",
    "count": "inputs",
}
"""The options that a waveform of ours states under another name."""


def completed_map(capture: Capture, given: PortMap, *, use_our_ports: bool = True) -> PortMap:
    """Return the port map by which to read a capture: the one `given`, and else the usual names.

    A capture that has our own ports is read by them, and any weights that are named beside them.
    """
    if "clock" not in given and capture.usual_clock and capture.find(capture.usual_clock):
        given = given.with_entries(clock=capture.usual_clock)
    if "inputs" in given:
        if "clock" not in given and capture.usual_clock and not capture.is_window:
            _refuse_unnamed_clock(capture)
        return given
    ours, weights = PortMap(capture.name, OUR_PORTS), given.get("weights")
    found = {key: OUR_PORTS[key] for key in OUR_PORTS if all(map(capture.find, ours.names(key)))}
    if not (use_our_ports and {"start", "inputs", "done"} <= found.keys()):
        reset = given.get("reset", found.get("reset") if "done" in found else None)
        return given.with_entries(weights=weights or _usual_weights(capture, ""), reset=reset)
    if capture.settings and not weights:
        weights = _usual_weights(capture, capture.need("clk").path.removesuffix("clk"))
    more = {"clock": given.get("clock"), "registers": weights, "clocks": 0, "gap": 0}
    return PortMap(capture.name, found, is_ours=True).with_entries(**more)


def _refuse_unnamed_clock(capture: Capture) -> None:
    """Refuse a waveform that seems to have a clock, as each of its edges would count as a clock."""
    for signal in capture.signals:
        name = signal.path.rpartition(".")[2]
        if signal.bits == 1 and re.search("clk|clock", name, re.IGNORECASE):
            raise InputError(
                f"{capture.name} has no signal 'clk'. Name its clock in the port map, such as "
                f'clock = "{name}".'
            )


def _usual_weights(capture: Capture, scope: str) -> list[str] | None:
    """Return the signals in a `scope` that have the usual names of weights, if there are any.

    Those are w0, bias or b and then w1 and so on, or w[0] and so on, or r1_w0 and so on for several
    classes.
    """

    def run_of(pattern: str, first: int) -> list[str]:
        return list(takewhile(capture.find, (scope + pattern.format(j) for j in count(first))))

    if units := list(takewhile(bool, (run_of(f"r{unit}_w{{}}", 0) for unit in count(1)))):
        return [name for names in units for name in names]
    if rest := run_of("w{}", 1):
        return [scope + name for name in ("w0", "bias", "b") if capture.find(scope + name)][
            :1
        ] + rest
    words = run_of("w[{}]", 0)
    return words if words and capture.need(words[0]).bits != 1 else None


def options_of(capture: Capture, port_map: PortMap, given: dict[str, Any]) -> dict[str, Any]:
    """Add to the `given` options those that a waveform of ours states, or that the widths give.

    The widths give the number of `inputs`, and formats that have no fraction bits.
    """
    options = {STATED.get(key, key): text for key, text in capture.settings.items()} | given
    options["no_bias"] = str(options.get("no_bias")) == "True" or None
    weights = port_map.names("weights") or port_map.names("load_data")
    x, w = ([capture.need(n).bits for n in names] for names in (port_map.names("inputs"), weights))
    is_bus = len(x) == 1 and not port_map.get("serial")
    if len(x) > 1 or len(w) > 1:
        options.setdefault("inputs", len(x) if len(x) > 1 else len(w) - (not options["no_bias"]))
    elif is_bus and x[0] and "input_format" in options:
        options.setdefault("inputs", max(1, x[0] // Format.parse(options["input_format"]).bits))
    if not str(options.get("inputs")).isdecimal():
        raise InputError(f"{capture.name} does not show how many inputs there are. Give `inputs`.")
    inputs = options["inputs"] = int(options["inputs"])
    if x and x[0]:
        bits = max(1, x[0] // inputs if is_bus else x[0])
        options.setdefault("input_format", Format(bits, 0, signed=bits > 1))
    if w and w[-1]:
        is_packed = len(w) == 1 and "load_address" not in port_map
        bits = w[-1] // (inputs + 1) if is_packed else w[-1]
        options.setdefault("weight_format", Format(min(max(bits, 2), 64), 0))
    return options


def fitted_to_our_ports(capture: Capture, design: Design) -> Design:
    """Return a design with the classes and sums that our ports show, or refuse their widths."""
    bits = {p.name: probe.bits for p in port_list(design) if (probe := capture.find(p.name))}
    units = bits.get("result_corrected") or design.responses
    average = bits.get("weight_value") != bits.get("weight_data")
    design = replace(design, responses=units, average=average, reset_weights=None)
    if (bits["sample_data"] or 1) % design.port_format.bits == 0:  # a core may have any lanes
        del bits["sample_data"]
    for port in port_list(design):
        if bits.get(port.name, port.bits) != port.bits:
            raise InputError(
                f"{port.name} has {bits[port.name]} bits in {capture.name}, which does not fit "
                f"{plural(design.inputs, 'input')} in {design.port_format} and weights in "
                f"{design.weight_format}. Give the options with which the design was made."
            )
    return design
