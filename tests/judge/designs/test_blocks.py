"""One block at a time: each task is exported, filled in here, and judged."""

import shlex
from pathlib import Path

import pytest

from circuits import on
from perceptron_machine import CircuitError, InputError, compare, export, plan

pytestmark = pytest.mark.needs("iverilog")

SMALL = {"input_format": "Q3.1", "weight_format": "Q5.1", "rate": 0.5}
SUFFIXES = {"verilog": "v", "vhdl": "vhd"}
BODIES = {
    ("weight-register", "verilog"): """
        always @(posedge clk)
            if (reset) value <= 0;
            else if (load && address == INDEX) value <= data;
            else if (correct) value <= updated;""",
    ("update-unit", "verilog"): """
        integer step, sum;
        always @* begin
            step = (x + 1) >>> 1;
            sum = target ? weight + step : weight - step;
            overflow = sum > 31 || sum < -32;
            updated = !overflow ? sum : sum > 0 ? 31 : -32;
        end""",
    ("score-unit", "verilog"): "always @* score = weight0 * 2 + weight1 * x1 + weight2 * x2;",
    ("weight-register", "vhdl"): """
        process (clk) begin
            if rising_edge(clk) then
                if reset = '1' then value <= (others => '0');
                elsif load = '1' and address = INDEX then value <= data;
                elsif correct = '1' then value <= updated;
                end if;
            end if;
        end process;""",
    ("update-unit", "vhdl"): """
        process (weight, x, target)
            variable step, sum: integer;
        begin
            step := to_integer(shift_right(resize(x, 8) + 1, 1));
            sum := to_integer(weight) + step when target = '1' else to_integer(weight) - step;
            overflow <= '1' when sum > 31 or sum < -32 else '0';
            updated <= to_signed(maximum(-32, minimum(31, sum)), 6);
        end process;""",
    ("score-unit", "vhdl"): """
        score <= shift_left(resize(weight0, score'length), 1) + weight1 * x1 + weight2 * x2;""",
}


def solved(block, lang="verilog", old="", new=""):
    file, _ = export("four-dots", ".", skeleton=True, block=block, lang=lang, **SMALL)
    assert old in BODIES[block, lang]
    comment = "--" if lang == "vhdl" else "//"
    body = BODIES[block, lang].replace(old, new)
    file.write_text(file.read_text().replace(f"{comment} Your circuit goes here.", body))
    return file


def verdict_of(file, block, **options):
    try:
        return compare("four-dots", rtl=file, block=block, **SMALL | options)
    except CircuitError as error:
        return error.verdict


@pytest.mark.parametrize("block", ["weight-register", "update-unit", "score-unit"])
@pytest.mark.parametrize(
    "lang", ["verilog", pytest.param("vhdl", marks=[pytest.mark.slow, pytest.mark.needs("ghdl")])]
)
def test_a_solution_passes_by_the_readmes_command(perceptron, block, lang):
    solved(block, lang)
    command = Path("README.md").read_text().partition("```sh\n")[2].partition("\n")[0]
    done = perceptron(*shlex.split(command)[1:])
    assert (done.status, "PASS" in done.out) == (0, True)
    assert ("all 2,048 cases" in done.out) == (block == "update-unit")
    assert ("every case: the ports are too wide" in done.out) == (block != "update-unit")


def test_an_empty_task_fails_and_a_solution_is_not_overwritten(perceptron):
    design = plan("four-dots", **SMALL).design
    file, _ = export(design, ".", skeleton=True, block="update-unit")
    assert "updated has unknown bits" in verdict_of(file, "update-unit").fault.message
    solved("update-unit")
    with pytest.raises(InputError, match="may be your own work"):
        export(design, ".", skeleton=True, block="update-unit")


@pytest.mark.parametrize(
    ("block", "slip", "old", "new"),
    [
        ("update-unit", "wraps", "!overflow ? sum", "1 ? sum"),
        ("update-unit", "rounding", "(x + 1)", "x"),
        ("update-unit", "reversed-sign", "target ?", "!target ?"),
        ("update-unit", "unsigned-inputs", "(x + 1)", "({1'b0, x} + 1)"),
        ("update-unit", None, "31 : -32", "31 : -31"),
        ("score-unit", "bias-not-in-score", "weight0 * 2 +", ""),
        ("score-unit", "unsigned-inputs", "* x1", "* x1[3:0]"),
        (
            "score-unit",
            "narrow-score",
            "always @* score",
            "reg signed [9:0] s; always @* score = s; always @* s",
        ),
        ("weight-register", "address-ignored", " && address == INDEX", ""),
        ("weight-register", "priority", "load &&", "load && !correct &&"),
        ("weight-register", "does-not-hold", "else if (correct)", "else"),
        ("weight-register", None, "value <= data", "value <= data[4:0]"),
    ],
)
def test_each_slip_is_named(perceptron, block, slip, old, new):
    verdict = verdict_of(solved(block, "verilog", old, new), block)
    assert (verdict.passed, verdict.mistake) == (False, slip)


def test_one_wrong_case_in_thousands_is_found_and_worked_out(perceptron):
    rare = "weight == 30 && x == 5 && target ? 30 : !overflow ? sum"
    fault = verdict_of(
        solved("update-unit", "verilog", "!overflow ? sum", rare), "update-unit"
    ).fault
    assert "in 1 of 2,048 cases" in fault.message
    assert dict(fault.working.given) == {"weight": "15", "x": "2.5", "target": "1"}
    assert (
        fault.working.steps[-1][1] == "15 + 1.5 = 16.5, which overflows Q5.1 and saturates to 15.5"
    )
    assert (fault.circuit_bits, fault.model_bits) == ("01111.0", "01111.1")


LONE = """module keeper (input ck, input clr_n, input we, input [5:0] d, output reg [5:0] q);
    always @(posedge ck or negedge clr_n) if (!clr_n) q <= 0; else if (we) q <= d;
endmodule"""
REGISTERED = """module mac (input c, input [17:0] w, input [7:0] x, output reg signed [15:0] s);
    reg signed [15:0] early;
    always @(posedge c) begin
        early <= $signed(w[5:0]) * 2 + $signed(w[11:6]) * $signed(x[3:0])
            + $signed(w[17:12]) * $signed(x[7:4]);
        s <= early;
    end
endmodule"""


@pytest.mark.slow
def test_a_map_renames_a_blocks_ports_and_may_leave_some_out(perceptron):
    Path("keeper.v").write_text(LONE)
    with pytest.raises(InputError, match=r'(?s)has no port reset.*inputs: ck, clr_n.*# load = ""'):
        verdict_of("keeper.v", "weight-register")
    ports = {"clock": "ck", "reset": "!clr_n", "load": "we", "data": "d", "value": "q"}
    verdict = verdict_of("keeper.v", "weight-register", ports=ports)
    assert (verdict.passed, verdict.checked[-1]) == (True, "all 16,384 cases")
    assert verdict.not_checked[0].check == "address, correct, updated"

    Path("mac.v").write_text(REGISTERED)
    ports = {"clock": "c", "weights": "w", "inputs": "x", "score": "s"}
    assert verdict_of("mac.v", "score-unit", ports=ports | {"clocks": 2}).passed
    assert not verdict_of("mac.v", "score-unit", ports=ports).passed


@pytest.mark.exhaustive
@pytest.mark.parametrize("engine", [on("icarus"), on("ghdl"), on("verilator")])
@pytest.mark.parametrize(
    "options",
    [
        SMALL,
        {"input_format": "UQ2.6", "weight_format": "Q10.4", "rate": 0.75, "overflow": "wrap"},
        {"input_format": "Q3.29", "weight_format": "Q24.40", "no_bias": True, "rounding": "floor"},
    ],
    ids=["small", "unsigned", "wide"],
)
def test_our_own_exported_blocks_pass(perceptron, engine, options):
    lang = "vhdl" if engine == "ghdl" else "verilog"
    files = export("four-dots", "out", lang=lang, **options)
    rtl = [file for file in files if file.suffix in (".v", ".vhd") and "_tb" not in file.name]
    for block in ("weight-register", "update-unit", "score-unit"):
        assert compare("four-dots", rtl=rtl, block=block, engine=engine, **options).passed


def test_a_block_makes_no_run_to_save(perceptron):
    done = perceptron("compare", "or", "--rtl", "a.v", "--block", "score-unit", "--trace", "t.csv")
    assert (done.status, "makes no run" in done.err) == (2, True)


def test_a_block_is_exported_only_as_a_skeleton(perceptron):
    asked = "export", "four-dots", "--block", "score-unit", "--out", "task"
    assert "Give --skeleton" in perceptron(*asked).err
    assert perceptron(*asked, "--skeleton", "--json").json["files"][0] == "task/score_unit.v"
