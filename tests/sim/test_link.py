"""The board at its pins, spoken to byte by byte as docs/protocol.md says."""

from dataclasses import replace

import pytest

from circuits import write
from perceptron_hdl import protocol
from perceptron_hdl.board.top import MODULE
from perceptron_hdl.protocol import REFUSED, Command, request
from perceptron_sim import tools
from perceptron_sim.board import Chip, board_sources
from virtual_boards import FAST, MARKS, example, layered_job

pytestmark = MARKS
FIRST_DOT = bytes([1, 0b011_001])
WEIGHTS = [b"\0", b"\1", b"\2"]


def say(chip, data):
    """The bodies of the frames that answer the bytes."""
    chip.send(data)
    heard = chip.run((len(data) + 60) * 10 * chip.config.clock_hz // chip.config.baud)
    return [protocol.unframe(inside) for inside in heard.split(b"\x7e") if inside]


@pytest.fixture
def chip():
    with Chip(*example("four-dots")) as chip:
        yield chip


@pytest.fixture
def opened(chip):
    assert len(say(chip, request(9, Command.OPEN) + request(10, Command.RESET))) == 2
    return chip


def weights(chip, number):
    (reply,) = say(chip, request(number, Command.READ, WEIGHTS))
    assert reply[:2] == bytes([number, Command.READ])
    return protocol.values(reply[2:], 8)


def test_nothing_but_open_is_carried_out_after_a_reset(chip):
    for number in (0, 1):
        assert say(chip, request(number, Command.RESET)) == [bytes([number, 4 | REFUSED])]


def test_a_repeated_request_corrects_once(opened):
    learn = request(11, Command.LEARN, [FIRST_DOT])
    first, second = say(opened, learn + learn)
    assert first == bytes([11, 6, 0b010, 0, 1, 1, 3])  # corrected, at a score of 0, to (1, 1, 3)
    assert second == bytes([11, 6 | REFUSED])
    assert weights(opened, 12) == [1, 1, 3]


def test_requests_after_a_lost_one_are_refused(opened):
    assert say(opened, request(12, Command.LEARN, [FIRST_DOT])) == [bytes([12, 6 | REFUSED])]
    assert say(opened, request(11, 8)) == [bytes([11, 8 | REFUSED])]
    assert weights(opened, 11) == [0, 0, 0]


def test_damaged_short_and_long_frames_do_nothing(opened):
    learn = request(11, Command.LEARN, [FIRST_DOT])
    flipped = [learn[:n] + bytes([learn[n] ^ 4]) + learn[n + 1 :] for n in range(1, len(learn) - 1)]
    unfit = protocol.frame(b""), protocol.frame(b"\x0b\x06"), request(11, 6, [FIRST_DOT] * 126)
    for data in *flipped, *unfit, learn[:-1] + b"\x7d\x7e":
        assert say(opened, data) == []
    assert weights(opened, 11) == [0, 0, 0]


def test_flags_and_escapes_travel_as_data(opened):
    assert say(opened, request(11, Command.LOAD, [b"\0\x7e", b"\1\x7d", b"\2\x80"])) == [b"\x0b\5"]
    assert weights(opened, 12) == [0x7E, 0x7D, -128]


def test_a_request_that_finds_no_free_slot_is_dropped_whole(opened):
    # Each reply is longer than its request, so a host that never waits overruns the board.
    pair = [FIRST_DOT, bytes([0, 0b011_001])] * 10
    opened.send(b"".join(request(number, Command.LEARN, pair) for number in range(11, 23)))
    replies = [protocol.unframe(r) for r in opened.run(1_400_000).split(b"\x7e") if r]
    done = [reply[0] for reply in replies if not reply[1] & REFUSED]
    assert done == list(range(11, 11 + len(done)))
    assert 4 <= len(done) <= len(replies) < 12


def test_or_lights_the_converged_led_and_the_button_starts_it_again():
    with Chip(*example("or")) as chip:
        chip.run(30_000)
        assert chip.ever_lit == {"correction"}
        chip.run(120_000)
        assert chip.lit == {"converged"}
        chip.closed = {"button"}
        chip.run(130_000)
        assert chip.lit == set()
        chip.closed = set()
        chip.run(300_000)
        assert chip.lit == {"converged"}


def test_xor_never_lights_the_converged_led():
    with Chip(*example("xor", "icestick")) as chip:
        chip.run(6_000_000)  # 250 passes
        assert chip.ever_lit == {"correction", "pass"}
        say(chip, request(0, Command.OPEN) + request(1, Command.RESET))
        assert chip.lit == {"host"}


def test_the_top_level_is_lint_clean(tmp_path):
    for design, config in example("four-dots"), (layered_job().design, FAST):
        files = write(tmp_path, board_sources(design, config))
        lint = ["--lint-only", "-Wall", "-Wno-DECLFILENAME", "--top-module", MODULE, *files]
        assert tools.run("verilator", lint, tmp_path).stdout == ""


@pytest.mark.needs("ghdl")
def test_the_vhdl_top_level_learns_alone_and_answers_as_the_verilog_does(tmp_path):

    design, config = example("four-dots")
    quick = replace(config, baud=config.clock_hz // 8, pace_clocks=1)
    asked = request(0, 0) + request(1, 1) + request(2, 2, WEIGHTS) + request(3, 6, [b"\0\x19"])
    with Chip(design, config) as chip:
        chip.run(200_000)
        wanted = say(chip, asked)
    line = "1" * 60 + "".join(f"1{byte:08b}0"[::-1] for byte in asked)
    bench = VHDL_BENCH.replace("BITS", line + "1" * 600)
    files = write(tmp_path, board_sources(design, quick, "vhdl") | {"bench.vhd": bench})
    tools.run("ghdl", ["-a", "--std=08", *files], tmp_path)
    run = ["--elab-run", "--std=08", "bench", "--ieee-asserts=disable"]
    heard = bytes(map(int, tools.run("ghdl", run, tmp_path).stdout.split()))
    assert [protocol.unframe(inside) for inside in heard.split(b"\x7e") if inside] == wanted
    assert wanted[1:3] == [b"\1\1\5\0\0\7\0\0\1", b"\2\2\xff\xfc\5"]


VHDL_BENCH = """
library ieee; use ieee.std_logic_1164.all, ieee.numeric_std.all, std.textio.all;
entity bench is end;
architecture pins of bench is
    constant bits: std_logic_vector := "BITS";
    signal clk, rx, tx: std_logic;
begin
    board: entity work.perceptron_board port map (clk => clk, rx => rx, tx => tx, button => '1');
    process begin
        for n in bits'range loop
            rx <= bits(n);
            for k in 1 to 8 loop clk <= '0'; wait for 1 ns; clk <= '1'; wait for 1 ns; end loop;
        end loop;
        wait;
    end process;
    process
        variable byte: unsigned(7 downto 0);
        variable text: line;
    begin
        wait until falling_edge(tx);
        wait for 8 ns;
        for n in 0 to 7 loop wait for 16 ns; byte(n) := tx; end loop;
        write(text, to_integer(byte));
        writeline(output, text);
    end process;
end;
"""
