"""Without a trace the weights are seldom read, yet a wrong one is caught and placed exactly."""

from dataclasses import replace

import numpy as np
import pytest

from circuits import on, planted
from perceptron_machine import Samples, plan, run
from perceptron_model.training.models import FixedModel
from perceptron_model.training.passes import train
from perceptron_sim.cosim.scoreboard import Mismatch, Scoreboard
from perceptron_sim.engines import compiled_bench
from perceptron_sim.engines.myhdl_engine import MyHDLEngine
from perceptron_sim.sources import machine_source

FORMATS = {"input_format": "Q8.0", "weight_format": "Q16.0"}


@pytest.fixture(scope="module")
def job():
    """Nothing separates these points. Their second input is 0, so its weight shows in no score."""
    rng = np.random.default_rng(0)
    x = rng.integers(-99, 99, (40, 3)) * [1, 0, 1]
    return plan(Samples(x, rng.integers(0, 2, 40)), max_passes=30, order="shuffle", **FORMATS)


class Slipping(FixedModel):
    """A circuit that gets one weight wrong, in the correction that leads to `state`."""

    batch_size = 100

    def __init__(self, design, state, index, once=False):
        super().__init__(design)
        self.state, self.index, self.once, self.omits = state, index, once, False

    def load(self, weights):
        super().load(weights)
        self.omits = False

    def omit_weights(self):
        self.omits = True
        return True

    def present(self, samples, order, *, learn, pass_length=0):
        parts = [self.one(samples, np.array([row]), learn) for row in order]
        names = "scores", "corrected", "overflow", "weights"
        joined = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return replace(parts[0], **joined, predictions=self.design.predictions(joined["scores"]))

    def one(self, samples, order, learn):
        answers = super().present(samples, order, learn=learn)
        if answers.corrected.any() and self.read()[0].tolist() == self.state:
            self._weights[0, self.index] += 1
            self.state = None if self.once else self.state
        shown = answers.corrected.any() and not self.omits
        return replace(answers, weights=self.read()[: int(shown)])


def late_correction(job):
    """Its place and weights. Readback is skipped by then, and no weight has yet had w1's value."""
    rows, seen = run(job, engine="fixed").trace.cells(), set()
    for number, (passes, sample, _, _, *cells, _) in enumerate(rows):
        weights = [int(cell) for cell in cells]
        if number > 300 and weights[1] not in seen:
            return f"at pass {passes}, sample {sample}", weights
        seen.update(weights)
    raise AssertionError("there is none")


@pytest.mark.parametrize("index", [1, 2], ids=["that a score shows", "that no score shows"])
def test_a_wrong_weight_is_placed_at_its_correction(job, index):
    place, state = late_correction(job)
    with pytest.raises(Mismatch) as caught:
        train(job, Scoreboard(Slipping(job.design, state, index)))
    assert (caught.value.place, caught.value.field) == (place, f"w{index}")
    assert (caught.value.circuit, caught.value.model) == (f"{state[index] + 1}", f"{state[index]}")


@pytest.mark.parametrize(("index", "field"), [(1, "score"), (2, "w2")])
def test_a_slip_that_does_not_come_again_is_still_reported(job, index, field):
    with pytest.raises(Mismatch) as caught:
        train(job, Scoreboard(Slipping(job.design, late_correction(job)[1], index, once=True)))
    assert caught.value.field == field


def test_few_weights_are_read_and_the_run_is_the_same(job, monkeypatch):
    reads, read = [], MyHDLEngine._read
    monkeypatch.setattr(MyHDLEngine, "_read", lambda *given: reads.append(1) or read(*given))
    skipping = run(job, engine="myhdl", trace=False)
    assert len(reads) < skipping.corrections / 5
    assert skipping.summary() | {"engine": "fixed"} == run(job, engine="fixed").summary()


@pytest.mark.parametrize("engine", [on("myhdl", slow=False), on("verilator", exhaustive=True)])
def test_a_cycle_is_still_known(engine):
    assert run("xor", engine=engine, trace=False, max_passes=500).outcome == "cycle"


@pytest.mark.parametrize("engine", [on("verilator"), on("cxxrtl", exhaustive=True)])
def test_a_wrong_weight_planted_in_the_verilog(engine, job, monkeypatch):
    place, state = late_correction(job)

    def source(design):
        text = machine_source(design)["perceptron.v"]
        slip = f"value <= updated + (updated == {state[1]});"
        return {"perceptron.v": planted(text, r"value <= updated;", slip)}

    monkeypatch.setattr(compiled_bench, "machine_source", source)
    with pytest.raises(Mismatch) as caught:
        run(job, engine=engine, trace=False)
    assert (caught.value.place, caught.value.field) == (place, "w1")
