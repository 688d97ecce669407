"""A public block computes rightly with the design and the signals that it is given, or refuses."""

import itertools
from dataclasses import replace

import pytest

import circuits
from perceptron_hdl.cores import CORES
from perceptron_hdl.machine import machine
from perceptron_hdl.ports import ResultPort, SamplePort, WeightPort
from perceptron_hdl.score_unit import score_unit
from perceptron_hdl.trainer import Counters, TrainingSet, trainer
from perceptron_hdl.update_unit import update_unit
from perceptron_hdl.weight_register import weight_register
from perceptron_hdl.wires import bit, signed, unsigned
from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.formats import Format
from perceptron_sim.engines.myhdl_engine import simulating
from perceptron_sim.testbench.vectors import Vectors

DESIGN = Design(2, Format(4, 0), Format(8, 0), 1)


def ports(design):
    return bit(), bit(), SamplePort(design), ResultPort(design), WeightPort(design)


@pytest.mark.parametrize(
    ("core", "other"),
    [
        ("folded", {"core": "parallel"}),
        ("serial", {"core": "parallel"}),
        ("serial", {"core": "folded", "lanes": 2}),
        ("parallel", {"core": "folded"}),
        ("parallel", {"core": "serial"}),
    ],
)
def test_a_core_refuses_a_design_whose_beats_differ(core, other):
    design = replace(DESIGN, **other)
    with pytest.raises(InputError, match=f'core="{core}"'):
        CORES[core](*ports(design), design)


@pytest.mark.parametrize(
    ("core", "other"),
    [
        ("folded", {"core": "serial"}),
        ("serial", {"core": "folded"}),
        ("parallel", {"core": "folded", "lanes": 2}),
    ],
)
def test_a_core_is_right_for_another_cores_design_with_its_beats(core, other, monkeypatch):
    monkeypatch.setattr("perceptron_sim.engines.myhdl_engine.machine", CORES[core])
    vectors = Vectors(Design(2, Format(2, 0), Format(3, 0), 1, **other))
    assert circuits.replay_in_myhdl(vectors) == (vectors.results, vectors.values)


@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize(
    "layer", [{"responses": 3}, {"average": True}, {"reset_weights": ((1, 2, 3),)}]
)
def test_a_core_does_not_leave_out_a_layer(core, layer):
    design = replace(DESIGN, core=core, **layer)
    with pytest.raises(InputError, match="Use `machine`"):
        CORES[core](*ports(design), design)


@pytest.mark.parametrize(("core", "build"), [*CORES.items(), ("parallel", machine)])
def test_ports_made_for_another_design_are_refused(core, build):
    design = replace(DESIGN, core=core)
    with pytest.raises(InputError, match=r"result\.score is signed, of 12 bits.*of 13 bits"):
        build(*ports(replace(design, weight_format=Format(7, 0))), design)


def update(**changed):
    wires = {"weight": signed(8), "x": signed(4), "target": bit(), "updated": signed(8)}
    return update_unit(**wires | {"overflow": bit()} | changed, design=DESIGN)


def score(**changed):
    wires = {"weights": [signed(8) for _ in range(3)], "xs": [signed(4), signed(4)]}
    return score_unit(**wires | {"score": signed(13)} | changed, design=DESIGN)


def register(**changed):
    wires = {name: bit() for name in ("clk", "reset", "load", "correct")}
    wires |= {name: signed(8) for name in ("data", "updated", "value")}
    return weight_register(**wires | {"address": unsigned(2)} | changed, index=2)


@pytest.mark.parametrize(
    ("build", "name", "wire"),
    [
        *((update, name, signed(bits)) for name in ("weight", "updated") for bits in (7, 9)),
        *((update, name, unsigned(8)) for name in ("weight", "updated")),
        *((update, "x", wire) for wire in (signed(3), signed(5), unsigned(4))),
        (update, "target", signed(2)),
        (score, "score", signed(12)),
        (score, "score", unsigned(13)),
        (score, "weights", [signed(8), signed(8), signed(9)]),
        (score, "weights", [signed(8), signed(8)]),
        (score, "xs", [signed(4), unsigned(4)]),
        (register, "data", unsigned(8)),
        (register, "updated", signed(9)),
        (register, "address", unsigned(1)),
    ],
)
def test_a_signal_of_the_wrong_width_or_sign_is_named(build, name, wire):
    build()
    with pytest.raises(InputError, match=name):
        build(**{name: wire})


@pytest.mark.parametrize(("form", "word"), [("Q1.2", signed), ("UQ0.3", unsigned)])
def test_an_input_in_its_own_format_and_a_wider_score_are_right(form, word):
    inputs = Format.parse(form)
    design = Design(1, inputs, Format(8, 0), 5)
    w, x, target, updated, total = signed(8), word(3), bit(), signed(8), signed(20)

    def blocks():
        return update_unit(w, x, target, updated, None, design), score_unit(
            [w, w], [x], total, design
        )

    with simulating(blocks) as (_, settle):
        for weight, raw in itertools.product((-100, 100), range(inputs.low, inputs.high + 1)):
            w.next, x.next = weight, raw
            settle()
            assert (updated, total) == (weight - design.step(raw), weight * (inputs.one + raw))


@pytest.mark.parametrize(
    "training_set",
    [TrainingSet((256,), (1,)), TrainingSet((1,), (2,)), TrainingSet((1, 2, 3), (0, 1))],
)
def test_the_trainer_refuses_a_training_set_that_does_not_fit(training_set):
    clk, reset, sample, result, _ = ports(DESIGN)
    with pytest.raises(InputError, match="TrainingSet"):
        trainer(clk, reset, bit(), bit(), sample, result, Counters(), training_set)
