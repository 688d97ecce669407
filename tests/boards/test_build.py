"""Tests the open FPGA tools on one board of each family, from data to a bitstream."""

import re
import signal
import subprocess
from pathlib import Path

import pytest

from link_faults import MeteredBoard
from perceptron_hdl.board.top import MODULE
from perceptron_machine import build, compare, estimate
from perceptron_machine.boards import building
from perceptron_machine.boards.flow import with_multipliers
from perceptron_machine.boards.status import board_status
from perceptron_machine.boards.templates import fill
from perceptron_sim import tools
from perceptron_sim.board import Chip
from perceptron_sim.synthesis.yosys import ice40_cells
from virtual_boards import MARKS, PACE, example

pytestmark = pytest.mark.slow
ice40 = pytest.mark.needs("yosys", "nextpnr-ice40", "icepack")
verilator = MARKS[1]


@pytest.mark.parametrize(
    ("board", "opening"),
    [
        pytest.param("ulx3s-12f", b"\xff\xff\xbd\xb3", marks=pytest.mark.needs("nextpnr-ecp5")),
        pytest.param(
            "tang-nano-9k", b"1010010111000011", marks=pytest.mark.needs("nextpnr-himbaechel-gowin")
        ),
    ],
)
def test_four_dots_build_and_meet_the_clock(board, opening, perceptron):
    found = perceptron("build", "four-dots", "--board", board, "--out", "a folder", "--json").json
    assert found["timing_met"] and found["alone"]
    assert found["fmax_mhz"] > found["clock_mhz"] and found["logic_cells"] > 300
    assert opening in Path(found["bitstream"]).read_bytes()[:2000]
    assert perceptron("flash", "a folder", "--dry-run").status == 0


@ice40
@verilator
@pytest.mark.needs("iceunpack", "icebox_vlog")
def test_an_ice40_bitstream_turned_back_into_verilog_learns_or(tmp_path):
    made = build("or", "icestick", tmp_path, pace=PACE)
    assert made.netlist_checked and made.dsps == 0
    (tmp_path / "pins.pcf").write_text(
        fill("board.pcf", pins=made.board.pins.values()).replace("-pullup yes ", "")
    )
    tools.run("iceunpack", [made.bitstream.name, "back.asc"], tmp_path)
    back = ["-s", "-n", MODULE, "-p", "pins.pcf", "-d", "tq144", "back.asc"]
    verilog = tools.run("icebox_vlog", back, tmp_path).stdout
    # It declares each port again as a wire or a reg, which is legal only after a bare port list.
    ports = re.search(rf"module {MODULE} \((.*)\);", verilog)[1]
    bare = re.sub(r"(in|out)put ", "", ports)
    verilog = verilog.replace(f"({ports});", f"({bare}); {ports.replace(',', ';')};")
    with Chip(*example("or", "icestick"), {"cells.v": ice40_cells(), "back.v": verilog}) as chip:
        chip.run(150_000)
        assert chip.ever_lit >= {"correction", "converged"}
        with MeteredBoard(chip).running() as board:
            alone = board_status(board.port)
            hosted = compare("or", engine="board", port=board.port)
    assert (alone.corrections, alone.weights.tolist()) == (5, [[-1, 1, 1]])
    assert hosted.same and hosted.hardware.corrections == 5


@ice40
def test_missed_timing_says_what_to_change_and_keeps_the_earlier_bitstream(perceptron):
    # A faster clock, with every divisor as it was, shares the netlist of the build above.
    arguments = "build", "or", "--core=parallel", "--out=out"
    assert perceptron(*arguments, "--board=icestick", f"--pace={PACE}").status == 0
    earlier = {path: path.read_bytes() for path in Path("out").iterdir()}
    own = Path(building.__file__).with_name("catalog_files").joinpath("icestick.toml").read_text()
    Path("fast.toml").write_text(own.replace("12_000_000", "240_000_000"))
    done = perceptron(*arguments, "--board=fast.toml", f"--pace={20 * PACE}", "--baud=2304000")
    assert done.status == 1
    assert re.search(r"misses timing: .* the clock is 240 MHz\. Try --core pipelined", done.err)
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == earlier


@ice40
def test_a_design_that_does_not_fit_says_by_how_much(perceptron):
    done = perceptron("build", "--inputs=4096", "--board=icestick", "--out=out")
    assert done.status == 1
    assert re.search(r"does not fit: it needs .*\d+ block RAMs of 16\. Try", done.err)
    assert not Path("out").exists()


@ice40
def test_a_core_that_does_not_fit_gives_way_to_a_smaller_one(perceptron):
    formats = "--input-format=Q16.0", "--weight-format=Q24.0"
    done = perceptron("build", "--inputs=2", *formats, "--board=icestick", "--out=out", "--json")
    assert re.search(r"folded core.*does not fit.*serial core", done.err, re.DOTALL)
    assert (done.json["core"], done.json["timing_met"]) == ("serial", True)


@ice40
def test_a_miscompiled_netlist_leaves_no_bitstream(perceptron, monkeypatch):
    check = building.check_netlist

    def miscompiled(design, netlist, learns):
        """A reset now sets the registers that it should clear."""
        check(design, re.sub(r"SB_DFFESR\b([^;]*?)\.R\(", r"SB_DFFESS\1.S(", netlist))

    monkeypatch.setattr(building, "check_netlist", miscompiled)
    done = perceptron("build", "or", "--board=icestick", f"--pace={PACE}", "--out=out")
    assert (done.status, "miscompiled" in done.err) == (3, True)
    assert not Path("out").exists()


@ice40
def test_an_estimate_counts_the_harness_apart(perceptron):
    formats = "--input-format=Q4.0", "--weight-format=Q8.0"
    found = perceptron(
        "estimate", "--inputs=2", "--core=serial", *formats, "--board=icebreaker", "--json"
    ).json
    assert 50 < found["logic_cells"] <= 120 and 20 < found["harness_cells"] < 80
    assert (found["brams"], found["dsps"]) == (0, 0)
    assert found["fmax_mhz"] > 12 and found["clocks_per_sample"] > 8


def test_an_untimed_multiplier_joins_the_paths_on_its_two_sides():
    halves = [
        {"from": "posedge clk", "to": "posedge $PACKER_GND_NET", "path": [{"delay": 9.0}]},
        {"from": "posedge $PACKER_GND_NET", "to": "posedge clk", "path": [{"delay": 20.0}]},
    ]
    assert with_multipliers(100.0, halves) == pytest.approx(1000 / (9 + 20 + 11))


@verilator
def test_a_saved_model_wakes_up_on_the_virtual_board_command(perceptron, tmp_path):
    perceptron("run", "four-dots", "--engine=fixed", "--save=dots.json")
    command = [
        "-u",
        "-m",
        "perceptron_machine",
        "virtual-board",
        "--model=dots.json",
        "--link=port",
    ]
    with tools.started("python", command, tmp_path, stderr=subprocess.STDOUT) as process:
        assert any("--port port" in line for line in process.stdout)
        assert perceptron("status", "--port=port", "--json").json["weights"] == [-1, -4, 5]
        assert perceptron("compare", "four-dots", "--engine=board", "--port=port").status == 0
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0
    assert not Path("port").is_symlink()


@ice40
@pytest.mark.parametrize(
    ("inputs", "weights"),
    [
        ("bipolar", "Q9.0"),
        ("Q3.0", "Q9.0"),
        pytest.param("UQ0.3", "Q6.3", marks=pytest.mark.exhaustive),
        pytest.param("Q8.0", "Q3.0", marks=pytest.mark.exhaustive),
    ],
)
def test_twelve_narrow_products_take_no_dsp(inputs, weights):
    fit = estimate(None, "icebreaker", inputs=12, input_format=inputs, weight_format=weights)
    assert (fit.design.core, fit.dsps, fit.timing_met) == ("parallel", 0, True)


@ice40
@pytest.mark.exhaustive
@pytest.mark.parametrize("core", ["parallel", "folded"])
def test_a_circuit_that_scales_builds_and_its_netlist_is_right(core, tmp_path):
    built = build(
        "four-dots", "icebreaker", tmp_path, reading_format="UQ8.0", scale="binary", core=core
    )
    assert built.timing_met and built.netlist_checked and built.design.scaling
