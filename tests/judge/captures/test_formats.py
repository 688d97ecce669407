"""One run of the four dots, as each tool writes it: it is right, and a fault in it is found."""

import gzip
import re
import tracemalloc
from pathlib import Path

import pytest

DOTS = [(1, 3, 1), (2, 3, 1), (2, 1, 0), (3, 1, 0)]
WIDTHS = {"valid": 1, "x1": 4, "x2": 4, "y": 1, "out": 1, "w0": 8, "w1": 8, "w2": 8}
MAP = """
inputs = ["x1", "x2"]
target = "y"
start = "valid"
prediction = "out"
weights = ["w0", "w1", "w2"]
"""


def clocks(passes=5, fault=None):
    """The signals at each clock. A sample takes two, and its answer and weights show in the second.

    `fault` is a clock and a signal, whose lowest bit is then wrong.
    """
    rows, w, out = [], [0, 0, 0], 0
    for x1, x2, y in DOTS * passes:
        for valid in 1, 0:
            rows.append(dict(zip(WIDTHS, (valid, x1, x2, y, out, *w), strict=True)))
            score, sign = w[0] + w[1] * x1 + w[2] * x2, 2 * y - 1
            out = int(score > 0) if valid else out
            if valid and sign * score <= 0:
                w = [wj + sign * xj for wj, xj in zip(w, (1, x1, x2), strict=True)]
    if fault:
        rows[fault[0]][fault[1]] ^= 1
    return rows


def bits(name, value):
    return f"{value % 2 ** WIDTHS[name]:0{WIDTHS[name]}b}"


def vcd(rows, head="$timescale 1ns $end", declare=None, change=None, scope="top", has_clock=True):
    """A waveform in which edge n meets row n. An edge before them is left out, to count from 1."""
    declare = declare or (lambda name: f"$var wire {WIDTHS[name]} @{name} {name} $end")
    change = change or (lambda name, value: f"b{bits(name, value)} @{name}")
    lines = [head, f"$scope module {scope} $end" if scope else "", *map(declare, WIDTHS)]
    lines += ["$var wire 1 ! clk $end"] * has_clock + ["$upscope $end"] * bool(scope)
    lines += ["$enddefinitions $end"] * bool(scope)
    for number, row in enumerate(rows):
        lines += [f"#{10 * number}", *(change(*signal) for signal in row.items())]
        lines += ["0!", f"#{10 * number + 5}", "1!"] * has_clock
    return "\n".join(lines) + "\n"


def split_into_bits(rows):
    def declare(name):
        if WIDTHS[name] == 1:
            return f"$var wire 1 {name}0 {name} $end"
        return "\n".join(f"$var wire 1 {name}{k} {name} [{k}] $end" for k in range(WIDTHS[name]))

    def change(name, value):
        return "\n".join(f"{value >> k & 1}{name}{k}" for k in range(WIDTHS[name]))

    return vcd(rows, declare=declare, change=change)


def as_myhdl(rows):
    return (
        vcd(
            rows,
            declare=lambda name: f"$var real 1 @{name} {name} $end",
            change=lambda name, value: f"s{float(value) if name == 'w2' else value} @{name}",
        )
        .replace("#0\n", "$dumpvars\n")
        .replace("#5\n", "$end\n#5\n")
    )


def as_migen(rows):
    """It has no scope and no end to its definitions, and its first values come last."""
    first = "".join(f"b0 @{name}\n" for name in WIDTHS)
    text = vcd(rows, head="", scope="").replace("#0", "$dumpvars\n$end\n#0", 1)
    return f"{text}{first}0!\n"


def as_pymtl(rows):
    return vcd(rows, change=lambda name, value: f"b0b{bits(name, value)} @{name}")


def ranged(name, separator=":"):
    return f"{name}[{WIDTHS[name] - 1}{separator}0]" if WIDTHS[name] > 1 else name


def as_ila(rows, radix="HEX"):
    write = {
        "HEX": lambda name, value: f"{int(bits(name, value), 2):02x}",
        "BINARY": bits,
        "SIGNED": lambda name, value: str(value),
        "UNSIGNED": lambda name, value: str(int(bits(name, value), 2)),
    }[radix]
    names = ",".join(f"top_i/core/{ranged(name)}" for name in WIDTHS)
    lines = [f"Sample in Buffer,Sample in Window,TRIGGER,{names}"]
    lines += ["Radix - UNSIGNED,UNSIGNED,UNSIGNED," + ",".join([radix] * len(WIDTHS))]
    for number, row in enumerate(rows):
        cells = (write(*signal) for signal in row.items())
        lines.append(",".join([str(number), str(number), str(int(number == 0)), *cells]))
    return "\n".join(lines) + "\n"


def as_signal_tap(rows):
    names = {name: f"perceptron:core|{ranged(name, '..')}" for name in WIDTHS}
    buses = [name for name in WIDTHS if WIDTHS[name] > 1]
    lines = ["Signal Legend:", "", "Key, Signal Name", "", "Groups:", ""]
    lines += [f"{names[name]} = perceptron:core|{name}[0], hexadecimal" for name in buses]
    lines += ["", "Data:", "", "time unit: ns, " + ", ".join(names.values()) + ","]
    for number, row in enumerate(rows, -4):
        cells = (f"{int(bits(*signal), 2):X}" for signal in row.items())
        lines.append(", ".join([str(number), *cells]) + ",")
    return "\r\n".join(lines)


def as_table(rows):
    return "\n".join(";".join(map(str, row)) for row in [WIDTHS, *(row.values() for row in rows)])


def as_log(rows):
    pairs = (" ".join(f"{name}={value}" for name, value in row.items()) for row in rows)
    return "VCD info: dumpfile opened\n" + "\n".join(
        f"# [{n}] {line}" for n, line in enumerate(pairs)
    )


WRITERS = {
    "plain": (vcd, 1),
    "bits": (split_into_bits, 1),
    "myhdl": (as_myhdl, 1),
    "migen": (as_migen, 1),
    "pymtl": (as_pymtl, 1),
    "date": (lambda rows: vcd(rows, "$date \u5468\u4e09 12\u6708 $end $timescale 1 ps $end"), 1),
    "no clock": (lambda rows: vcd(rows, has_clock=False), 0),
    **{
        f"ila {r}": (lambda rows, r=r: as_ila(rows, r), 0)
        for r in ("HEX", "BINARY", "SIGNED", "UNSIGNED")
    },
    "signal tap": (as_signal_tap, 0),
    "table": (as_table, 0),
    "log": (as_log, 0),
}
"""Each writer, and the number of its first clock."""
FORMATS = "--input-format=Q4.0", "--weight-format=Q8.0"


@pytest.fixture
def judge(perceptron):
    """Saves a capture, and gives what `compare --capture` and `diff` print as JSON."""
    perceptron("run", "four-dots", "--engine=fixed", *FORMATS, "--trace=key.csv")

    def call(text, port_map=MAP, encoding="utf-8"):
        Path("seen").write_bytes(text.encode(encoding))
        Path("map.toml").write_text(port_map)
        replayed = perceptron("compare", "--capture=seen", "--ports=map.toml", *FORMATS, "--json")
        diffed = perceptron("diff", "key.csv", "seen", "--ports=map.toml", "--json")
        assert not replayed.err or replayed.status == 3, replayed.err
        return replayed.json, diffed.json

    return call


@pytest.mark.parametrize("tool", WRITERS)
def test_it_is_right_and_each_fault_is_found(judge, tool):
    write, first = WRITERS[tool]
    replayed, diffed = judge(write(clocks()))
    assert replayed["checked"] == ["20 samples and 7 corrections (prediction, weights)"]
    assert (diffed["same"], diffed["agreed"], diffed["unchecked"]) == (True, 7, [])
    for row, name, field in (5, "w1", "w1"), (6, "w2", "w2"), (37, "out", "prediction"):
        replayed, diffed = judge(write(clocks(fault=(row, name))))
        fault, found = replayed["fault"], diffed["first_difference"]
        assert (fault["clock"], fault["field"]) == (found["clock"], found["field"])
        assert (fault["clock"], fault["signal"].split(".")[-1]) == (row + first, name)
        assert fault["field"] == field


@pytest.mark.parametrize("tool", [tool for tool in WRITERS if tool not in ("table", "log")])
def test_without_a_map_the_weights_are_compared(judge, perceptron, tool):
    judge(WRITERS[tool][0](clocks()))
    assert "SAME: both make the same 7 corrections" in perceptron("diff", "key.csv", "seen").out
    said = perceptron("compare", "--capture=seen").err
    assert "Name them, and the target, in a map for --ports" in said
    judge(WRITERS[tool][0](clocks(fault=(6, "w1"))))
    assert perceptron("diff", "seen", "key.csv", "--json").json["first_difference"]["field"] == "w1"


def test_a_date_in_another_encoding_and_a_packed_file(judge, perceptron):
    assert judge(vcd(clocks(), "$date 3 M\xe4rz $end"), encoding="latin-1")[0]["passed"]
    Path("seen.vcd.gz").write_bytes(gzip.compress(Path("seen").read_bytes()))
    assert perceptron("compare", "--capture=seen.vcd.gz", "--ports=map.toml").status == 0


def test_slices_of_a_packed_bus(judge):
    lines = ["$var wire 24 w ws [23:0] $end $var wire 10 s sample [9:0] $end $enddefinitions $end"]
    for number, row in enumerate(clocks()):
        words = ["".join(bits(name, row[name]) for name in names) for names in (
            ("w2", "w1", "w0"), ("valid", "y", "x2", "x1"))]  # fmt: skip
        lines.append(f"#{number} b{words[0]} w b{words[1]} s")
    start = 'start = "sample[9]"\ntarget = "sample[8]"\ninputs = ["sample[3:0]", "sample[7:4]"]\n'
    for weights in '"ws"', '["ws[7:0]", "ws(15 downto 8)", "ws[23..16]"]':
        replayed, diffed = judge("\n".join(lines), f"{start}weights = {weights}")
        assert (replayed["passed"], diffed["same"], diffed["agreed"]) == (True, True, 7)


def test_what_dumpoff_hides_is_passed_over(judge):
    before, rest = vcd(clocks()).split("#60\n")
    unknown = " ".join(f"bx @{name}" for name in WIDTHS)
    hidden = f"{before}#60 $dumpoff {unknown} x! $end\n#200 $dumpon $end\n"
    replayed, diffed = judge(hidden + rest.partition("#200\n")[2])
    assert replayed["checked"] == ["13 samples and 5 corrections (prediction, weights)"]
    assert (diffed["same"], diffed["agreed"]) == (True, 5)


@pytest.mark.parametrize("write", [vcd, as_ila])
def test_a_capture_that_starts_in_mid_run(judge, perceptron, write):
    replayed, diffed = judge(write(clocks()[14:]))
    assert replayed["checked"] == ["13 samples and 4 corrections (prediction, weights)"]
    assert (diffed["same"], diffed["agreed"]) == (True, 4)
    assert "4 corrections, after the first 3" in perceptron("diff", "key.csv", "seen").out
    replayed, diffed = judge(write(clocks(fault=(21, "w0"))[14:]))
    assert replayed["fault"]["field"] == diffed["first_difference"]["field"] == "w0"
    assert perceptron("diff", "key.csv", "seen").status == 1


def test_a_result_that_no_map_names_is_not_called_the_same(judge, perceptron):
    Path("seen").write_text(as_ila(clocks()).replace("/out", "/prediction"))
    printed = perceptron("diff", "key.csv", "seen")
    assert ("SAME" in printed.out, "Not checked: prediction." in printed.out) == (False, True)


def steps_log(answer=lambda out: out):
    rows = clocks()[1::2]
    return "".join(
        f"t={10 * n} x1={r['x1']} x2={r['x2']} target={r['y']} pred={answer(r['out'])} "
        f"w0={r['w0']} w1={r['w1']} w2={r['w2']}\n"
        for n, r in enumerate(rows)
    )


def test_a_log_with_a_line_for_each_sample_needs_no_map(judge, perceptron):
    Path("log").write_text(steps_log())
    assert "20 samples and 7 corrections" in perceptron("compare", "--capture=log", *FORMATS).out
    assert "SAME" in perceptron("diff", "key.csv", "log").out
    Path("log").write_text("".join(steps_log().splitlines(keepends=True)[6:]))
    assert "13 samples and 4 corrections" in perceptron("compare", "--capture=log", *FORMATS).out
    Path("log").write_text(steps_log(lambda out: 1 - out))
    assert perceptron("compare", "--capture=log", "--json").json["fault"]["field"] == "prediction"
    assert "prediction is" in perceptron("diff", "key.csv", "log").out


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            as_ila(clocks()).replace(",fd,", ",f?,", 1),
            "line 16: top_i.core.w1 is 'f?', which is no",
        ),
        (as_ila(clocks()).replace("/w1[", "/v1["), "no signal 'w1'"),
        (as_ila(clocks())[:-9], "line 42: the row fills"),
        (re.sub("Radix.*\n", "", as_ila(clocks())), "no radix"),
        (vcd(clocks()).partition("$enddef")[0], "is cut short"),
        (vcd(clocks()).replace("#30\n", "#3o\n"), "not a valid VCD: it has '#3o'"),
        (vcd(clocks()).replace(" clk ", " sys_clk "), 'such as clock = "sys_clk"'),
        (vcd([row | {"valid": 0} for row in clocks()[:1] * 3]), "it shows no sample"),
        (as_table(clocks()).replace(";-3;", ";three;", 1), "line 15: w1 is 'three', not a number"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_named(perceptron, text, said):
    Path("seen").write_text(text)
    Path("map.toml").write_text(MAP)
    printed = perceptron("compare", "--capture=seen", "--ports=map.toml", *FORMATS)
    assert (printed.status, said in printed.err) == (2, True), printed.err


@pytest.mark.slow
def test_memory_does_not_grow_with_a_waveform(perceptron):
    Path("map.toml").write_text(MAP)
    peaks = []
    for passes in 1_000, 4_000:
        Path("seen").write_text(vcd(clocks(passes)))
        tracemalloc.start()
        assert perceptron("compare", "--capture=seen", "--ports=map.toml").status == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]
