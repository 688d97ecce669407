"""Checks that the exported machine reads well: its modules, names and comments."""

import re
import textwrap
from dataclasses import replace

import pytest
from myhdl import block

from circuits import code_of, write
from perceptron_hdl.machine import machine
from perceptron_hdl.ports import ResultPort, SamplePort, WeightPort
from perceptron_hdl.wires import bit
from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.formats import Format
from perceptron_model.mark1.plugboard import LIGHT, Plugboard
from perceptron_sim import tools
from perceptron_sim.sources import check_name, machine_source
from support import ROOT

PLAIN = Design(2, Format(4, 4), Format(8, 4), 4)
LAYERED = Design(
    4,
    LIGHT,
    Format(6, 0),
    1,
    core="folded",
    responses=3,
    average=True,
    plugboard=Plugboard(1, 4, 1, ((1, 2), (-1, 3), (4,))),
)
DESIGNS = {
    "parallel": PLAIN,
    "no-bias": replace(PLAIN, inputs=3, no_bias=True, tie="negative", rate=7),
    "folded": replace(PLAIN, inputs=3, core="folded", lanes=2, margin=1, overflow="wrap"),
    "pipelined": replace(PLAIN, core="pipelined", no_bias=True),
    "serial": replace(PLAIN, core="serial", rounding="floor"),
    "layers": replace(LAYERED, plugboard=None),
    "sparse": replace(LAYERED, reset_weights=((1, 0, -1, 2),) * 3),
}
each_design = pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)


def modules(design, name="perceptron"):
    """Return the text of each exported module, with the comment above it."""
    text = machine_source(design, "verilog", name)[f"{name}.v"]
    found = re.finditer(r"(?ms)^(?://[^\n]*\n)*module (\w+).*?^endmodule\n", text)
    return {module[1]: module[0] for module in found}


@pytest.mark.parametrize("rule", [{}, {"tie": "positive"}, {"tie": "negative"}, {"margin": 1}])
def test_the_modules_are_those_of_the_block_diagram_each_written_once(rule):
    found = modules(replace(PLAIN, inputs=5, **rule))
    parts = "update_unit", "weight_register", "score_unit", "decision", "parallel_core"
    assert list(found) == [*(f"perceptron_{part}" for part in parts), "perceptron"]
    used = re.findall(r"(?m)^ +perceptron_(\w+) ", found["perceptron_parallel_core"])
    assert [used.count(part) for part in parts] == [6, 6, 1, 1, 0]


@pytest.mark.parametrize(
    ("design", "parts"),
    [
        ("layers", ["response_layer", "averaging_core", "folded_core"]),
        ("sparse", ["preload", "association_layer", "sparse_layer"]),
    ],
)
def test_each_layer_is_a_module_and_the_classes_share_a_core(design, parts):
    names = " ".join(modules(DESIGNS[design]))
    for part in parts:
        assert names.count(f"perceptron_{part}") == 1, part


@each_design
def test_every_module_and_port_has_a_comment(design):
    for text in modules(design).values():
        assert text.startswith("// ") and text.isascii(), text
        assert not re.findall(r"(?m)^ +(?:input|output) (?!.*// \S).*", text)
        assert not re.findall(r"Ports:|design\.\w+|\.py\b", text)


@each_design
@pytest.mark.parametrize("lang", ["verilog", "vhdl"])
def test_no_arithmetic_does_nothing(design, lang):
    *_, text = machine_source(design, lang).values()
    idle = (
        r"\* 1\b|[-+] 0\b|(<<|>>>?) 0\b|shift_\w+\(.*, 0\)|\d-1\b|\b\d+ [-+*] \d+\b"
        r"|1'b[01]\)? (&&|\|\||\?)|(&&|\|\|) \(?!?1'b[01]|\b(True|False) (and|or)"
    )
    assert not [line for line in code_of(text).splitlines() if re.search(idle, line)]


@each_design
@pytest.mark.needs("ghdl")
def test_the_vhdl_needs_nothing_from_2008(design, tmp_path):
    """VHDL before 2008 cannot read an output, and Quartus Lite keeps to that."""
    files = write(tmp_path, machine_source(design, "vhdl"))
    assert tools.run("ghdl", ["-a", "--std=93", *files], tmp_path).stdout == ""


@pytest.mark.parametrize("lang", ["verilog", "vhdl"])
def test_a_name_goes_in_front_of_every_module_and_changes_nothing_else(lang):
    *_, (file, named) = machine_source(DESIGNS["layers"], lang, "Left_2").items()
    *_, usual = machine_source(DESIGNS["layers"], lang).values()
    assert file.split(".")[0] == "Left_2"
    assert code_of(named) == code_of(usual).replace("perceptron", "Left_2")


@pytest.mark.needs("iverilog", "ghdl")
def test_a_name_that_is_used_inside_still_compiles(tmp_path):
    name = "u_core"
    tools.run("iverilog", write(tmp_path, machine_source(PLAIN, "verilog", name)), tmp_path)
    files = write(tmp_path, machine_source(PLAIN, "vhdl", name))
    tools.run("ghdl", ["-a", "--std=08", *files], tmp_path)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((name, "not an identifier") for name in ("", "2x", "a-b", "a b", "_a", "a_", "a__b")),
        *((name, "not an identifier") for name in ("a$", "é", "a\n", "../a")),
        *((name, "keyword of Verilog") for name in ("module", "logic", "wire")),
        *((name, "keyword of VHDL") for name in ("entity", "Signal", "MAP")),
        *((name, "libraries") for name in ("work", "std_logic", "Resize")),
        *((name, "ports") for name in ("clk", "Sample_Data")),
        ("a" * 65, "at most 64"),
    ],
)
def test_a_name_that_either_language_would_refuse_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        check_name(name, PLAIN)
    with pytest.raises(InputError, match=cause):
        machine_source(PLAIN, "vhdl", name)


@pytest.mark.slow
@pytest.mark.needs("iverilog", "ghdl")
@pytest.mark.filterwarnings("ignore:Signal is driven but not read")
@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.exhaustive] * (n != "no-bias")) for n in DESIGNS]
)
def test_myhdl_alone_still_converts_the_blocks_flat(name, tmp_path):
    design = DESIGNS[name]

    @block
    def mine(clk, reset, sample, result, weight):
        return machine(clk, reset, sample, result, weight, design)

    for lang in ("Verilog", "VHDL"):
        ports = bit(), bit(), SamplePort(design), ResultPort(design), WeightPort(design)
        mine(*ports).convert(lang, path=str(tmp_path))
    tools.run("iverilog", ["mine.v"], tmp_path)
    tools.run("ghdl", ["-a", "--std=08", "pck_myhdl_011.vhd", "mine.vhd"], tmp_path)


def shown(language):
    manual = (ROOT / "docs/circuit.md").read_text(encoding="utf-8")
    return re.search(rf"(?ms)^```{language}\n(.*?)^```", manual)[1]


def test_the_manual_shows_the_exported_update_unit_whole():
    assert shown("verilog") == modules(PLAIN)["perceptron_update_unit"]


def test_the_manual_quotes_the_update_units_myhdl():
    files = (ROOT / "hdl/perceptron_hdl" / name for name in ("update_unit.py", "adders.py"))
    source = "".join(path.read_text(encoding="utf-8") for path in files)
    quotes = re.findall(r"(?ms)^# (\w+)\n(.*?)(?=^\n# |\Z)", shown("py"))
    assert len(quotes) == 1
    for function, lines in quotes:
        body = re.search(rf"(?ms)^def {function}\(.*?(?=^@|\Z)", source)[0]
        assert textwrap.indent(lines, "    ") in body
