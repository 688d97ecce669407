"""A few boards that several test files share, as each takes Verilator some seconds to compile."""

from contextlib import contextmanager

import numpy as np
import pytest

from link_faults import CONTROLS, MeteredBoard
from perceptron_hdl.board.top import BoardConfig
from perceptron_machine import Samples, find_board, plan
from perceptron_machine.boards.fitting import fit
from perceptron_machine.learning.planning.circuits import plan_circuit
from perceptron_sim.board import Chip

MARKS = [pytest.mark.slow, pytest.mark.needs("verilator", "make", "c++")]
PACE = 2000
FAST = BoardConfig(12_000_000, 1_000_000, CONTROLS)


def example(name, board="icebreaker", **options):
    """Return the design and the config that `build` would give an example, at a quick pace."""
    top = fit(plan_circuit(name, None, options), find_board(board), pace=PACE)
    return top.design, top.config


@contextmanager
def plugged(design, config, transport=None, **how):
    """Run a virtual board for as long as the `with` block lasts."""
    with Chip(design, config) as chip, MeteredBoard(chip, transport, **how).running() as board:
        yield board


def noisy(rows, inputs, classes=2):
    """Make samples of 8-bit inputs around a centre for each class, with one label in 50 wrong."""
    rng = np.random.default_rng(1)
    targets = np.arange(rows) % classes
    x = rng.choice([-60, 60], (classes, inputs))[targets] + rng.integers(-60, 61, (rows, inputs))
    targets[7::50] = (targets[7::50] + 1) % classes
    return Samples(x, targets, tuple(map(str, range(classes))))


def long_job(rows=120, **options):
    """Plan a job with many frames to a pass, on lanes that do not divide the inputs."""
    formats = {"input_format": "Q8.0", "weight_format": "Q16.0"}
    return plan(noisy(rows, 18), core="folded", lanes=4, **formats, **{"max_passes": 3} | options)


def layered_job():
    """Plan a job with association units, several classes and sums, all at once."""
    samples = noisy(45, 9, classes=3)
    samples = Samples(samples.x > 0, samples.targets, samples.classes)
    return plan(samples, units=12, keep="average", order="shuffle", max_passes=4)
