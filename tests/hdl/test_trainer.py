"""Checks the trainer and the board's small blocks, in MyHDL's own simulator."""

import pytest
from myhdl import block

from perceptron_hdl.board import top as board
from perceptron_hdl.machine import machine
from perceptron_hdl.ports import ResultPort, SamplePort, WeightPort
from perceptron_hdl.trainer import Counters, trainer
from perceptron_hdl.wires import bit
from perceptron_machine import Samples, plan, run
from perceptron_machine.boards.fitting import training_set
from perceptron_sim.engines.myhdl_engine import simulating


def clocked(clk, settle):
    def tick(count=1):
        for level in (False, True) * count:
            clk.next = level
            settle()

    return tick


def train_alone(job, clocks):
    """Let the trainer run for this many clocks, and return its counters."""
    design, clk, reset, go, counters = job.design, bit(), bit(), bit(), Counters()
    sample, result = SamplePort(design), ResultPort(design)

    @block
    def both():
        return (
            machine(clk, reset, sample, result, WeightPort(design), design),
            trainer(clk, reset, go, bit(), sample, result, counters, training_set(job, design)),
        )

    with simulating(both) as (_, settle):
        tick = clocked(clk, settle)
        reset.next = go.next = True
        tick()
        reset.next = False
        tick(clocks)
        return bool(counters.converged), int(counters.passes), int(counters.corrections)


@pytest.mark.parametrize(
    ("core", "clocks"), [("parallel", 150), ("pipelined", 300), ("folded", 400)]
)
def test_four_dots_converge_in_pass_five_and_stay_there(core, clocks):
    assert train_alone(plan("four-dots", core=core), clocks) == (True, 5, 7)


def test_xor_is_corrected_in_every_pass():
    converged, passes, corrections = train_alone(plan("xor"), 200)
    assert not converged
    assert passes > 5
    assert corrections // 4 == passes


def test_each_response_unit_counts_its_own_corrections():
    job = plan(Samples([[2, 0], [0, 2], [-2, -2]], [0, 1, 2], ("a", "b", "c")), order="reversed")
    wanted = run(job, engine="fixed")
    assert wanted.corrections > 3
    assert train_alone(job, 120) == (True, wanted.passes, wanted.corrections)


def test_power_on_and_a_steady_press_reset_but_a_bounce_does_not():
    clk, button, reset = bit(), bit(), bit()
    with simulating(lambda: board.resets(clk, button, reset, 2500)) as (_, settle):  # 20 clocks
        tick = clocked(clk, settle)

        def hold(level, clocks):
            button.next, seen = level, []
            for _ in range(clocks):
                tick()
                seen.append(bool(reset))
            return seen

        assert hold(False, 300) == [True] * 255 + [False] * 45
        assert not any(seen for level in (True, False) * 4 for seen in hold(level, 15))
        assert hold(True, 30)[-1]
        assert all(hold(False, 10) + hold(True, 5) + hold(False, 10))
        assert not hold(False, 20)[-1]
