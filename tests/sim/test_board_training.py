"""TRAIN: a board with single-port RAM learns without sending its weights after each correction."""

from dataclasses import replace

import numpy as np
import pytest

from circuits import planted
from link_faults import MeteredBoard, Transport, power_cycle
from perceptron_hdl.protocol import Greeting
from perceptron_machine import CircuitError, Samples, plan, run
from perceptron_sim.board import Chip, board_sources
from perceptron_sim.engines import board as driver
from perceptron_sim.engines import serial_link
from support import trace_rows
from virtual_boards import FAST, MARKS, plugged

pytestmark = MARKS


@pytest.fixture(scope="module")
def job():
    rng = np.random.default_rng(0)
    samples = Samples(rng.integers(0, 2, (60, 16)), np.arange(60) % 3, ("a", "b", "c"))
    wiring = {"retina": "4x4", "patterns": 4, "patch": 2, "connections": 3}
    return plan(samples, **wiring, memory="single-port", margin=3, order="shuffle", max_passes=8)


class PowerCut(Transport):
    """Cuts the board's power once the host has sent so many bytes."""

    def __init__(self, after):
        self.left = after

    def to_board(self, data, chip):
        if 0 <= self.left < len(data):
            power_cycle(chip)
        self.left -= len(data)
        return data


def taught(job, board, trace=False):
    result = run(job, engine="board", port=board.port, baud=FAST.baud, trace=trace)
    wanted = run(job, engine="fixed", trace=trace)
    assert result.summary() == wanted.summary() | {"engine": "board"}
    assert not trace or trace_rows(result) == trace_rows(wanted)
    return board.sent, board.received


def test_every_board_greets_in_version_4_and_knows_train(job):
    greetings = [
        bytes(Greeting.of(replace(job.design, memory=m))) for m in ("block", "single-port")
    ]
    assert [(data[2], Greeting.read(data).trains) for data in greetings] == [(4, True), (4, True)]


def test_a_board_of_an_earlier_version_is_never_sent_train(job, monkeypatch):
    heard, read = [], Greeting.read
    for trains in (True, False):
        monkeypatch.setattr(Greeting, "read", lambda data, t=trains: replace(read(data), trains=t))
        with plugged(job.design, FAST) as board:
            heard.append(taught(job, board, trace=False)[1])
    assert heard[1] > 2 * heard[0]  # LEARN sends the weights after each correction


def test_without_a_trace_the_weights_stay_on_the_board(job):
    heard = []
    for trace in (False, True):
        with plugged(job.design, FAST) as board:
            heard.append(taught(job, board, trace)[1])
    assert heard[0] < heard[1] / 3


@pytest.mark.parametrize("most_unread", [100, 10_000])
def test_after_a_fault_the_samples_since_the_last_read_are_taught_again(
    job, most_unread, monkeypatch
):
    monkeypatch.setattr(serial_link, "SILENCES", (0.5, 1, 2))
    monkeypatch.setattr(driver, "MOST_UNREAD", most_unread)
    with plugged(job.design, FAST) as board:
        sent, _ = taught(job, board)
    with (
        plugged(job.design, FAST, PowerCut(sent * 2 // 3)) as board,
        pytest.warns(UserWarning, match="interrupted"),
    ):
        taught(job, board)


@pytest.mark.exhaustive
def test_a_board_that_does_not_learn_from_train_is_caught(job):
    sources = board_sources(job.design, FAST)
    faulty = planted(sources["perceptron_board.v"], r"command >= LEARN", "command == LEARN")
    with (
        Chip(job.design, FAST, sources | {"perceptron_board.v": faulty}) as chip,
        MeteredBoard(chip).running() as board,
        pytest.raises(CircuitError, match="differs from the bit-exact model"),
    ):
        taught(job, board)
