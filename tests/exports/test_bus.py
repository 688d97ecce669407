"""Tests the files that `export --bus` adds, as a user meets them."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
from systemrdl import RDLCompiler

import perceptron_machine as pm
from circuits import run_testbench
from perceptron_hdl.bus.packets import Packets
from perceptron_hdl.bus.registers import RegisterMap
from perceptron_machine.exports.contents import bus_source
from perceptron_model.design import Design
from perceptron_sim import tools
from support import ROOT

FOUR_DOTS = Design(2, "Q3.0", "Q8.0", 1)
WIDE = "--inputs", 40, "--input-format", "Q12.0", "--weight-format", "Q40.0"


def names(folder):
    return {path.name for path in Path(folder).iterdir()}


@pytest.mark.needs("iverilog")
def test_the_testbench_still_passes_and_the_header_makes_the_same_bytes(perceptron):
    assert perceptron("export", "four-dots", "--bus", "wishbone", "--out", "hdl").status == 0
    assert run_testbench(Path("hdl")).stdout.startswith("PASS")
    text = Path("hdl/perceptron_wishbone.v").read_text()
    assert perceptron(*shlex.split(re.search(r"//   perceptron (.*)", text)[1])).status == 0
    assert Path("again/perceptron_wishbone.v").read_text() == text


def test_wishbone_has_the_ports_that_are_promised():
    text = bus_source(RegisterMap(FOUR_DOTS, "wishbone"))["perceptron_wishbone.v"]
    ports = re.findall(r"(?m)^ +(?:in|out)put .*?(\w+),? +//", text.split("\nmodule ")[-1])
    wishbone = [
        f"wb_{name}" for name in ["cyc", "stb", "we", "adr", "sel", "dat_w", "dat_r", "ack"]
    ]
    assert ports == ["clk", "reset", *wishbone, "irq"]


def test_the_map_and_the_packets_keep_their_places():
    """Firmware that is already built relies on these numbers."""
    design = Design(40, "Q12.0", "Q40.0", 1, core="folded", lanes=3, responses=3, average=True)
    registers = RegisterMap(design, "wishbone")
    assert [(each.offset, each.words) for each in registers.registers.values()] == [
        *((offset, 1) for offset in (0x00, 0x04, 0x08, 0x0C, 0x10, 0x14)),
        *((0x18, 2), (0x20, 3), (0x30, 1), (0x34, 1), (0x38, 1), (0x80, 20)),
    ]
    assert registers.size == 256
    packets = Packets(RegisterMap(design, "axi-stream"))
    assert (packets.sample_width, packets.inputs_offset, packets.sample_length) == (8, 8, 88)
    assert (packets.score_length, packets.result_length) == (8, 32)


def test_the_hash_tells_designs_apart_but_not_the_buses_that_share_a_map():
    same = {RegisterMap(FOUR_DOTS, bus).design_hash for bus in ("wishbone", "axi-lite")}
    others = [RegisterMap(FOUR_DOTS, "axi-stream"), RegisterMap(FOUR_DOTS, "wishbone", False)]
    others.append(RegisterMap(Design(2, "Q3.0", "Q8.0", 2), "wishbone"))
    assert len(same) == 1
    assert len(same | {other.design_hash for other in others}) == 4


@pytest.mark.parametrize(
    "bus", ["wishbone", pytest.param("axi-stream", marks=pytest.mark.exhaustive)]
)
def test_systemrdl_and_the_readme_have_the_map(tmp_path, bus):
    pm.export("four-dots", tmp_path, bus=bus)
    compiler, readme = RDLCompiler(), (tmp_path / "README.md").read_text()
    compiler.compile_file(str(tmp_path / "perceptron.rdl"))
    found = {node.inst_name: node for node in compiler.elaborate().top.registers()}
    registers = RegisterMap(FOUR_DOTS, bus).registers
    assert found.keys() == registers.keys()
    for name, register in registers.items():
        fields = list(found[name].fields())
        wanted = [(each.name, each.low, each.bits) for each in register.fields] or [("WORD", 0, 32)]
        assert found[name].raw_address_offset == register.offset
        assert [(each.inst_name, each.low, each.width) for each in fields] == wanted
        assert {each.is_sw_writable for each in fields} == {"write" in register.access}
        assert f"| 0x{register.offset:02X} | {name} | {register.words} |" in readme
    assert found["DESIGN"].fields()[0].get_property("reset") == registers["DESIGN"].constant


def test_a_later_export_removes_the_bus_and_spares_a_users_files(tmp_path):
    pm.export("four-dots", tmp_path)
    plain = names(tmp_path)
    pm.export("four-dots", tmp_path, bus="wishbone")
    assert {"perceptron_wishbone.v", "perceptron.rdl"} <= names(tmp_path) - plain
    own = tmp_path / "perceptron_axi_lite.v"
    own.write_text("// mine")
    pm.export("four-dots", tmp_path)
    assert names(tmp_path) == plain | {own.name}
    with pytest.raises(pm.InputError, match="may be your own"):
        pm.export("four-dots", tmp_path, bus="axi-lite")
    assert own.read_text() == "// mine"


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"bus": "apb"}, "wishbone"),
        ({"bus": "wishbone", "skeleton": True}, "Leave out one"),
        ({"name": "my_axi_lite"}, "could meet another's"),
    ],
)
def test_what_cannot_go_is_refused(tmp_path, options, says):
    with pytest.raises(pm.InputError, match=says):
        pm.export("four-dots", tmp_path, **options)
    assert not names(tmp_path)


@pytest.mark.exhaustive
@pytest.mark.needs("iverilog")
def test_named_exports_share_a_folder(perceptron):
    perceptron("run", "four-dots", "--engine", "fixed", "--save", "model.json")
    fixed = "--model", "model.json", "--predict-only"
    for name, options in {"left": WIDE, "right": fixed}.items():
        done = perceptron("export", *options, "--bus", "axi-lite", "--name", name, "--out", "both")
        assert done.status == 0
        compiler = RDLCompiler()
        compiler.compile_file(f"both/{name}.rdl")
        assert compiler.elaborate().top.inst_name == f"{name}_axi_lite"
    assert run_testbench(Path("both")).stdout.count("PASS") == 2


@pytest.mark.slow
@pytest.mark.needs("fusesoc", "iverilog")
def test_fusesoc_builds_the_bus_as_the_top_level(tmp_path):
    pm.export("four-dots", tmp_path, bus="wishbone")
    arguments = ["--cores-root", ".", "run", "--build", "--tool", "icarus", "perceptron"]
    env = {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CACHE", "CONFIG", "DATA")}
    tools.run("fusesoc", arguments, tmp_path, env=env)
    (makefile,) = tmp_path.glob("build/*/*/Makefile")
    assert "perceptron_wishbone" in makefile.read_text()


@pytest.mark.slow
@pytest.mark.needs("yosys", "nextpnr-ice40")
def test_wishbone_adds_at_most_400_cells_to_the_four_dots():
    cells = runpy.run_path(str(ROOT / "benchmarks/bus.py"))["cells"]
    bare, _ = cells(None, data="four-dots")
    whole, rams = cells("wishbone", data="four-dots")
    assert 0 < whole - bare <= 400
    assert rams == 0


@pytest.mark.parametrize("lang", ["verilog", "vhdl"])
def test_the_top_module_tells_vivado_what_each_port_is(lang, perceptron):
    perceptron("export", "or", "--bus=axi-stream", f"--lang={lang}", "--out=out")
    (path,) = Path("out").glob("*_axi_stream.v*")
    top = re.split(r"(?:module|entity) perceptron_axi_stream (?:\(|is)", path.read_text())[1]
    head = re.split(r"\n\);|end entity", top)[0]
    ports = re.findall(r"(?m)^ +(?:(?:in|out)put .*?(\w+),? +//|(\w+): (?:in|out) )", head)
    ports = ["".join(names) for names in ports]
    marked = re.findall(r'"xilinx.com:\w+:\w+:1.0 (\w+) (\w+)"', head)
    assert [bus if bus in ports else f"{bus}_{pin.lower()}" for bus, pin in marked] == ports
    assert len(ports) == 32 and "unsigned" not in head
    assert "ASSOCIATED_BUSIF s_axil:s_axis:m_axis, ASSOCIATED_RESET reset" in head
    assert "POLARITY ACTIVE_HIGH" in head


@pytest.mark.parametrize(("inputs", "is_too_wide"), [(31, False), (32, True)])
def test_the_readme_says_when_a_stream_is_too_wide_for_a_dma(inputs, is_too_wide, perceptron):
    formats = "--input-format=Q17.0", "--weight-format=Q18.0", "--core=parallel"
    perceptron("export", f"--inputs={inputs}", *formats, "--bus=axi-stream", "--out=out")
    assert ("DMA cannot serve" in Path("out/README.md").read_text()) == is_too_wide
