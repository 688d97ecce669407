"""Tests an export's board folder: its top level, its constraints and its build script."""

import os
import re
import sysconfig
from pathlib import Path

import pytest

from circuits import run_testbench
from perceptron_machine import find_board
from perceptron_machine.boards import catalog
from perceptron_sim import tools

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("board", "name", "pattern"),
    [
        (
            "arty-a7-35",
            "board.xdc",
            "{{PACKAGE_PIN {site} IOSTANDARD LVCMOS33}} [get_ports {{{port}}}]",
        ),
        ("de10-lite", "board.qsf", "set_location_assignment PIN_{site} -to {port}\n"),
    ],
)
def test_a_vendor_project_places_every_port_of_its_top_level(board, name, pattern, perceptron):
    assert perceptron("export", "four-dots", "--board", board, "--out", "out").status == 0
    top, placed = (
        Path("out/board/perceptron_board.v").read_text(),
        Path("out/board", name).read_text(),
    )
    declared = top.split("module perceptron_board (")[1].split("\n);")[0]
    ports = re.findall(r"(?m)^ +(?:input|output) +(?:wire|reg) +(\w+)", declared)
    assert sorted(ports) == sorted(find_board(board).pins)
    for port, pin in find_board(board).pins.items():
        assert pattern.format(port=port, site=pin.site) in placed
    assert "have not been through it" in Path("out/README.md").read_text()


@pytest.mark.needs("fusesoc", "make")
@pytest.mark.parametrize(
    "lang",
    [
        pytest.param("verilog", marks=pytest.mark.needs("iverilog")),
        pytest.param("vhdl", marks=pytest.mark.needs("ghdl")),
    ],
)
def test_fusesoc_runs_the_testbench(lang, perceptron, tmp_path):
    perceptron("export", "four-dots", "--lang", lang, "--out", "an export")
    folder = tmp_path / "an export"
    arguments = ["--cores-root", ".", "run", "--target", "sim", "perceptron"]
    home = dict.fromkeys(["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(tmp_path))
    assert "PASS" in tools.run("fusesoc", arguments, folder, env=home).stdout
    (folder / "perceptron_weights.txt").write_text("55\n" * 99)
    assert tools.run("fusesoc", arguments, folder, env=home, check=False).returncode


@pytest.mark.needs("iverilog", "yosys", "nextpnr-ice40", "icepack")
def test_the_script_builds_by_itself_and_the_testbench_still_runs(perceptron, tmp_path):
    options = "--board", "icestick", "--no-alone", "--out", "my export"
    assert perceptron("export", "or", *options).status == 0
    folder = tmp_path / "my export"
    assert "PASS" in run_testbench(folder).stdout
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    tools.run(Path("/bin/sh"), ["my export/board/build.sh"], tmp_path, env={"PATH": path})
    assert b"\x7e\xaa\x99\x7e" in (folder / "board/perceptron.bin").read_bytes()[:64]
    assert not list(folder.glob("board/work*"))


def test_labels_reach_only_the_readme(perceptron):
    Path("odd.csv").write_text('"$(boom)","*/ endmodule",y\n1,3,"=1+1"\n3,1,"[boom]\nboom"\n')
    for board in "icestick", "basys3", "de10-lite":
        done = perceptron("export", "odd.csv", "--board", board, "--out", board, "--json")
        named = [name for name in done.json["files"] if "boom" in Path(name).read_text()]
        assert named == [f"{board}/README.md"]


def test_a_later_export_clears_the_boards_files_once_none_is_the_users(perceptron):
    perceptron("export", "four-dots", "--board", "de10-lite", "--out", "out")
    Path("out/board/board.sdc").write_text("mine")
    assert "your own work" in perceptron("export", "or", "--board=de10-lite", "--out=out").err
    assert "your own work" in perceptron("export", "or", "--out=out").err
    Path("out/board/board.sdc").rename("out/board/mine.sdc")
    assert perceptron("export", "or", "--out=out").status == 0
    assert [path.name for path in Path("out/board").iterdir()] == ["mine.sdc"]


def test_the_ulx3s_top_level_drives_wifi_gpio0(perceptron):
    assert perceptron("export", "or", "--board=ulx3s-25f", "--no-alone", "--out=out").status == 0
    assert 'COMP "constant_wifi_gpio0" SITE "L2"' in Path("out/board/board.lpf").read_text()
    top = Path("out/board/perceptron_board.v").read_text()
    assert re.search(r"output +wire +constant_wifi_gpio0\b", top)
    assert "assign constant_wifi_gpio0 = 1'b1;" in top
    assert "`constant_wifi_gpio0` | L2 | Held high" in Path("out/README.md").read_text()


PROBES = {
    "verilog": """module probe;
    wire high, low;
    perceptron_board dut (.constant_signal(high), .constant_reset(low));
    initial #1 $display("levels %b%b", high, low);
endmodule
""",
    "vhdl": """library ieee; use ieee.std_logic_1164.all;
entity probe is end;
architecture test of probe is
    signal high, low : std_logic;
begin
    dut : entity work.perceptron_board port map (
        clk => '0', rx => '1', button => '0', constant_signal => high, constant_reset => low);
    process begin
        wait for 1 ns;
        report "levels " & to_string(high) & to_string(low);
        wait;
    end process;
end;
""",
}


@pytest.mark.parametrize(
    "lang",
    [
        pytest.param("verilog", marks=pytest.mark.needs("iverilog")),
        pytest.param("vhdl", marks=pytest.mark.needs("ghdl")),
    ],
)
def test_constant_pins_hold_their_levels_whatever_their_names(lang, perceptron):
    basys3 = Path(catalog.__file__).with_name("catalog_files").joinpath("basys3.toml").read_text()
    constants = 'signal = {pin = "J1", level = "high"}\nreset = {pin = "J2", level = "low"}\n'
    Path("own.toml").write_text(f"{basys3}[constants]\n{constants}")
    options = "--board=own.toml", f"--lang={lang}", "--no-alone", "--out=out"
    assert perceptron("export", "or", *options).status == 0
    assert (
        "J2 IOSTANDARD LVCMOS33} [get_ports {constant_reset}]"
        in Path("out/board/board.xdc").read_text()
    )
    suffix = {"verilog": "v", "vhdl": "vhd"}[lang]
    Path(f"out/probe.{suffix}").write_text(PROBES[lang])
    sources = list(map(str, Path("out").rglob(f"*.{suffix}")))
    if lang == "verilog":
        tools.run("iverilog", ["-s", "probe", "-o", "probe", *sources], Path.cwd())
        printed = tools.run("vvp", ["probe"], Path.cwd())
    else:
        for step in ["-i", *sources], ["-m", "probe"], ["-r", "probe"]:
            printed = tools.run("ghdl", [step[0], "--std=08", *step[1:]], Path.cwd())
    assert "levels 10" in printed.stdout


def test_the_de10_lite_script_hands_over_the_pof(perceptron):
    perceptron("export", "four-dots", "--board", "de10-lite", "--out", "out")
    mocks = {
        "quartus_sh": "mkdir output_files; cd output_files; touch board.sta.summary board.pof",
        "quartus_cpf": "touch perceptron.svf",
    }
    for name, script in mocks.items():
        Path(name).write_text(f"#!/bin/sh\n{script}\n")
        Path(name).chmod(0o700)
    path = f"{Path.cwd()}{os.pathsep}{os.environ['PATH']}"
    tools.run(Path("/bin/sh"), ["out/board/build.sh"], Path.cwd(), env={"PATH": path})
    options = "--board=de10-lite", "--persist", "--dry-run"
    assert perceptron("flash", "out/board/perceptron.pof", *options).status == 0
