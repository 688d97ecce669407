"""The driver, unchanged, against the virtual board behind a real pseudo-terminal."""

import threading

import pytest
from sklearn.datasets import load_iris

from circuits import present_corners
from link_faults import KINDS, FaultyTransport, MeteredBoard, Transport, rehearse
from perceptron_hdl import protocol
from perceptron_machine import CircuitError, InputError, Samples, ToolError, compare, plan, run
from perceptron_machine.boards.status import board_status
from perceptron_sim.board import Chip
from perceptron_sim.board.transport import Terminal
from perceptron_sim.cosim.scoreboard import Scoreboard
from perceptron_sim.engines import serial_link
from perceptron_sim.engines.board import BoardEngine
from support import CASES, assert_gives, trace_rows
from virtual_boards import FAST, MARKS, PACE, example, layered_job, long_job, plugged

pytestmark = MARKS


@pytest.fixture
def short_timeouts(monkeypatch):
    monkeypatch.setattr(serial_link, "SILENCES", (0.2, 0.4, 1.5))


@pytest.mark.parametrize(
    ("name", "board"), [("or", "icebreaker"), ("four-dots", "icebreaker"), ("xor", "icestick")]
)
def test_compare_gives_the_textbook_results(name, board):
    with plugged(*example(name, board)) as virtual:
        result = compare(name, engine="board", port=virtual.port)
    assert result.same
    assert_gives(result.hardware, CASES[name]["hardware"])


def test_iris_setosa_converges_after_five_corrections():
    x, kinds = load_iris(return_X_y=True)
    job = plan(Samples(x, kinds == 0))
    with plugged(job.design, FAST) as board:
        result = compare(job, engine="board", port=board.port, baud=FAST.baud)
    assert result.same
    assert (result.hardware.outcome, result.hardware.corrections) == ("converged", 5)
    assert result.hardware.weights == pytest.approx([1, 1.3, 4.1, -5.2, -2.2], abs=1e-3)


def pipelined_job():
    return plan("four-dots", core="pipelined")


@pytest.mark.parametrize(
    "make", [long_job, layered_job, pytest.param(pipelined_job, marks=pytest.mark.exhaustive)]
)
def test_corner_values_cross_the_link_whole(make):
    design = make().design
    with (
        plugged(design, FAST) as board,
        Scoreboard(BoardEngine(design, board.port, FAST.baud)) as link,
    ):
        assert present_corners(link) > 100


def test_samples_sent_past_a_clean_pass_leave_no_mark():
    with plugged(*example("four-dots"), listen=0) as board:
        for seed in range(4):
            job = plan("four-dots", order="random", seed=seed, core="serial")
            there, here = run(job, engine="board", port=board.port), run(job, engine="fixed")
            assert (there.passes, trace_rows(there)) == (here.passes, trace_rows(here))


def test_status_reads_the_trainer_and_leaves_it_running():
    with plugged(*example("xor", "icestick")) as board:
        first, second = board_status(board.port), board_status(board.port)
    assert not second.converged
    assert first.passes < second.passes == second.corrections // 4


def test_another_design_is_refused_by_name():
    with plugged(*example("four-dots")) as board, pytest.raises(InputError) as refusal:
        run("four-dots", tie="positive", weight_format="Q9.0", engine="board", port=board.port)
    assert "it has `weight_format='Q8.0'`, and this run `weight_format='Q9.0'`" in str(
        refusal.value
    )
    assert "it has `tie='mistake'`, and this run `tie='positive'`" in str(refusal.value)
    assert "input_format" not in str(refusal.value)


def test_status_describes_the_design_in_flags(perceptron):
    with plugged(*example("four-dots")) as board:
        assert perceptron("status", "--port", board.port, "--json").json["design"] == {
            "inputs": "2 inputs",
            "classes": "2 classes",
            "units": "no association units",
            "wiring": "",
            "input_format": "--input-format Q3.0",
            "weight_format": "--weight-format Q8.0",
            "rate": "--rate 1",
            "tie": "--tie mistake",
            "rounding": "--rounding nearest",
            "overflow": "--overflow saturate",
            "keep": "--keep last or best",
        }
        done = perceptron("run", "four-dots", "--no-bias", "--engine=board", "--port", board.port)
    assert (done.status, "this run has --no-bias, and it does not" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("name", "options", "corrections", "weights"),
    [
        ("and", {"tie": "negative"}, 10, [-2, 2, 1]),
        ("four-dots", {"margin": 5}, 9, [-1, -6, 7]),
        ("four-dots", {"no_bias": True}, 5, [0, -4, 3]),
    ],
)
def test_a_variant_of_the_rule_learns_alone_and_by_link(name, options, corrections, weights):
    design, config = example(name, **options)
    with Chip(design, config) as chip:
        chip.run(40 * config.clock_hz // PACE)
        with MeteredBoard(chip).running() as board:
            alone = board_status(board.port)
            linked = compare(name, engine="board", port=board.port, **options)
            with pytest.raises(InputError, match=f"it has `{next(iter(options))}="):
                run(name, engine="board", port=board.port)
    assert (alone.converged, alone.corrections) == (True, corrections)
    assert alone.weights.tolist() == [weights]
    assert linked.same
    assert (linked.hardware.corrections, list(linked.hardware.weights)) == (corrections, weights)


def test_a_board_that_computes_wrongly_is_a_defect(monkeypatch):
    design, config = example("four-dots")
    monkeypatch.setattr(protocol.Identity, "described", lambda identity: {})
    with plugged(design, config) as board, pytest.raises(CircuitError, match="pass 1, sample 1"):
        run("four-dots", tie="positive", engine="board", port=board.port)


def test_the_wrong_baud_rate_is_an_error_that_names_it(short_timeouts):
    with plugged(*example("four-dots")) as board, pytest.raises(ToolError, match="`baud`"):
        run("four-dots", engine="board", port=board.port, baud=57_600)


def test_a_device_that_never_stops_talking_is_given_up_on(short_timeouts):
    end, stop = Terminal(), threading.Event()

    def babble():
        while not stop.wait(0.002):
            end.write(b"$GPGGA,~12~\n" * 4)

    thread = threading.Thread(target=babble)
    thread.start()
    try:
        with pytest.raises(ToolError, match=r"No Perceptron Machine answers.*not asked for"):
            board_status(end.name)
    finally:
        stop.set()
        thread.join()
        end.close()


@pytest.mark.parametrize("make", [long_job, layered_job])
def test_faults_end_in_the_exact_trace_or_a_clear_error(make, short_timeouts):
    job = make()
    clean = rehearse(job, FAST)
    for seed, kind in enumerate(KINDS * 2):
        transport = FaultyTransport(kind, seed, clean.sent, clean.received)
        ending = rehearse(job, FAST, transport)
        assert transport.struck
        if kind == "unplug":
            assert "unplugged" in ending.message
        else:
            assert ending.verdict == "exact", (kind, seed, ending)


class LosesAReply(Transport):
    """The board carries out the request, and the host never hears of it."""

    passed = 0

    def to_host(self, data, chip):
        self.passed += len(data)
        return b"" if 300 < self.passed < 340 else data


def test_a_driver_that_only_resent_would_be_caught(short_timeouts, monkeypatch):
    job = long_job()
    with plugged(job.design, FAST, LosesAReply()) as board, pytest.warns(match="interrupted"):
        assert compare(job, engine="board", port=board.port, baud=FAST.baud).same
    once, restore = iter([True]), BoardEngine._reset_and_load
    monkeypatch.setattr(
        BoardEngine, "_reset_and_load", lambda *given: next(once, False) and restore(*given)
    )
    assert rehearse(job, FAST, LosesAReply()).verdict == "wrong"


def test_a_long_run_keeps_the_line_busy(monkeypatch):
    job, transport = long_job(rows=1500, max_passes=1), Transport()
    read = serial_link.SerialLink._read
    transport.latency = 0.002

    def in_step(self):
        """Time passes only while the host waits, so this computer's speed plays no part."""
        while not self._serial.in_waiting:
            board.step()
            assert chip.seconds < 5
        return read(self)

    monkeypatch.setattr(serial_link.SerialLink, "_read", in_step)
    with Chip(job.design, FAST) as chip, MeteredBoard(chip, transport) as board:
        run(job, engine="board", port=board.port, baud=FAST.baud)
    carried = 2 * len(job.samples) * protocol.sample_bytes(job.design)  # learned, then scored
    assert carried >= 0.8 * chip.seconds * FAST.baud / protocol.BITS_PER_BYTE


@pytest.mark.parametrize(
    "options",
    [
        {"scale": "binary", "core": "folded"},
        pytest.param({"scale": "binary", "input_format": "bipolar"}, marks=pytest.mark.exhaustive),
        pytest.param({"input_format": "bipolar"}, marks=pytest.mark.exhaustive),
    ],
)
def test_readings_and_bipolar_inputs_are_learned_from_the_rom_and_from_a_host(options):
    here = run("and", engine="fixed", **options)
    with plugged(*example("and", **options)) as board:
        while not (alone := board_status(board.port)).converged:
            pass
        there = run("and", engine="board", port=board.port, **options)
        with pytest.raises(InputError, match=r"it has `(scale='binary'|input_format='bipolar')`"):
            run("and", engine="board", port=board.port)
    assert alone.weights.tolist() == here.raw_weights.tolist()
    assert trace_rows(there) == trace_rows(here)
