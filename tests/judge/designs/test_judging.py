"""`judge`: files and lists, simulators, limits, waveforms, and designs that are not in HDL."""

import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from perceptron_machine import InputError, compare, export, plan
from perceptron_machine.judge.designs.checks import check_dut
from perceptron_machine.judge.designs.directed import steer
from perceptron_machine.judge.designs.dut import Dut, LearnerDut
from perceptron_machine.judge.designs.judging import judge
from perceptron_machine.judge.designs.submission import Submission
from perceptron_machine.judge.ports.port_map import read_port_map
from perceptron_machine.judge.timeout import Limits
from perceptron_machine.judge.user_rtl.sources import gather_sources
from perceptron_model.training.models import FixedModel

FORMATS = {"input_format": "Q4.0", "weight_format": "Q8.0"}
JOB = plan("four-dots", **FORMATS)
NARROW = plan("four-dots", input_format="Q4.0", weight_format="Q6.0")
COMMAND = "compare", "four-dots", "--input-format=Q4.0", "--weight-format=Q8.0"
WRAPS = "student.v", "limited = outside(sum) ?", "limited = 0 ?"
icarus = pytest.mark.needs("iverilog")


def last_value(vcd, name):
    """A signal's last value in a waveform, as bits."""
    text = Path(vcd).read_text()
    code = re.search(rf"\$var \w+ +\d+ (\S+) {name}\b", text)[1]
    return re.findall(rf"^b(\w+) {re.escape(code)}$", text, re.MULTILINE)[-1]


@icarus
def test_a_file_list_with_folders_and_macros(designs):
    Path("lists").mkdir()
    Path("my headers").mkdir()
    Path("three_files/phases.vh").rename("my headers/phases.vh")
    designs("three_files/top.v", "W = 6", "W = `BITS")
    Path("lists/parts.f").write_text("..\\three_files\\sequencer.v three_files/datapath.v\n")
    Path("lists/all.f").write_bytes(
        b'\xef\xbb\xbf// the design\r\n+define+BITS=6 -I "../my headers"\r\n\r\n'
        b"-f parts.f /* and */ ../three_files/top.v  # its top\r\n"
    )
    ports = read_port_map("three_files/ports.toml")
    assert judge(Submission(["lists/all.f"], ports=ports), NARROW).passed

    designs("three_files/top.v", "`BITS", "9")
    bare = Submission(sorted(Path("three_files").glob("*.v")), ports=ports)
    assert "Name its folder with `include`" in judge(bare, NARROW).fault.message
    given = {"include": "my headers", "parameter": "W=6", "ports": "three_files/ports.toml"}
    assert compare(NARROW, rtl=bare.files, **given).same


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("plain.v\ngone.v", "a.f, line 2: there is no file gone.v"),
        ("-y lib plain.v", "line 1: -y is not understood"),
        ("plain.v -f", "-f needs a name"),
        ("-f a.f", "names no file"),
        ("plain.v vhdl/cell.vhd", "No simulator here runs both"),
        ("+incdir+vhdl vhdl/cell.vhd", "VHDL has no include folders"),
    ],
)
def test_a_list_that_cannot_be_used(designs, text, said):
    Path("a.f").write_text(text)
    with pytest.raises(InputError, match=said):
        gather_sources([Path("a.f")])


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--top mine", "--top describes a design of your own. Add --rtl"),
        ("--rtl student.v --engine myhdl", "--rtl cannot run with --engine myhdl"),
        ("--rtl student.v --engine ghdl", "is Verilog, which --engine ghdl cannot run"),
        ("--rtl student.v --parameter W", "needs a name and a value"),
        ("--rtl student.v --baud 9600", "reach a board"),
        ("--rtl student.v --ports plain.v", "plain.v is not TOML"),
        ("--rtl three_files --vcd three_files/top.v", "would overwrite"),
    ],
)
def test_an_option_is_used_or_refused(perceptron, designs, flags, said):
    done = perceptron(*COMMAND, *flags.split())
    assert (done.status, said in done.err) == (2, True), done.err


@icarus
def test_our_ports_under_another_name_and_with_a_parameter(designs):
    designs("student.v", "module perceptron", "module mine #(parameter STEP = 2)")
    designs("student.v", "bias + 1 : bias - 1", "bias + STEP : bias - STEP")
    assert judge(Submission(["student.v"], top="mine", parameters={"STEP": 1}), JOB).passed
    assert not judge(Submission(["student.v"], top="mine"), JOB).passed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("engine", "file", "old", "new"),
    [
        pytest.param("icarus", *WRAPS, marks=icarus),
        pytest.param(
            "verilator",
            *WRAPS,
            marks=[pytest.mark.exhaustive, pytest.mark.needs("verilator", "make", "c++")],
        ),
        pytest.param(
            "ghdl",
            "our_ports.vhd",
            "maximum(-128, minimum(127, sum))",
            "(sum + 128) mod 256 - 128",
            marks=pytest.mark.needs("ghdl"),
        ),
    ],
    ids=["icarus", "verilator", "ghdl"],
)
def test_our_ports_under_each_simulator(perceptron, designs, engine, file, old, new):
    command = *COMMAND, "--rtl", file, "--engine", engine, "--json"
    found = perceptron(*command).json
    assert (found["same"], found["checked"][-1]) == (True, "stalls and resets")
    designs(file, old, new)
    found = perceptron(*command, "--vcd", "fault.vcd").json
    assert (found["mistake"], found["fault"]["check"]) == ("wraps", "corner values")
    assert last_value("fault.vcd", "result_score")


@icarus
@pytest.mark.slow
def test_the_waveform_ends_with_the_fault_whichever_check_found_it(perceptron, designs):
    command = *COMMAND, "--rtl", "student.v", "--vcd", "wave.vcd", "--json"
    assert perceptron(*command, "--trace", "trace.csv").status == 0
    assert perceptron("diff", "trace.csv", "wave.vcd", "--weights", "bias,wa,wb").status == 0

    designs(*WRAPS)
    fault = perceptron(*command).json["fault"]
    assert last_value("wave.vcd", "bias") == fault["circuit_bits"] == "10000000"

    designs(WRAPS[0], WRAPS[2], WRAPS[1])
    designs(
        "student.v",
        "if (result_ready) r",
        "if (!result_ready) result_score <= 77;\nif (result_ready) r",
    )
    fault = perceptron(*command).json["fault"]
    assert (fault["check"], fault["circuit"]) == ("stalls and resets", "77")
    assert fault["working"]["steps"]["score"].endswith(f"= {fault['model']}")
    assert int(last_value("wave.vcd", "result_score"), 2) == 77


@icarus
@pytest.mark.slow
def test_a_class_is_judged_side_by_side_and_each_fails_alone(designs, capsys):
    solution = Path("student.v").read_text()
    endings = {
        "right": "",
        "chatty": 'always @(posedge clk) $display("a clock");',
        "loops": "reg spin; initial forever spin = !spin;",
        "prints": 'initial forever $write("on and on ");',
        "quits": "initial #200 $finish;",
        "broken": "wire;",
    }
    for name, ending in endings.items():
        Path(f"{name}.v").write_text(solution.replace("endmodule", f"{ending}\nendmodule"))
    limits = Limits(answer_seconds=3, printed_bytes=100_000)
    with ThreadPoolExecutor(3) as pool:
        files = [[f"{name}.v"] for name in [*endings, "absent"]]
        verdicts = list(pool.map(lambda file: judge(Submission(file), JOB, limits=limits), files))
    assert [verdict.passed for verdict in verdicts] == [True, True] + [False] * 5
    said = "stood still for 3", "prints without end", "ended in mid-run", "not compile", "no file"
    for verdict, words in zip(verdicts[2:], said, strict=True):
        assert words in verdict.fault.message
    assert pickle.loads(pickle.dumps(verdicts)) == verdicts
    assert capsys.readouterr() == ("", "")

    hurried = judge(Submission(["right.v"]), JOB, limits=Limits(total_seconds=1e-4))
    assert "limit of 0.0001 seconds" in hurried.fault.message


@icarus
@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "more", [{}, {"keep": "average"}, {"units": 6, "retina": "2x2", "connections": 2}]
)
def test_a_slip_is_named_among_several_classes(perceptron, more):
    rows = ["1,0,0,1,a", "0,1,1,0,b", "1,1,0,0,c", "0,0,1,1,a"]
    Path("three.csv").write_text("\n".join(rows))
    options = {"weight_format": "Q5.0", "max_passes": 3, **more}
    export("three.csv", "right", **options)
    export("three.csv", "wrong", overflow="wrap", **options)
    job = plan("three.csv", **options)
    assert judge(Submission(["right"]), job).passed
    assert judge(Submission(["wrong"]), job).mistake == "wraps"


class InPython(Dut):
    """Shows only its weights, and cannot be loaded."""

    name, shows, loads, predicts = "python", frozenset({"weights"}), False, False

    def __init__(self, limit):
        self.limit = limit

    def load(self, weights):
        self.w = [0, 0, 0]

    def read(self, *, sums=False):
        return [dict(zip(("w0", "w1", "w2"), self.w, strict=True))]

    def present(self, samples, order, *, learn, idle=0):
        seen = []
        for row in order:
            x, y = [1, *map(int, samples.x[row])], 2 * int(samples.targets[row]) - 1
            if y * sum(w * xj for w, xj in zip(self.w, x, strict=True)) <= 0:
                self.w = [self.limit(w + y * xj) for w, xj in zip(self.w, x, strict=True)]
            seen.append(self.read())
        return seen


def test_the_checks_need_no_hdl():
    def verdict(dut):
        return check_dut(dut, NARROW, "mine")[0]

    assert verdict(InPython(lambda w: max(-32, min(31, w)))).passed
    assert verdict(InPython(lambda w: (w + 32) % 64 - 32)).mistake == "wraps"
    assert verdict(InPython(lambda w: max(-31, min(31, w)))).fault.model == "-32"
    assert verdict(LearnerDut(FixedModel(NARROW.design))).passed


@pytest.mark.parametrize(
    "options", [FORMATS, {"input_format": "UQ4.0", "weight_format": "Q6.0", "margin": 3}]
)
def test_directed_stimulus_reaches_what_it_says_that_it_reaches(options):
    design = plan("four-dots", **options).design
    steering, form = steer(design, (0, 0, 0)), design.weight_format
    overflowed, ties = set(), set()
    for corner in steering.corners:
        w = [0, 0, 0]
        for row, target in zip(corner.samples.x.tolist(), corner.samples.targets, strict=True):
            x, y = [1, *row], 2 * target - 1
            slack = y * sum(wj * xj for wj, xj in zip(w, x, strict=True)) - design.margin
            ties |= {y} if slack == 0 else set()
            for j in range(3 * int(slack <= 0)):
                total = w[j] + y * x[j]
                w[j] = max(form.low, min(form.high, total))
                overflowed |= {(j, 1 if total > 0 else -1)} if w[j] != total else set()
    assert (ties, steering.ties_missed) == ({1, -1}, False)
    assert len(overflowed) + len(steering.limits_missed) == 6
    assert not overflowed & set(steering.limits_missed)
    assert options != FORMATS or len(overflowed) == 6
