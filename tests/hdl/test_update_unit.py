"""Checks the update unit on every weight, input and label, at small widths."""

import itertools
import math
import re
from fractions import Fraction

import pytest

from circuits import code_of
from perceptron_hdl.update_unit import update_unit
from perceptron_hdl.wires import bit, signed
from perceptron_model.design import Design
from perceptron_model.formats import Format
from perceptron_sim.engines.myhdl_engine import simulating
from perceptron_sim.sources import machine_source

FORMATS = [
    ("Q2.2", "Q2.2"),
    ("Q4.0", "Q3.0"),
    ("UQ0.3", "Q1.3"),
    ("UQ1.0", "Q2.0"),
    ("Q1.2", "Q5.0"),
]


def specified(design, weight, x, target):
    """Work out the updated weight and its flag in exact fractions, without the models' code."""
    form = design.weight_format
    step = form.value(design.rate) * design.input_format.value(x) * form.one
    step = math.floor(step + Fraction(1, 2) * (design.rounding == "nearest"))
    total = weight + step if target else weight - step
    if form.low <= total <= form.high:
        return total, False
    if design.overflow == "wrap":
        return (total - form.low) % 2**form.bits + form.low, True
    return min(max(total, form.low), form.high), True


@pytest.mark.parametrize("overflow", ["saturate", "wrap"])
@pytest.mark.parametrize("rounding", ["nearest", "floor"])
@pytest.mark.parametrize("rate", [1, 2, 3, 8, 11, 100])
@pytest.mark.parametrize("formats", FORMATS, ids="-".join)
def test_every_case(formats, rate, rounding, overflow):
    inputs, weights = map(Format.parse, formats)
    design = Design(1, inputs, weights, rate, rounding=rounding, overflow=overflow)
    weight, updated, x = signed(weights.bits), signed(weights.bits), signed(design.operand_bits)
    target, flag = bit(), bit()
    xs = {*range(inputs.low, inputs.high + 1), inputs.one}
    with simulating(lambda: update_unit(weight, x, target, updated, flag, design)) as (_, settle):
        for case in itertools.product(range(weights.low, weights.high + 1), xs, (False, True)):
            weight.next, x.next, target.next = case
            settle()
            assert (int(updated), bool(flag)) == specified(design, *case), case


@pytest.mark.slow
@pytest.mark.parametrize(("core", "multipliers"), [("parallel", 3), ("folded", 1), ("serial", 0)])
def test_only_the_score_multiplies(core, multipliers):
    design = Design(3, Format(4, 4), Format(8, 8), 26, core=core)
    lines = code_of(machine_source(design)["perceptron.v"]).splitlines()
    products = [line for line in lines if " * " in line]
    assert len(products) == multipliers


@pytest.mark.parametrize(
    ("lang", "declaration"),
    [("verilog", "reg adder_carry;"), ("vhdl", "signal adder_carry: std_logic;")],
)
def test_the_exported_carry_is_one_bit(lang, declaration):
    design = Design(2, Format(4, 4), Format(8, 4), 6)  # a rate of 0.375, whose steps are rounded
    *_, text = machine_source(design, lang).values()
    declarations = r"(?m)^ +((?:reg|wire|signal|variable) .*carry.*)"
    assert re.findall(declarations, code_of(text)) == [declaration]
