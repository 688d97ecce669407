"""Runs the systems in examples/ as a user does."""

import re
import runpy
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from sklearn.datasets import load_iris

import perceptron_machine as pm
from c_driver import Driver, Library, verilog_bus
from support import ROOT

RISCV = pytest.mark.needs("riscv64-unknown-elf-gcc", "verilator", "make", "c++")
pytestmark = pytest.mark.slow


def example(script, *arguments, status=0):
    command = [sys.executable, ROOT / "examples" / "riscv" / script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=1200)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def printed_weights(text):
    rows = re.findall(r"^weights \((.*)\)$", text, re.MULTILINE)
    return [[Fraction(number) for number in row.split(", ")] for row in rows]


@RISCV
def test_the_firmware_learns_what_the_command_does(perceptron, tmp_path, monkeypatch):
    (tmp_path / "my files").mkdir()  # Verilator's makefile would refuse the space
    monkeypatch.setenv("TMPDIR", str(tmp_path / "my files"))
    data = load_iris()
    rows = zip(data.data.tolist(), data.target_names[data.target], strict=True)
    lines = [",".join([*map(str, x), label]) for x, label in rows]
    (tmp_path / "iris.csv").write_text("\n".join(lines))
    dots = perceptron("run", "four-dots", "--json").json
    options = "--scale", "standard", "--max-passes", 10, "--engine", "fixed", "--json"
    iris = perceptron("run", "iris.csv", *options).json

    printed = example("run.py")
    assert printed_weights(printed) == [dots["weights"], *iris["weights"]]
    for run in dots, iris:
        assert f"{run['corrections']} corrections in {run['passes']} passes" in printed


def test_bad_input_gets_a_message():
    assert example("run.py", "four-dots", "--rate", "0", status=2).startswith("Error: ")


@RISCV
@pytest.mark.exhaustive
@pytest.mark.needs("yosys", "nextpnr-ecp5", "ecppack")
def test_the_system_meets_the_boards_clock(tmp_path):
    printed = example("run.py", "four-dots", "--bitstream", tmp_path / "system.bit")
    assert float(re.search(r"run at (\S+) MHz", printed)[1]) >= 25
    assert b"LFE5U-25F" in (tmp_path / "system.bit").read_bytes()[:100]


@RISCV
@pytest.mark.exhaustive
def test_the_manual_has_the_clocks_that_the_processor_counts():
    manual = (ROOT / "docs" / "firmware.md").read_text()
    stated = re.findall(r"\| (\d+) \| (\d+) \|", manual.replace(",", ""))
    counted = re.findall(r"peripheral +(\d+) +C +(\d+)", example("speed.py").replace(",", ""))
    assert len(counted) == 6
    assert np.array(counted, int) == pytest.approx(np.array(stated, int), rel=0.1)  # GCCs differ


@pytest.mark.needs("cc", "iverilog")
def test_the_driver_learns_through_a_litex_bus(tmp_path):
    from litex.build.sim import SimPlatform
    from litex.gen.fhdl.verilog import convert
    from litex.soc.integration.soc_core import SoCMini
    from litex.soc.interconnect import wishbone
    from migen import ClockDomain

    pm.export("four-dots", tmp_path, bus="wishbone")
    library, origin = Library(tmp_path), 0x2000_0000
    soc = SoCMini(SimPlatform("SIM", []), clk_freq=1_000_000)
    soc.cd_sys = clock = ClockDomain("sys")
    host = wishbone.Interface(data_width=32, addressing="word")
    soc.bus.add_master("host", host)
    add_perceptron = runpy.run_path(ROOT / "examples/litex/perceptron_litex.py")["add_perceptron"]
    pins = {"irq": add_perceptron(soc, tmp_path, origin, library.constant("SIZE"))}
    soc.finalize()

    pins |= {"clk": clock.clk, "reset": clock.rst}
    for name in "cyc", "stb", "we", "adr", "sel", "dat_w", "dat_r", "ack":
        pins[f"wb_{name}"] = getattr(host, name)
    for name, signal in pins.items():
        signal.name_override = name
    verilog = convert(soc, set(pins.values()), name="litex", platform=soc.platform)
    (tmp_path / "litex.v").write_text(verilog.main_source)
    files = ["litex.v", *(path for path, *_ in soc.platform.sources)]
    with verilog_bus(tmp_path, top="litex", files=files, origin=origin) as bus:
        driver = Driver(library, bus)
        assert driver("identify") == 0
        dots = [([1, 3], 1), ([2, 3], 1), ([2, 1], 0), ([3, 1], 0)]
        assert sum(driver.learn(*dot) for dot in dots * 5) == 7
        assert [driver.read("weight", 0, index) for index in range(3)] == [-1, -4, 5]
