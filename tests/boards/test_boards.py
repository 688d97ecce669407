"""Tests board files, the choice of what goes on a chip, and flashing. None needs an FPGA tool."""

import shlex
import stat
from dataclasses import replace
from pathlib import Path

import pytest

from perceptron_machine import find_board
from perceptron_machine.boards import catalog, flashing
from perceptron_machine.boards.fitting import fit
from perceptron_machine.learning.planning.circuits import plan_circuit

ICEBREAKER = (Path(catalog.__file__).with_name("catalog_files") / "icebreaker.toml").read_text()


def test_the_list_and_one_board(perceptron):
    names = {board["name"] for board in perceptron("boards", "--json").json["boards"]}
    assert len(names) == 9
    assert {"icestick", "ulx3s-85f", "tang-nano-9k", "basys3", "de10-lite"} < names
    assert "led1                37   LVCMOS33, active low" in perceptron("boards", "iCEBreaker").out


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace('"35"', "35").replace("12_000_000", "12e6"),
        lambda text: text.replace("[uart]", "[UART]").replace('"low"', '" Low"'),
    ],
)
def test_a_board_file_as_people_type_it(change, tmp_path):
    (tmp_path / "icebreaker.toml").write_bytes(change(ICEBREAKER).encode())
    assert find_board(tmp_path / "icebreaker.toml") == find_board("icebreaker")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("[button]", "[buton]", "no key 'buton'"),
        ('tx = "9"', "", "uart is wrong. Add the required field 'tx'"),
        ('"37"', '"9"', "pin 9 is given to both tx and led1"),
        ("12_000_000", "12", "clock.hz is wrong. Expected 'int' >= 100000"),
        ('"35"', '"35; exec rm"', 'clock.pin is wrong. Write it like "35" or "G2".'),
        ('"iCEBreaker"', '"a\\n$(b)"', "title is wrong"),
        ("[clock]", "[clock", "is not TOML"),
        ("[clock]", "[constants]\na = {pin = 2}\n[clock]", "constants.a is wrong. Add the"),
        ("[clock]", '[constants."a;b"]\n[clock]', "the name 'a;b' in constants is wrong"),
        ('"up5k"', '"25k"', 'device is wrong. Write it like "up5k".'),
        ('package = "sg48"', "", 'package is wrong. Write it like "sg48".'),
        ('"ice40"', '"xilinx"', 'device is wrong. Write it like "", or leave it out'),
        ('"ice40"', '"actel"', "family is wrong. Write it like ice40 or ecp5 or"),
        ('"37"', '"3 7"', "leds.pins[1] is wrong"),
        ("hz =", "rate = 1\nhz =", "clock is wrong. There is no key 'rate'"),
        ("hz =", "HZ = 1\nhz =", "two keys differ only in their case"),
        ("[clock]", '[constants]\na = {pin = 9, level = "low"}\n[clock]', "tx and constant_a"),
    ],
)
def test_a_bad_board_file_names_its_fault(old, new, said, perceptron):
    Path("own.toml").write_text(ICEBREAKER.replace(old, new))
    done = perceptron("boards", "own.toml")
    assert (done.status, said in done.err, "own.toml" in done.err) == (2, True, True), done.err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("build or --board pico --out x", "Choose from: arty-a7-35"),
        ("build or --board basys3 --out x", "perceptron export DATA --board basys3"),
        ("export or --board icestick --baud 3000000 --out x", "921600, 1000000."),
        ("export or --board icestick --pace 0 --out x", "--pace"),
        ("export or --board icestick --lang vhdl --out x", "Yosys, which reads Verilog"),
        ("export or --pace 2 --out x", "Add --board"),
        ("export --inputs 3 --board icestick --alone --out x", "needs DATA"),
        ("virtual-board or --link .", "exists"),
        ("run or --engine board", "--port"),
        ("status --port absent", "Cannot open the port absent: No such file"),
        ("flash .", "holds no build"),
    ],
)
def test_bad_usage_names_the_remedy(arguments, said, perceptron):
    done = perceptron(*arguments.split())
    assert (done.status, said in done.err) == (2, True), done.err
    assert not Path("x").exists()


def tries(top, short):
    while top:
        yield top.design.core, top.alone
        top = top.smaller(short)


def test_only_what_the_user_left_open_is_given_up():
    board, cells = find_board("icestick"), ("logic cells",)
    assert list(tries(fit(plan_circuit("or", None, {}), board), cells)) == [
        ("parallel", True),
        ("folded", True),
        ("serial", True),
        ("serial", False),
    ]
    fixed = fit(plan_circuit("or", None, {"core": "parallel"}), board, alone=True)
    assert list(tries(fixed, cells)) == [("parallel", True)]
    assert fit(plan_circuit("movies", None, {}), board).design.core == "folded"


@pytest.mark.slow
def test_the_mark_1_drops_to_one_tap_only_on_a_small_chip():
    plan = plan_circuit("letters", None, {})
    small, large = (fit(plan, find_board(name)) for name in ("icebreaker", "ulx3s-85f"))
    assert (small.design.taps, small.alone, large.design.taps) == (1, False, 8)
    assert large.smaller(("block RAMs",)).design.taps == 1
    assert fit(replace(plan, chosen=frozenset()), small.board).design.taps == plan.design.taps


@pytest.fixture
def built(perceptron):
    """A build's folder, around a stand-in for a bitstream."""
    folder = Path("my build")
    folder.mkdir()
    (folder / "perceptron.bit").write_bytes(b"bits")
    kept = flashing.record_text(find_board("ulx3s-25f"), "perceptron.bit", b"bits", {})
    (folder / flashing.RECORD).write_text(kept)
    return folder


def test_a_dry_run_prints_the_command(built, perceptron):
    done = perceptron("flash", built, "--dry-run", "--persist")
    assert done.out == "openFPGALoader -b ulx3s -f 'my build/perceptron.bit'\n"


def test_a_build_record_of_version_1_is_read(perceptron):
    Path("perceptron.bin").write_bytes(b"")
    Path("perceptron_build.json").write_text(
        '{"version": 1, "board": "icestick", "loader": "ice40_generic", "logic_cells": 900,'
        ' "bitstream": "perceptron.bin",'
        ' "sha256": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}'
    )
    done = perceptron("flash", ".", "--dry-run")
    assert done.out == "openFPGALoader -b ice40_generic perceptron.bin\n"


def test_flash_refuses_the_wrong_board_and_a_changed_file(built, perceptron):
    assert "built for ulx3s-25f" in perceptron("flash", built, "--board=ulx3s-85f", "--dry-run").err
    (built / "perceptron.bit").write_bytes(b"other")
    assert "has changed" in perceptron("flash", built, "--dry-run").err
    assert "takes a .bin" in perceptron("flash", built, "--board=icestick", "--dry-run").err
    assert perceptron("flash", built, "--board=basys3", "--dry-run").status == 0


@pytest.fixture
def loader(perceptron, monkeypatch):
    """Puts a mock on PATH, which notes its arguments, prints some text and exits."""

    def install(text, status=0):
        mock = Path("openFPGALoader").absolute()
        printing = f"printf %s {shlex.quote(text)} >&2"
        mock.write_text(f'#!/bin/sh\nprintf "%s|" "$@" >called\n{printing}\nexit {status}\n')
        mock.chmod(stat.S_IRWXU)
        monkeypatch.setenv("PATH", str(mock.parent))

    return install


@pytest.mark.parametrize("status", [0, 1])
def test_flash_starts_the_loader_and_reports_its_failure(status, built, perceptron, loader):
    loader("no cable", status)
    done = perceptron("flash", built)
    assert Path("called").read_text() == "-b|ulx3s|my build/perceptron.bit|"
    assert (done.status, "no cable" in done.err) == (2 * status, bool(status))


@pytest.mark.parametrize(
    "text",
    [
        "Wait for CDONE FAIL",
        "Writing: [==========] 100.00%\nFail",
        "CRC check : FAIL\nRead: 0x00000000 checksum: 0x1a2b",
        "Erase SRAM \x1b[31mFAIL\x1b[0m",
        "Either GOWIN_VLD or POR should be set, aborting: displayReadReg 00000000",
        "wait: Error",
    ],
)
def test_a_loader_that_fails_and_exits_with_zero(text, built, perceptron, loader):
    loader(f"Parse file DONE\n{text}\n")
    done = perceptron("flash", built, "--json")
    assert (done.status, done.out, "Parse file DONE" in done.err) == (2, "", True)


def test_a_file_name_or_an_old_status_is_no_failure(perceptron, loader):
    Path("Fail.fs").write_text("bits")
    loader("Open Fail.fs\ndisplayReadReg 5\n\tCRC Error\n\tID Verify Failed\nCRC check: Success\n")
    assert perceptron("flash", "Fail.fs", "--board=tang-nano-9k").status == 0


def test_only_a_pof_persists_on_the_de10_lite(perceptron):
    def flash(name, *options):
        Path(name).write_text("bits")
        return perceptron("flash", name, "--board=de10-lite", "--dry-run", *options)

    refused = flash("perceptron.svf", "--persist")
    assert (refused.status, "Name perceptron.pof" in refused.err) == (2, True)
    assert flash("perceptron.pof", "--persist").out.endswith("de10lite -f perceptron.pof\n")
    assert (flash("perceptron.svf").status, flash("perceptron.rbf").status) == (0, 2)


@pytest.mark.parametrize("size", ["12f", "25f", "85f"])
def test_the_ulx3s_holds_wifi_gpio0_high(size, perceptron):
    assert "wifi_gpio0 L2   LVCMOS33, held high" in perceptron("boards", f"ulx3s-{size}").out


@pytest.mark.slow
def test_many_weights_go_into_single_port_ram_where_the_chip_has_some():
    plan = plan_circuit("letters", None, {"patterns": 16, "weight_format": "Q12.0"})
    small, large = (fit(plan, find_board(name)) for name in ("icebreaker", "ulx3s-85f"))
    assert (small.design.memory, small.design.taps) == ("single-port", 256)
    assert large.design.memory == "block"
    assert small.smaller(("single-port RAMs",)) is None
    assert fit(replace(plan, chosen=frozenset()), small.board).design.memory == "block"
