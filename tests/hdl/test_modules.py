"""Checks what `@module` makes of a block, in Verilog and in VHDL."""

import re

import pytest
from myhdl import ConversionError, always, always_comb, block

from circuits import LINT, code_of
from perceptron_hdl.conversion.convert import convert
from perceptron_hdl.wires import bit, constant, module, named, unsigned
from perceptron_sim import tools


@module
def counter_to(clk, reset, spare, count, done, limit):
    """Counts up, and stops.

    Ports:
        count: How far it has come.
    """

    @always_comb
    def compare():
        done.next = count == limit

    @always(clk.posedge)
    def sequence():
        if reset:
            count.next = 0
        elif not done:
            # One more.
            count.next = count + 1

    return compare, sequence


@block
def counters(clk, reset, three, five, wide):
    """Three counters."""
    counts = unsigned(3), unsigned(3), unsigned(4)
    return (
        named("three", counter_to(clk, reset, bit(), counts[0], three, 3)),
        named("five", counter_to(clk, reset, bit(), counts[1], five, 5)),
        named("wide", counter_to(clk, reset, bit(), counts[2], wide, 9)),
    )


def converted(folder, top, ports, lang="verilog"):
    convert(top, ports, "mine", lang, folder)
    return (folder / ("mine.v" if lang == "verilog" else "mine.vhd")).read_text()


def bits(count):
    return [bit() for _ in range(count)]


def test_equal_logic_shares_a_module_and_an_integer_is_a_parameter(tmp_path):
    text = converted(tmp_path, counters, bits(5))
    assert re.findall(r"(?m)^module (\w+)", text) == [
        "mine_counter_to",
        "mine_counter_to_2",
        "mine",
    ]
    assert re.findall(r"(mine_\w+) #\(\.LIMIT\((\d)\)\) (\w+)", text) == [
        ("mine_counter_to", "3", "u_three"),
        ("mine_counter_to", "5", "u_five"),
        ("mine_counter_to_2", "9", "u_wide"),
    ]


def test_docstrings_and_comments_come_out_and_an_unused_port_does_not(tmp_path):
    text = converted(tmp_path, counters, bits(5))
    assert "// Counts up, and stops.\nmodule mine_counter_to " in text
    assert re.search(r"output reg +\[2:0\] count, +// How far it has come\n", text)
    assert re.search(r"// One more.\n +count <= count \+ 1;", text)
    assert "spare" not in text


@pytest.mark.needs("verilator")
def test_a_keyword_and_an_unread_output_pass_lint(tmp_path):
    converted(tmp_path, counters, bits(5))
    assert tools.run("verilator", [*LINT, "mine.v"], tmp_path).stdout == ""


@pytest.mark.needs("ghdl")
def test_vhdl_93_takes_a_block_that_reads_its_outputs(tmp_path):
    text = converted(tmp_path, counters, bits(5), "vhdl")
    analyse = ["-a", "--std=93", "pck_myhdl_011.vhd", "mine.vhd"]
    assert tools.run("ghdl", analyse, tmp_path).stdout == ""
    (tmp_path / "mine.vhd").write_text(text.replace("count_i + 1", "count + 1"))
    assert "cannot be read" in tools.run("ghdl", analyse, tmp_path, check=False).stdout


@block
def settled(a, b, word, both, either, chosen, moved, truth):
    fixed, nothing = bit(), 0

    @always_comb
    def logic():
        both.next = a and fixed and b
        either.next = a or not fixed
        chosen.next = a if fixed else b
        moved.next = word << nothing

    return constant(fixed, truth), logic


@pytest.mark.parametrize(
    ("truth", "values"),
    [(True, ["a && b", "a", "a", "word"]), (False, ["1'b0", "1'b1", "b", "word"])],
)
def test_what_the_design_settles_is_left_out(truth, values, tmp_path):
    ports = bit(), bit(), unsigned(2), *bits(3), unsigned(2), truth
    text = code_of(converted(tmp_path, settled, ports))
    assert re.findall(r" = (.*);", text) == values


def test_a_signal_that_nothing_drives_is_refused(tmp_path):
    @block
    def forgetful(clk, done):
        reset, count = bit(), unsigned(2)
        return counter_to(clk, reset, bit(), count, done, 3)

    with pytest.raises(ConversionError, match="not driven: reset"):
        converted(tmp_path, forgetful, bits(2))


def test_a_sum_of_constants_is_a_right_label_of_a_case(tmp_path):
    first = 4

    @block
    def decoder(address, hit):
        """Tells two addresses from the rest."""

        @always_comb
        def decode():
            if address == first:
                hit.next = 1
            elif address == first + 1:
                hit.next = 2
            else:
                hit.next = 0

        return decode

    text = converted(tmp_path, decoder, [unsigned(3), unsigned(2)])
    assert re.findall(r"(\S+): begin\n +hit = [12]", text) == ["'h4", "'h5"]
