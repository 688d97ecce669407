from contextlib import suppress
from itertools import count
from types import SimpleNamespace

import joblib
import numpy as np
import pytest

from perceptron_machine import Format, GoalError, InputError, Samples, compare, plan, run, size
from support import CASES, PUBLIC_DATA, case_job

pytestmark = pytest.mark.filterwarnings("ignore::perceptron_model.errors.DataWarning")


def every_format(bits):
    signed = [Format(bits - fraction, fraction) for fraction in range(bits)]
    return signed, [Format(bits - fraction, fraction, False) for fraction in range(bits + 1)]


def meets(job, goal):
    result = compare(job, engine="fixed", trace=False)
    return {
        "corrections": result.same,
        "converges": result.hardware.outcome == "converged",
        "accuracy": result.hardware.errors <= result.software.errors,
    }[goal]


def brute_force(job, goal):
    """Every pair of formats that meets the goal at the smallest total, with nothing passed over."""
    for total in count(3):
        found = []
        for bits in range(1, total - 1):
            signed, unsigned = every_format(bits)
            for x in signed + unsigned:
                for w in every_format(total - bits)[0]:
                    with suppress(InputError):
                        found += [(x, w)] * meets(job.with_formats(x, w), goal)
        if found:
            return found


@pytest.mark.parametrize("goal", ["corrections", "converges", "accuracy"])
def test_four_dots_agrees_with_brute_force(goal):
    found = size("four-dots", goal=goal)
    assert (found.input_format, found.weight_format) in brute_force(plan("four-dots"), goal)
    assert found.confirmed.hardware.engine == "myhdl"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(9))
def test_other_data_agrees_with_brute_force(seed):
    random = np.random.default_rng(seed)
    x = random.integers(-5 * (seed % 2), 7, (6, 2)) / random.choice([1, 2, 4])
    job = plan(
        Samples(x, x[:, 0] > np.sort(x[:, 0])[2]),
        rate=float(random.choice([1, 0.5])),
        overflow=str(random.choice(["saturate", "wrap"])),
        rounding=str(random.choice(["nearest", "floor"])),
        keep=str(random.choice(["last", "average"])),
        max_passes=30,
    )
    goal = ["corrections", "converges", "accuracy"][seed % 3]
    found = size(job, goal=goal, engine="fixed", around=0)
    assert (found.input_format, found.weight_format) in brute_force(job, goal)


def test_the_command_prints_the_grid_the_answer_and_the_guarantee(perceptron):
    out = " ".join(perceptron("size", "four-dots").out.split())
    assert "UQ2.0 2 4 [7*] 7*" in out
    assert "--input-format UQ2.0 --weight-format Q4.0 Circuit (myhdl) confirms it" in out
    assert "guarantees Q6.0 weights" in out
    found = perceptron("size", "four-dots", "--json", "--input-format=Q4.0").json
    assert (found["input_format"], found["weight_format"]) == ("Q4.0", "Q4.0")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["twelve-dots", "wrong-way", "movies"])
def test_the_guaranteed_width_holds_in_any_order(name):
    sure = size(name, goal="converges", engine="fixed", around=0).guarantee
    formats = {"input_format": sure.input_format, "weight_format": sure.weight_format}
    for seed in range(15):
        made = run(name, engine="fixed", order="random", seed=seed, max_passes=10**6, **formats)
        assert (made.outcome, made.overflows) == ("converged", 0)
        assert made.corrections <= sure.bound


@pytest.mark.slow
def test_a_wider_tolerance_never_needs_more_bits():
    bits = [
        size("movies", goal="accuracy", tolerance=t, engine="fixed").best.bits for t in (0, 0.3)
    ]
    assert bits[0] > bits[1]


def test_a_goal_out_of_reach_exits_with_1(perceptron):
    printed = perceptron("size", "xor", "--goal", "converges")
    assert (printed.status, "not separable" in printed.err) == (1, True)
    with pytest.raises(GoalError, match="No formats"):
        size(case_job(CASES["four-dots"]).samples, weight_format="Q2.0")


@pytest.mark.parametrize(
    "options",
    [
        ["--tolerance=0.1"],
        ["--goal=accuracy", "--tolerance=5"],
        ["--input-format=Q4.0", "--weight-format=Q8.0"],
        ["--around=-1"],
        ["--plot=grid.gif"],
        ["--board=breadboard"],
    ],
)
def test_bad_options_are_refused(perceptron, options):
    assert perceptron("size", "or", *options).status == 2


def test_each_pair_is_costed_for_its_own_design(perceptron, monkeypatch):
    def made_up(design, board):
        if design.weight_format.bits == 5:
            raise GoalError("It does not fit.")
        cells = 100 * design.input_format.bits + design.weight_format.bits
        cost = {"board": board, "logic_cells": cells, "brams": 0, "dsps": 0, "fmax_mhz": 9}
        return SimpleNamespace(summary=lambda: cost)

    monkeypatch.setattr("perceptron_machine.api.analysis.estimate", made_up)
    out = " ".join(perceptron("size", "four-dots", "--board", "icestick").out.split())
    assert "UQ2.0 203/0/0, 9 MHz 204/0/0, 9 MHz - UQ2.1" in out


@pytest.mark.slow
@pytest.mark.needs("yosys", "nextpnr-ice40")
def test_a_real_cost(perceptron):
    found = perceptron("size", "or", "--board=icestick", "--around=0", "--json").json
    assert 0 < found["grid"][0]["cost"]["logic_cells"] < 1280


@pytest.mark.slow
def test_a_sweep_runs_on_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={
            "dashboard_address": "127.0.0.1:0"
        },  # or its health check takes port 8787
    )
    with cluster, distributed.Client(cluster) as client, joblib.parallel_config("dask"):
        found = size("four-dots")
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(executed.values()) > 0
    assert found.grid == size("four-dots").grid


@pytest.mark.slow
@pytest.mark.public_data
def test_banknote_where_more_bits_are_not_always_better():
    data = PUBLIC_DATA / "data_banknote_authentication.txt"
    found = size(data, max_passes=20, engine="fixed")
    assert (str(found.input_format), str(found.weight_format)) == ("Q6.7", "Q8.7")
    assert [trial.met for trial in found.grid[4]] == [False] * 7  # one more input bit
