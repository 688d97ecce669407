"""Our cores' waveforms need no map. A fault that is planted in one is found at its clock."""

import re
from pathlib import Path

import pytest

from circuits import on
from perceptron_machine import CircuitError, InputError, Samples, compare, diff, run

CORES = "parallel", "pipelined", "folded", "serial"


def engines():
    yield "myhdl"
    for engine in "icarus", "verilator", "ghdl", "cxxrtl":
        yield on(engine, slow=engine != "icarus")


class Wave:
    """A VCD, read here apart from the product: each edge's line, and the values just before it."""

    def __init__(self, path):
        head, _, body = Path(path).read_text().partition("$enddefinitions")
        self.head, self.lines, self.codes = head, body.splitlines(), {}
        declared = re.findall(r"\$(scope|upscope)\b|\$var\s+\w+\s+\d+\s+(\S+)\s+(\w+)", head)
        depth, depths = 0, {}
        for keyword, code, name in declared:
            depth += {"scope": 1, "upscope": -1}.get(keyword, 0)
            if name and depth < depths.get(name, 99):
                self.codes[name], depths[name] = code, depth
        self.edges, now, before, start = [], {}, {}, 0
        for number, line in enumerate(self.lines):
            if line.startswith("#"):
                before, start = dict(now), number
            elif change := re.fullmatch(r"b(\w+) (\S+)|([01xzU])(\S+)", line):
                code, now[change[2] or change[4]] = change[2] or change[4], change[1] or change[3]
                if code == self.codes["clk"] and (before.get(code), now[code]) == ("0", "1"):
                    self.edges.append((start, before))

    def clocks_with(self, *names):
        """The numbers of the clocks at which all these signals are high."""
        high = [all(seen[self.codes[name]] == "1" for name in names) for _, seen in self.edges]
        return [number for number, is_high in enumerate(high, 1) if is_high]

    def plant(self, name, clock, path, bit=None):
        """Write the waveform with the lowest bit of a signal changed, at this clock alone."""
        (at, seen), code = self.edges[clock - 1], self.codes[name]
        wrong = seen[code][:-1] + (bit or "10"[int(seen[code][-1])])
        changes = [f"b{wrong} {code}", self.lines[at], f"b{seen[code]} {code}"]
        lines = [*self.lines[:at], *changes, *self.lines[at + 1 :]]
        Path(path).write_text(self.head + "$enddefinitions" + "\n".join(lines) + "\n")
        return path


def fault_in(path, **options):
    with pytest.raises(CircuitError) as raised:
        compare(capture=path, **options)
    return raised.value.verdict.fault


@pytest.mark.parametrize("engine", list(engines()))
@pytest.mark.parametrize("core", CORES)
def test_each_core_from_each_simulator(tmp_path, core, engine):
    path, bad = tmp_path / "t.vcd", tmp_path / "bad.vcd"
    options = {"rate": 0.5, "input_format": "Q3.1", "weight_format": "Q5.2", "init": [1, 0, -1]}
    made = run("four-dots", engine=engine, core=core, vcd=path, **options)
    (checked,) = compare(capture=path).checked
    assert f" and {made.corrections} corrections (score, corrected, prediction, weights" in checked
    assert diff(made.trace, path).agreed == made.corrections

    wave = Wave(path)
    results = wave.clocks_with("result_valid", "result_ready")
    plants = [(f"result_{name}", results[k]) for k, name in enumerate(("score", "prediction"), 5)]
    plants += [("result_corrected", results[0]), ("result_overflow", results[-1])]
    plants += [("weight_value", wave.clocks_with("weight_done")[-1])]
    for name, clock in plants:
        fault = fault_in(wave.plant(name, clock, bad))
        assert (fault.kind, fault.clock, fault.signal.split(".")[-1]) == ("value", clock, name)
        assert diff(made.trace, bad).first_difference.clock == clock


@pytest.fixture
def wave(tmp_path):
    run("four-dots", engine="myhdl", vcd=tmp_path / "t.vcd")
    return Wave(tmp_path / "t.vcd")


@pytest.mark.parametrize("name", ["w0", "w1", "w2"])
def test_a_glitch_is_charged_to_its_own_weight(wave, tmp_path, name):
    key = run("four-dots", engine="fixed")
    for clock in wave.clocks_with("sample_valid")[1:12]:
        path = wave.plant(name, clock, tmp_path / "bad.vcd")
        fault, found = fault_in(path), diff(key, path).first_difference
        assert (fault.clock, fault.field) == (found.clock, found.field) == (clock, name)


def test_unknown_bits_are_no_wrong_value(wave, tmp_path):
    clock = wave.clocks_with("result_valid")[2]
    for name in "result_score", "result_valid":
        fault = fault_in(wave.plant(name, clock, tmp_path / "bad.vcd", "x"))
        assert (fault.kind, f"at clock {clock} " in fault.message) == ("behaviour", True)
        assert "unknown bits" in fault.message


def test_a_result_that_no_sample_asked_for(wave, tmp_path):
    clock = wave.clocks_with("weight_done")[-1]
    path = wave.plant("result_valid", clock, tmp_path / "bad.vcd")
    assert f"a result for no sample at clock {clock} " in fault_in(path).message
    result = diff(run("four-dots", engine="fixed"), path)
    assert (result.same, "a result for no sample" in result.explanation) == (False, True)


def test_options_go_before_what_the_waveform_states(wave, tmp_path):
    assert fault_in(tmp_path / "t.vcd", tie="positive").field == "corrected"
    with pytest.raises(InputError, match=r"bits in .*Give the options with which"):
        compare(capture=tmp_path / "t.vcd", weight_format="Q12.4")


@pytest.mark.parametrize(
    "options",
    [
        {"keep": "average", "order": "shuffle"},
        {"core": "folded", "keep": "best", "margin": 1},
        {"core": "serial", "no_bias": True, "max_passes": 2},
        {"core": "pipelined", "weight_format": "Q3.1", "overflow": "wrap", "rounding": "floor"},
    ],
)
def test_several_classes_and_other_rules(tmp_path, options):
    samples = Samples([[0, 1], [2, 0], [1, 2], [3, 3]], [0, 1, 2, 1], ("a", "b", "c"))
    made = run(samples, engine="myhdl", vcd=tmp_path / "t.vcd", **{"max_passes": 5} | options)
    assert f"{made.corrections} corrections" in compare(capture=tmp_path / "t.vcd").checked[0]
    assert diff(made.trace, tmp_path / "t.vcd").same
