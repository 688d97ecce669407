"""Checks the decision block against the rule itself, and the rule's variants on every core."""

import itertools

import pytest

from circuits import (
    CORES,
    PIPELINED_RARELY,
    assert_lint_clean,
    assert_testbench_passes,
    on,
    replay_in_myhdl,
)
from perceptron_hdl.decision import decision
from perceptron_hdl.wires import bit, signed
from perceptron_model.design import Design
from perceptron_model.formats import Format
from perceptron_sim.engines.myhdl_engine import simulating
from perceptron_sim.testbench.vectors import Vectors

TIES = ("mistake", "positive", "negative")
NARROW = 2, Format(1, 1), Format(2, 1), 3
WIDE = 2, Format(16, 0), Format(24, 0), 3
VARIANTS = {
    "on-the-grid": (NARROW, {"margin": 0.5, "tie": "negative", "no_bias": True}),
    "off-the-grid": (NARROW, {"margin": 0.6, "tie": "positive", "overflow": "wrap"}),
    "past-the-range": (NARROW, {"margin": 1e30, "rounding": "floor"}),
    "no-margin": (NARROW, {"tie": "negative", "no_bias": True}),
    "past-32-bits": (WIDE, {"margin": 2**37 + 1}),
    "in-layers": (NARROW, {"margin": 1, "no_bias": True, "responses": 3, "average": True}),
}


def variant(name, core):
    shape, options = VARIANTS[name]
    return Design(*shape, core=core, **options)


@pytest.mark.parametrize("tie", TIES)
@pytest.mark.parametrize("margin", [0, 0.1, 0.25, 0.6, 1, 7.5, 7.75, 8, 1e100])
def test_every_score(margin, tie):
    design = Design(*NARROW, tie, margin=margin)
    form = design.score_format
    score, target, prediction, mistake = signed(form.bits), bit(), bit(), bit()
    with simulating(lambda: decision(score, target, prediction, mistake, design)) as (_, settle):
        for raw, y in itertools.product(range(form.low, form.high + 1), (-1, 1)):
            score.next, target.next = raw, y > 0
            settle()
            assert mistake == design.rule.corrects(y, form.value(raw)), (raw, y)
            assert prediction == (raw > 0 or (raw == 0 and tie == "positive")), raw


@pytest.mark.slow
@pytest.mark.parametrize("core", CORES)
def test_a_margin_and_no_bias_in_myhdl(core):
    vectors = Vectors(variant("on-the-grid", core))
    assert replay_in_myhdl(vectors) == (vectors.results, vectors.values)


@pytest.mark.parametrize("core", PIPELINED_RARELY)
@pytest.mark.parametrize(
    ("engine", "lang", "name"),
    [
        on(engine, lang, name, exhaustive=name not in ("on-the-grid", "past-32-bits"))
        for engine, lang in (("icarus", "verilog"), ("ghdl", "vhdl"))
        for name in VARIANTS
    ],
)
def test_variants_in_each_language(engine, lang, name, core, tmp_path):
    assert_testbench_passes(tmp_path, Vectors(variant(name, core)), lang)


@pytest.mark.parametrize("core", PIPELINED_RARELY)
@pytest.mark.parametrize(
    ("engine", "name"), [on("verilator", name, exhaustive=name != "in-layers") for name in VARIANTS]
)
def test_variants_pass_lint(engine, name, core, tmp_path):
    assert_lint_clean(tmp_path, variant(name, core))
