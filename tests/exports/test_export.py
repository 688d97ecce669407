"""Tests that an export is repeatable and lint-clean, and that its testbench can fail."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from circuits import CORES, PIPELINED_RARELY, on, planted, run_testbench
from perceptron_hdl.latency import latencies
from perceptron_machine import export, plan
from perceptron_machine.exports.contents import export_files
from perceptron_model.formats import to_signed
from perceptron_sim import tools

pytestmark = pytest.mark.slow
LANGUAGES = [on("icarus", "verilog"), on("ghdl", "vhdl")]


@pytest.fixture
def exported(lang, tmp_path):
    export("four-dots", tmp_path, lang=lang)
    return tmp_path


def edit(path, pattern, replacement):
    path.write_text(planted(path.read_text(), pattern, replacement))


def assert_fails(folder, lang, *words):
    done = run_testbench(folder, lang)
    assert done.returncode and "PASS" not in done.stdout
    for word in ("FAIL at step", *words):
        assert word in done.stdout


@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize(("engine", "lang"), LANGUAGES)
def test_the_readmes_own_commands_print_pass(engine, lang, core, perceptron, tmp_path):
    options = "--lang", lang, "--core", core
    assert perceptron("export", "movies", "--out", "my hdl", *options).status == 0
    readme = (tmp_path / "my hdl/README.md").read_text()
    script = readme.split("```sh\n")[1].split("```")[0]
    done = subprocess.run(["bash", "-ec", script], cwd="my hdl", capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1][:4]) == (0, "PASS")
    assert "`sample_data`" in readme and "data's whole run" in readme
    stated = latencies(plan("movies", core=core).design)
    rows = readme.split("## Latencies")[1]
    clocks = stated.reset, stated.result, stated.sample, stated.read, stated.load
    assert re.findall(r"(\d+) \|\n", rows) == list(map(str, clocks))


@pytest.mark.needs("verilator")
@pytest.mark.parametrize("core", PIPELINED_RARELY)
@pytest.mark.parametrize("shape", [{"data": "movies"}, {"data": None, "inputs": 64}])
def test_lint_objects_only_to_several_modules_in_a_file(core, shape, tmp_path):
    export(out=tmp_path, core=core, **shape)
    assert "lint_" not in (tmp_path / "perceptron.v").read_text()
    arguments = ["--lint-only", "-Wall", "-Wno-DECLFILENAME", "perceptron.v"]
    printed = tools.run("verilator", arguments, tmp_path).stdout.splitlines()
    assert [line for line in printed if not line.startswith("- V")] == []  # all but its statistics


@pytest.mark.parametrize(("engine", "lang"), LANGUAGES)
class TestTheTestbenchFails:
    @staticmethod
    def source(folder, lang):
        return folder / ("perceptron.v" if lang == "verilog" else "perceptron.vhd")

    def test_on_a_fault_that_the_data_never_meets(self, engine, lang, exported, tmp_path_factory):
        wraps = tmp_path_factory.mktemp("wraps")
        export("four-dots", wraps, lang=lang, overflow="wrap")
        shutil.copy(self.source(wraps, lang), exported)
        assert_fails(exported, lang, "should be")

    @pytest.mark.parametrize("vectors", ["results", "weights"])
    def test_on_one_changed_bit(self, engine, lang, exported, vectors):
        path = exported / f"perceptron_{vectors}.txt"
        *lines, last = path.read_text().splitlines()
        word, *rest = last.split()
        changed = " ".join([f"{int(word, 16) ^ 1:0{len(word)}x}", *rest])
        path.write_text("\n".join([*lines, changed, ""]))
        assert_fails(exported, lang, "should be")

    @pytest.mark.parametrize(
        ("vectors", "action", "said"),
        [
            ("results", "4", "in result 2, result_score of class 0 is {} and should be -0.03125"),
            ("weights", "2", "in the read of address 1, weight_value is {} and should be -0.125"),
        ],
    )
    def test_with_the_step_the_signal_and_real_units(
        self, engine, lang, vectors, action, said, table
    ):
        data = table("1.25,3,cat\n3,1,dog\n-2,-2,eel\n" * 2)
        formats = {"input_format": "Q3.2", "weight_format": "Q5.3"}
        export(data, ".", lang=lang, rate=0.375, **formats)
        design = plan(data, **formats).design
        form = design.score_format if vectors == "results" else design.weight_format
        path = Path(f"perceptron_{vectors}.txt")
        first, second, *rest = path.read_text().splitlines(keepends=True)
        word = second.split()[0]
        minus_one = f"{int(word, 16) | (1 << form.bits) - 1:0{len(word)}x}"
        path.write_text("".join([first, second.replace(word, minus_one, 1), *rest]))
        steps = enumerate(Path("perceptron_stimulus.txt").read_text().splitlines(), 1)
        step = [number for number, line in steps if line.split()[0] == action][1]
        seen = form.text(to_signed(int(word, 16), form.bits))
        assert_fails(Path.cwd(), lang, f"FAIL at step {step}: {said.format(seen)}\n")

    @pytest.mark.parametrize("latency", ["RESET", "RESULT", "SAMPLE", "READ"])
    def test_on_a_circuit_one_clock_slower_than_stated(self, engine, lang, latency, tmp_path):
        export("four-dots", tmp_path, lang=lang, core="folded")
        bench = next(tmp_path.glob("perceptron_tb.v*"))
        edit(bench, rf"({latency}_CLOCKS(?: =|: integer :=) \d+)", r"\1 - 1")
        assert_fails(tmp_path, lang, "late")

    def test_on_unknown_outputs(self, engine, lang, exported):
        unknown = "'bx" if lang == "verilog" else "(others => 'X')"
        edit(self.source(exported, lang), r"(result_score\w* <= )score;", rf"\1{unknown};")
        assert_fails(exported, lang, "result_score")

    def test_on_a_core_that_never_answers(self, engine, lang, exported):
        edit(self.source(exported, lang), r"(result_valid\w* <= (1'b|'))1", r"\g<1>0")
        assert_fails(exported, lang, "does not answer")

    def test_on_a_score_one_bit_too_narrow(self, engine, lang, tmp_path):
        export("four-dots", tmp_path, lang=lang, input_format="Q4.0", weight_format="Q8.0")
        source = self.source(tmp_path, lang)
        narrow = {
            "verilog": r"\1$signed(\2 << 1) >>> 1;",
            "vhdl": r"\1shift_right(shift_left(\2, 1), 1);",
        }[lang]
        edit(source, r"(result_score\w* <= )(score);", narrow)
        assert_fails(tmp_path, lang, "result_score is -1921 and should be 2175")

    def test_on_a_valid_that_waits_for_ready(self, engine, lang, exported):
        source = self.source(exported, lang)
        if lang == "verilog":
            gate = "wire full;\nassign result_valid = full && result_ready;\n"
            edit(source, r"(?s)(module perceptron \(.*?\n\);\n)", rf"\1{gate}")
            edit(source, r"(?s)(.*\.result_valid\()result_valid", r"\1full")
        else:
            gate = "signal full: std_logic;\nbegin\nresult_valid <= full and result_ready;"
            edit(source, r"(?s)(.*\n)begin", rf"\1{gate}")
            edit(source, r"(?s)(.*result_valid => )result_valid", r"\1full")
        assert_fails(exported, lang, "result_ready waits for result_valid")

    @pytest.mark.parametrize("port", ["learn", "target"])
    def test_on_a_flag_that_is_read_after_the_first_beat(self, engine, lang, port, tmp_path):
        export("four-dots", tmp_path, lang=lang, core="folded")
        pattern, late = {
            "verilog": (
                rf"(\w*{port}\w* <= [^;]*sample_{port}[^;]*;)",
                r"end if (sample_valid && sample_ready) begin \1",
            ),
            "vhdl": (
                rf"(\w*{port}\w* <= [^;]*sample_{port}[^;]*;)",
                r"end if; if sample_valid = '1' and sample_ready = '1' then \1",
            ),
        }[lang]
        edit(self.source(tmp_path, lang), pattern, late)
        assert_fails(tmp_path, lang, "should be")

    def test_on_vectors_that_are_cut_short(self, engine, lang, exported):
        path = exported / "perceptron_stimulus.txt"
        path.write_text("".join(path.read_text().splitlines(keepends=True)[:40]))
        assert_fails(exported, lang, "cut short")


@pytest.mark.parametrize("lang", ["verilog", "vhdl"])
def test_the_same_design_gives_the_same_bytes(lang, tmp_path):
    export("xor", tmp_path / "other", core="serial")
    export("movies", tmp_path / "a", lang=lang, lanes=2)
    line = ["-m", "perceptron_machine", "export", "movies", "--lanes", "2", "--lang", lang]
    env = os.environ | {"PERCEPTRON_CACHE": str(tmp_path / "cache"), "PYTHONHASHSEED": "7"}
    subprocess.run([sys.executable, *line, "--out", "b"], cwd=tmp_path, env=env, check=True)
    a, b = ({p.name: p.read_bytes() for p in (tmp_path / name).iterdir()} for name in "ab")
    assert a == b
    assert not any(str(tmp_path).encode() in content for content in a.values())


def test_a_users_files_are_left_alone(perceptron, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for name in ("or", "xor"):
        assert perceptron("export", name, "--out", ".").status == 0
    before = (tmp_path / "perceptron_tb.v").read_text()
    (tmp_path / "README.md").write_text("mine too")
    done = perceptron("export", "movies", "--out", ".")
    assert done.status == 2 and "your own work" in done.err
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert (tmp_path / "perceptron_tb.v").read_text() == before


@pytest.mark.parametrize("own", ["iris_tb.v", "iris_weights.txt"])
def test_a_name_does_not_overwrite_a_users_file_that_has_it(own, perceptron, tmp_path):
    (tmp_path / own).write_text("mine")
    printed = perceptron("export", "or", "--name=iris", "--skeleton", "--out=.")
    assert (printed.status, "may be your own work" in printed.err) == (2, True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(own, "mine")]


def test_the_files_of_a_job_are_those_that_the_command_writes(tmp_path):
    written = {path.name: path.read_text() for path in export("or", tmp_path)}
    assert export_files(plan("or")) == written
