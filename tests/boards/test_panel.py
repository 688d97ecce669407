"""Tests a front panel: what is refused, and a simulated board that is taught at its pins."""

import random
import re
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from circuits import planted, write
from link_faults import MeteredBoard
from perceptron_hdl.board.top import MODULE
from perceptron_machine import (
    InputError,
    export,
    find_board,
    list_boards,
    plan,
    predict,
    run,
    save_model,
)
from perceptron_machine.boards.fitting import fit
from perceptron_machine.boards.status import board_status
from perceptron_machine.learning.planning.circuits import circuit_design, plan_circuit
from perceptron_model.formats import pack
from perceptron_sim import tools
from perceptron_sim.board import Chip, board_sources
from perceptron_sim.synthesis.yosys import ice40_cells, synthesize

slow = pytest.mark.slow
verilator = pytest.mark.needs("verilator", "make", "c++")
PLUS, MINUS = "teach_positive", "teach_negative"
OWN = """
family = "ice40"
part = "iCE40UP5K"
device = "up5k"
package = "sg48"
clock = { pin = 35, hz = 12_000_000 }
[panel]
switches = { pins = [4, 2, 47, 45, 3, 48], active = "high" }
answer = { pin = 37, active = "high" }
"""
BUTTONS = """
positive = { pin = 20, active = "low" }
negative = { pin = 19, active = "high" }
corrected = { pin = 11, active = "low" }
"""


def panel_for(data, predict_only=False, **options):
    """Fit a job to an iCEBreaker's panel, with a slow clock so that a press is soon over."""
    board = replace(find_board("icebreaker"), clock_hz=921_600)
    return fit(plan_circuit(data, None, options, predict_only), board, panel=True)


@cache
def netlist_of(name):
    top = panel_for(name)
    folder = synthesize(board_sources(top.design, top.config), MODULE, "ice40", dsp=False)
    return {"cells.v": ice40_cells(), "netlist.v": (folder / "netlist.v").read_text()}


class Hands:
    """A person at a chip's panel. Every contact bounces, for up to 3 ms at a time."""

    def __init__(self, chip, top):
        self.chip, self.top, self._random = chip, top, random.Random(1)

    def wait(self, ms):
        self.chip.run(round(ms * self.chip.config.clock_hz / 1000))

    def move(self, closed, ms=10):
        before, moving = self.chip.closed, sorted(self.chip.closed ^ closed)
        for _ in range(3):
            self.chip.closed = before ^ {port for port in moving if self._random.random() < 0.7}
            self.wait(self._random.uniform(0.01, 3))
            self.chip.closed = before
            self.wait(self._random.uniform(0.01, 1))
        self.chip.closed = closed
        self.wait(ms)

    def show(self, x):
        design = self.top.design
        word = pack(design.port_words(x), design.port_format.bits)
        self.move({f"switch{n}" for n in range(design.sample_bits) if word >> n & 1})
        return "answer" in self.chip.lit

    def press(self, *buttons, ms=10):
        switches = self.chip.closed
        self.move(switches | set(buttons), ms)
        self.move(switches)
        return "corrected" in self.chip.lit

    def teach_a_pass(self):
        samples, corrections = self.top.job.samples, 0
        for x, target in zip(samples.x, samples.targets, strict=True):
            self.show(x)
            corrections += self.press(PLUS if target else MINUS)
        return corrections

    def status(self):
        with MeteredBoard(self.chip).running() as board:
            found = board_status(board.port)
        return found.passes, found.corrections, found.weights[0].tolist()


@pytest.fixture(params=["source", pytest.param("netlist", marks=pytest.mark.needs("yosys"))])
def hands_at(request):
    chips = []

    def make(name):
        top = panel_for(name)
        sources = netlist_of(name) if request.param == "netlist" else None
        chips.append(Chip(top.design, top.config, sources))
        return Hands(chips[-1], top)

    yield make
    for chip in chips:
        chip.__exit__()


@slow
@verilator
@pytest.mark.parametrize(
    ("name", "corrections", "weights"), [("or", 5, [-1, 1, 1]), ("four-dots", 7, [-1, -4, 5])]
)
def test_bouncing_presses_teach_the_textbooks_weights(hands_at, name, corrections, weights):
    hands, passes = hands_at(name), run(name, engine="fixed").passes
    counts = [hands.teach_a_pass() for _ in range(passes)]
    assert (sum(counts), counts[-1]) == (corrections, 0)
    samples = hands.top.job.samples
    assert [hands.show(x) for x in samples.x] == samples.targets.astype(bool).tolist()
    assert hands.status() == (4 * passes, corrections, weights)


@slow
@verilator
def test_xor_never_settles(hands_at):
    hands = hands_at("xor")
    assert all(hands.teach_a_pass() for _ in range(20))


def check_buttons(hands):
    hands.show(hands.top.job.samples.x[0])
    switches = hands.chip.closed
    hands.press(PLUS, MINUS, ms=100)
    for closed, ms in ({PLUS}, 4), ({PLUS, MINUS}, 30), ({MINUS}, 30), (set(), 30), ({PLUS}, 7):
        hands.chip.closed = switches | closed  # as hands do it: never quite at the same time
        hands.wait(ms)
    hands.chip.closed = switches
    assert hands.status() == (0, 0, [0, 0, 0])
    hands.move(switches | {PLUS}, ms=300)
    hands.move({PLUS}, ms=50)  # nor does a change of the switches teach again
    hands.move(set())
    assert hands.status() == (1, 1, [1, 1, 3])
    hands.press("button")
    assert (hands.status(), hands.chip.lit) == ((0, 0, [0, 0, 0]), set())


@slow
@verilator
def test_a_held_button_teaches_once_and_both_together_do_nothing(hands_at):
    check_buttons(hands_at("four-dots"))


@slow
@verilator
@pytest.mark.parametrize("guard", [r"\(buttons_levels != buttons_down\)", r"\(\w+ != BOTH\)"])
def test_a_panel_that_mistakes_a_press_is_caught(guard):
    top = panel_for("four-dots")
    sources = board_sources(top.design, top.config)
    sources[f"{MODULE}.v"] = planted(sources[f"{MODULE}.v"], guard, "1'b1")
    with Chip(top.design, top.config, sources) as chip, pytest.raises(AssertionError):
        check_buttons(Hands(chip, top))


@slow
@verilator
@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("four-dots", {"core": "serial"}),
        ("parity", {"core": "folded", "lanes": 3}),
        ("four-dots", {"core": "pipelined", "init": "1,2,-3", "keep": "average"}),
        ("xor-corners", {"input_format": "bipolar", "rate": 0.25}),
        ("four-dots", {"scale": "binary"}),
        ("xor", {"units": 8, "connections": 2, "retina": "1x2"}),
    ],
    ids=str,
)
def test_every_kind_of_circuit_learns_from_the_panel_as_the_model_does(data, options):
    top = panel_for(data, **options)
    with Chip(top.design, top.config) as chip:
        hands = Hands(chip, top)
        corrections = hands.teach_a_pass() + hands.teach_a_pass()
        wanted = run(data, engine="fixed", **options | {"keep": "last"}, max_passes=2)
        weights = top.design.weight_format.real(hands.status()[2])
    assert (corrections, weights.tolist()) == (wanted.corrections, wanted.summary()["weights"])


@pytest.fixture
def model(tmp_path):
    save_model(run("four-dots", engine="fixed"), tmp_path / "dots.json")
    return tmp_path / "dots.json"


@slow
@verilator
@pytest.mark.parametrize("core", ["parallel", "folded"])
def test_a_board_that_only_predicts_answers_its_panel_and_a_host(model, core, perceptron):
    top = panel_for("four-dots", predict_only=True, model=model, core=core, input_format="Q4.0")
    samples = top.job.samples
    assert not {PLUS, MINUS, "corrected"} & {pin.port for pin in top.pins}
    save_model(run("four-dots", engine="fixed", max_passes=1), "other.json")
    with Chip(top.design, top.config) as chip:
        assert [Hands(chip, top).show(x) for x in samples.x] == [True, True, False, False]
        with MeteredBoard(chip).running() as board:
            link = {"engine": "board", "port": board.port}
            found = predict(model, "four-dots", **link)
            assert found.scores.tolist() == predict(model, "four-dots").scores.tolist()
            assert "only predicts" in perceptron("status", "--port", board.port).out
            with pytest.raises(InputError, match="only predicts"):
                predict("other.json", "four-dots", **link)
            for start in "0,0,0", "-1,-4,5":
                with pytest.raises(InputError, match="only predicts"):
                    run("four-dots", init=start, input_format="Q4.0", weight_format="Q8.0", **link)


@slow
@verilator
def test_every_form_of_the_top_level_is_lint_clean(model, tmp_path):
    no_line = replace(find_board("icebreaker"), rx=None, tx=None)
    taught, fixed = plan("four-dots"), plan_circuit(None, None, {"model": model}, True)
    tops = [fit(job, no_line, panel=True) for job in (taught, fixed)]
    tops += [fit(taught, no_line), fit(fixed, find_board("basys3")), panel_for("four-dots")]
    for top in tops:
        files = write(tmp_path, board_sources(top.design, top.config))
        lint = ["--lint-only", "-Wall", "-Wno-DECLFILENAME", "--top-module", MODULE, *files]
        assert tools.run("verilator", lint, tmp_path).stdout == ""


@slow
@pytest.mark.needs("ghdl")
@pytest.mark.parametrize("predict_only", [False, True])
def test_a_vendor_project_in_vhdl_compiles_and_places_the_panel(model, predict_only, tmp_path):
    options = {"board": "de10-lite", "panel": True, "lang": "vhdl", "predict_only": predict_only}
    paths = export(None, tmp_path / "out", model=model, **options)
    sources = [str(path) for path in paths if path.suffix == ".vhd"]
    tools.run("ghdl", ["-a", "--std=08", *sources], tmp_path)
    entity = Path(sources[-1]).read_text().split("entity perceptron_board is")[1].split("end ")[0]
    placed = re.findall(r"PIN_\w+ -to (\w+)", (tmp_path / "out/board/board.qsf").read_text())
    assert sorted(re.findall(r"(\w+): (?:in|out) ", entity)) == sorted(placed)
    assert "switch5 " in (tmp_path / "out/board/board.sdc").read_text()


@slow
@pytest.mark.parametrize(
    "board",
    [
        pytest.param("icebreaker", marks=pytest.mark.needs("nextpnr-ice40", "icepack")),
        pytest.param("ulx3s-12f", marks=pytest.mark.needs("nextpnr-ecp5")),
        pytest.param("tang-nano-9k", marks=pytest.mark.needs("nextpnr-himbaechel-gowin")),
    ],
)
def test_a_panel_meets_timing(board, perceptron):
    found = perceptron(
        "build", "four-dots", "--panel", "--board", board, "--out=out", "--json"
    ).json
    assert found["timing_met"] and found["panel"] and not found["alone"]


@slow
@pytest.mark.needs("yosys", "nextpnr-ice40", "icepack")
def test_a_predictor_is_estimated_and_built_for_a_board_with_no_serial_line(model, perceptron):
    Path("own.toml").write_text(OWN)
    options = "--board=own.toml", f"--model={model}", "--json"
    fixed = perceptron("estimate", *options, "--predict-only").json
    assert 0 < fixed["logic_cells"] < perceptron("estimate", *options).json["logic_cells"] / 2
    built = perceptron("build", *options, "--predict-only", "--panel", "--out=out").json
    assert built["netlist_checked"] and built["timing_met"] and built["logic_cells"] < 150


@slow
@verilator
def test_the_virtual_panel_is_worked_from_standard_input(tmp_path):
    (tmp_path / "own.toml").write_text(OWN + BUTTONS)
    command = [sys.executable, "-m", "perceptron_machine", "virtual-board", "four-dots", "--panel"]
    typed = "1 3 +\n9 1\nreset\n3, 1\n-\n"
    done = subprocess.run(
        [*command, "--board=own.toml"], input=typed, cwd=tmp_path, capture_output=True, text=True
    )
    assert re.findall(r"switches (\d+)  \[(.)\] answer  \[(.)\]", done.stdout) == [
        ("011001", "*", "*"),
        ("001011", "*", "*"),
        ("001011", " ", "*"),
    ]
    assert "cannot hold 9" in done.stderr and "'reset' is not a value" in done.stderr
    assert done.returncode == 0


@pytest.mark.parametrize("board", list_boards(), ids=lambda board: board.name)
def test_every_built_in_board_has_a_panel_for_the_four_dots(board):
    top = fit(plan("four-dots"), board, panel=True)
    assert circuit_design(top.job).sample_bits == 6
    assert list(top.config.active_low)[5:] == [
        "switch5",
        PLUS,
        MINUS,
        "button",
        "answer",
        "corrected",
    ]
    assert len({pin.site for pin in top.pins}) == len(top.pins) and board.panel_note


def test_the_readme_draws_each_pin_with_its_level(tmp_path):
    (tmp_path / "own.toml").write_text(OWN + BUTTONS)
    export("four-dots", tmp_path / "out", board=tmp_path / "own.toml", panel=True)
    readme = (tmp_path / "out/README.md").read_text()
    for line in (
        r"input 2, bit 0 +VCC -+o/ o-+\| 45",
        r"teach as positive +GND -+o/ o-+\| 20",
        r"answer +GND -\[R\]-\|<\|-+\| 37",
        r"corrected +VCC -\[R\]-\|>\|-+\| 11",
    ):
        assert re.search(line, readme)
    assert "serial" not in readme
    assert "set_io -pullup yes teach_positive 20" in (tmp_path / "out/board/board.pcf").read_text()


@pytest.mark.parametrize(
    ("data", "options", "form", "is_exact"),
    [
        ("four-dots", {"input_format": "Q8.0"}, "UQ2.0", True),
        ("xor-corners", {"input_format": "Q4.4"}, "bipolar", True),
        ("movies", {}, "UQ1.0", False),
        (None, {"inputs": 4}, "Q2.0", True),
        (None, {"inputs": 8}, "bipolar", True),
    ],
)
def test_too_many_input_bits_are_refused_with_a_format_that_fits(
    data, options, form, is_exact, tmp_path
):
    with pytest.raises(InputError, match=f"has 8 input pins.*input_format='{form}'` fits") as found:
        export(data, tmp_path, board="icestick", panel=True, **options)
    assert ("rounds or clips" not in str(found.value)) == is_exact
    job = plan_circuit(data, options.get("inputs"), {"input_format": form})
    assert fit(job, find_board("icestick"), panel=True).panel


@pytest.mark.parametrize(
    ("arguments", "text", "message"),
    [
        ("--inputs=9 --board=icestick --panel", "", "No format fits"),
        ("letters --board=basys3 --panel", "", "one lamp for the answer"),
        ("or --panel", "", "--panel shapes a board's top level"),
        ("or --board=basys3 --panel --pace=2", "", "--alone are for a chip that trains itself"),
        ("or --board=own.toml --panel", OWN, "can only predict"),
        ("or --board=own.toml --panel", OWN.split("[panel]")[0], "has no front panel"),
        ("or --board=own.toml --baud=9600", OWN, "has no serial line"),
        ("--inputs=2 --board=own.toml", OWN, "no sample could reach"),
        ("or --board=own.toml --panel", OWN.replace("37", "35"), "both clk and answer"),
        ("or --board=own.toml --panel", OWN + 'note = "<b>"', "panel.note is wrong"),
    ],
)
def test_what_cannot_be_a_panel_is_refused(arguments, text, message, perceptron):
    Path("own.toml").write_text(text)
    done = perceptron("export", *arguments.split(), "--out=out")
    assert (done.status, message in done.err, Path("out").exists()) == (2, True, False)
