"""Tests an export's name, and the header that says how to make its HDL again."""

import os
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest

import perceptron_machine as pm
from circuits import on
from perceptron_sim import tools

THREE_CLASSES = "a,b,kind\n" + "1,3,cat\n3,1,dog\n-2,-2,eel\n" * 2


def run_readme(readme):
    script = readme.read_text().split("```sh\n")[1].split("```")[0]
    return tools.run(Path("/bin/sh"), ["-ec", script], readme.parent).stdout


@pytest.mark.parametrize(("engine", "lang"), [on("icarus", "verilog"), on("ghdl", "vhdl")])
def test_two_named_exports_share_a_folder(engine, lang, perceptron, tmp_path):
    left = perceptron("export", "or", "--name=left", "--lang", lang, "--out=.", "--json").json
    before = {file: Path(file).read_bytes() for file in left["files"]}
    options = "--name=right", "--core=folded", "--lang", lang, "--out=."
    assert "README-right.md" in perceptron("export", "four-dots", *options).out
    assert before == {file: Path(file).read_bytes() for file in before}
    assert not list(tmp_path.glob("perceptron*"))
    for readme in "README.md", "README-right.md":
        assert "PASS" in run_readme(tmp_path / readme)


BOTH = """module both;
    reg clk = 0, reset = 1, valid = 0;
    wire signed [SCORE - 1:0] left_score, right_score;
    left one (INPUTS, .result_score(left_score));
    right other (INPUTS, .result_score(right_score));
    initial begin
        repeat (4) #5 clk = !clk;
        reset = 0;
        repeat (100) #5 clk = !clk;
        valid = 1;
        repeat (2) #5 clk = !clk;
        $display("scores %0d %0d", left_score, right_score);
    end
endmodule
""".replace(
    "INPUTS",
    ".clk(clk), .reset(reset), .sample_valid(valid), .sample_data(8'h32), .sample_target(1'b0), "
    ".sample_learn(1'b0), .result_ready(1'b1), .weight_valid(1'b0), .weight_write(1'b0)",
).replace("SCORE", "13")


@pytest.mark.slow
@pytest.mark.needs("iverilog")
def test_two_named_exports_run_in_one_testbench(tmp_path):
    formats = {"inputs": 2, "input_format": "Q4.0", "weight_format": "Q8.0"}
    pm.export(None, tmp_path, name="left", init="1,2,3", **formats)
    pm.export(None, tmp_path, name="right", init="-1,5,-7", overflow="wrap", **formats)
    (tmp_path / "both.v").write_text(BOTH)
    tools.run("iverilog", ["-o", "tb", *(path.name for path in tmp_path.glob("*.v"))], tmp_path)
    printed = tools.run("vvp", ["tb"], tmp_path).stdout
    assert f"scores {1 + 2 * 2 + 3 * 3} {-1 + 5 * 2 - 7 * 3}" in printed
    assert printed.count("PASS") == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("engine", "options"),
    [
        on("icarus", ["--board=icestick"]),
        on("icarus", ["--skeleton"]),
        on("ghdl", ["--board=de10-lite", "--lang=vhdl"]),
        on("ghdl", ["--skeleton", "--lang=vhdl"]),
    ],
)
def test_the_name_is_in_every_file_and_they_compile(engine, options, perceptron, tmp_path):
    files = perceptron("export", "or", "--name=mine", "--out=.", "--json", *options).json["files"]
    old_name = r"perceptron[_.]\w|(module|entity|work\.|sim|toplevel:|1) \"?perceptron\b"
    for file in files:
        code = re.sub(r"(//|--) .*", "", Path(file).read_text())
        assert "perceptron" not in file and not re.search(old_name, code), file
    top = "mine" if "--skeleton" in options else "mine_board"
    if engine == "icarus":
        tools.run("iverilog", ["-s", top, *(f for f in files if f.endswith(".v"))], tmp_path)
    else:
        tools.run("ghdl", ["-i", "--std=08", *(f for f in files if f.endswith(".vhd"))], tmp_path)
        tools.run("ghdl", ["-m", "--std=08", top], tmp_path)


@pytest.mark.parametrize("name", ["2x", "../up", "module", "Signal", "clk", "one_tb", ""])
@pytest.mark.parametrize("more", [[], ["--skeleton"]])
def test_a_name_that_cannot_be_is_refused(name, more, perceptron):
    done = perceptron("export", "or", "--name", name, "--out=out", *more)
    assert (done.status, "--name" in done.err, Path("out").exists()) == (2, True, False)


def made_again(path):
    """Runs the command in a file's header, and returns what that makes in the file's place."""
    command = re.search(r"(?m)^(?://|--) +(perceptron export .*)$", path.read_text())[1]
    env = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    subprocess.run(["bash", "-c", command], env=env, check=True, capture_output=True)
    return Path("again", *path.parts[1:]).read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "file"),
    [
        ("twelve-dots --rate=0.3 --margin=0.1 --init=-1,2,0.5 --keep=average", "perceptron.v"),
        ("t.csv --drop=a --no-bias --lang=vhdl --name=pets", "pets.vhd"),
        ("--model=m.json --predict-only --core=serial", "perceptron.v"),
        ("or --board=icestick --no-alone", "board/perceptron_board.v"),
        ("t.csv --board=icestick --input-format=Q16.0", "perceptron.v"),  # whose core is changed
    ],
)
def test_the_headers_command_makes_the_same_bytes(options, file, perceptron, table):
    pm.save_model(pm.run(table(THREE_CLASSES), engine="fixed"), "m.json")
    assert perceptron("export", *options.split(), "--out=first").status == 0
    path = Path("first", file)
    assert f"Version: {pm.__version__}" in path.read_text()
    assert made_again(path) == path.read_bytes()


@pytest.mark.slow
@pytest.mark.needs("iverilog")
def test_a_users_text_stays_text_in_the_header(table, tmp_path):
    data = Path(table(THREE_CLASSES.replace("a,b", "it's $(touch boom),b")))
    data = data.rename("-größe\nendmodule `touch boom`\\.csv")
    pm.export(data, "first", drop=["it's $(touch boom)"])
    path = Path("first/perceptron.v")
    assert "PASS" in run_readme(tmp_path / "first/README.md")
    assert made_again(path) == path.read_bytes()
    assert path.read_text().isascii() and not Path("boom").exists()


@pytest.mark.slow
def test_the_header_names_no_file_where_the_design_says_it_all(table):
    pm.export(table("1,3,1\n3,1,0\n"), "file")
    pm.export([[1, 3, 1], [3, 1, 0]], "lists")
    assert Path("file/perceptron.v").read_bytes() == Path("lists/perceptron.v").read_bytes()


@pytest.mark.slow
def test_no_command_is_claimed_for_a_model_in_memory(tmp_path):
    pm.export(None, tmp_path, model=pm.run("or", engine="fixed"), predict_only=True)
    assert "no command can name" in (tmp_path / "perceptron.v").read_text()
