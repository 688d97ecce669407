"""The machine, which is the whole circuit: a perceptron core, and any layers that add to it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from myhdl import block

from perceptron_model.design import Design

from . import cores
from .checks import check_ports
from .conversion.modules import module_instance
from .latency import latencies
from .layers.association import association_layer
from .layers.averager import averaging_core
from .layers.preload import preloader
from .layers.responses import response_layer
from .layers.scaling import scaling_layer
from .layers.sparse import sparse_layer
from .layers.window import completions, window_layer
from .ports import ResultPort, SamplePort, WeightPort, port_list, rewired
from .wires import Block, Wire, bit, named, unsigned


@block(skipname=True)
def machine(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    result: ResultPort,
    weight: WeightPort,
    design: Design,
) -> Block:
    """The machine is the whole circuit: a perceptron core, inside the layers that the design needs.

    From the outside in, the layers load start weights, scale readings or turn a picture into
    features, give each class its own core, and sum the weights for averaging. With such features
    and the folded core, one sparse layer replaces the cores and the last two layers.

    Ports: those of `ports.py`. Latency and reset: those of the layers that the design has.
    """
    check_ports(sample, result, weight, design)
    if design.reset_weights:
        rest = replace(design, reset_weights=None)
        admitted = rewired(sample, valid=bit(), ready=bit())
        loading = rewired(WeightPort(design), done=weight.done, value=weight.value)
        return (
            named("preload", preloader(clk, reset, sample, weight, admitted, loading, design)),
            machine(clk, reset, admitted, result, loading, rest),
        )
    if design.scaling:
        scaled = rewired(sample, data=unsigned(design.unscaled.beat_bits))
        return (
            named("scaling", scaling_layer(clk, reset, sample, scaled.data, design)),
            machine(clk, reset, scaled, result, weight, design.unscaled),
        )
    if design.plugboard:
        rest = replace(design.unit, responses=design.responses, average=design.average)
        answers = SamplePort(replace(rest, lanes=design.units_at_once))
        request = rewired(weight, valid=bit(), ready=bit())
        associate = window_layer if completions(design) else association_layer
        layer = associate(clk, reset, sample, weight, answers, request, design)
        if design.is_sparse:
            learning = sparse_layer(clk, reset, answers, result, request, design)
        else:
            learning = machine(clk, reset, answers, result, request, rest)
        return named("association", layer), named("learning", learning)
    if design.responses > 1:
        return named("responses", response_layer(clk, reset, sample, result, weight, design))
    if design.average:
        return named("average", averaging_core(clk, reset, sample, result, weight, design))
    return named("core", cores.CORES[design.core](clk, reset, sample, result, weight, design))


@block
def exported_machine(
    name: str, label: str, design: Design, learns: bool, wires: Mapping[str, Wire]
) -> Block:
    """The perceptron here is an instance of the exported module, the same one that the testbench
    checks.

    The instance is called `label`, and its module `name` is in another file. `wires` has a signal
    for each of its ports. MyHDL's own simulator cannot run this block.
    """
    ports = port_list(design, learns)
    connected = {port.name: wires[port.name] for port in ports}
    return module_instance(name, label, connected, [port.name for port in ports if port.is_input])


def clocks_per_sample(design: Design) -> int:
    """Return the most clocks that learning one sample takes through all layers, with no stalls."""
    clocks = latencies(design)
    return clocks.sample + clocks.replay


def top(design: Design) -> Block:
    """Build the top module of an export: the whole perceptron circuit, with a port for
    each signal.
    """

    @block
    def perceptron(
        clk: Wire, reset: Wire, sample: SamplePort, result: ResultPort, weight: WeightPort
    ) -> Block:
        """The top module is a perceptron that learns, with {design.inputs} inputs."""
        return machine(clk, reset, sample, result, weight, design)

    return perceptron(bit(), bit(), SamplePort(design), ResultPort(design), WeightPort(design))
