"""RAMs and a ROM, written so that synthesis puts them in an FPGA's built-in memory (block RAM)."""

from __future__ import annotations

from collections.abc import Sequence

from myhdl import always, block

from .marks import no_rw_check, zeros_at_power_on
from .modules import module
from .signals import Block, Wire, like

MOST_WIRED_WORDS = 16
"""A ROM up to this size is wires. A larger one needs `initial`, which only an FPGA can do."""


@module
def ram(
    clk: Wire,
    write: Wire,
    write_address: Wire,
    write_data: Wire,
    read: Wire,
    read_address: Wire,
    read_data: Wire,
    depth: int,
    zeroed: bool = False,
) -> Block:
    """A RAM of {depth} words. Reading a word in the clock in which it is written may give any
    value.

    Ports:
        write: Stores `write_data` at this edge.
        write_address, read_address: Which word.
        write_data: The word to store.
        read: Fetches a word at this edge.
        read_data: The word that was last fetched.
    Latency: one clock. Reset: none.
    """
    words = [like(write_data) for _ in range(depth)]

    @always(clk.posedge)
    def store_and_fetch() -> None:
        if write:
            words[write_address].next = write_data
        if read:
            read_data.next = words[read_address]

    return store_and_fetch, no_rw_check(words), zeros_at_power_on(words) if zeroed else []


@module
def single_port_ram(
    clk: Wire, write: Wire, address: Wire, write_data: Wire, read_data: Wire, depth: int
) -> Block:
    """A RAM of {depth} words with one address for both reads and writes, like the large RAMs in an
    iCE40 UltraPlus FPGA.

    Ports:
        write: Stores `write_data` at this edge. Otherwise a word is fetched.
        address: Which word.
        write_data: The word to store.
        read_data: The word that was last fetched.
    Latency: one clock. Reset: none, and a bitstream cannot fill it.
    """
    words = [like(write_data) for _ in range(depth)]

    @always(clk.posedge)
    def store_or_fetch() -> None:
        if write:
            words[address].next = write_data
        else:
            read_data.next = words[address]

    return store_or_fetch


@block
def rom(clk: Wire, enable: Wire, address: Wire, data: Wire, words: Sequence[int]) -> Block:
    """A ROM that gives words[address] on the clock after `enable`. `data` is unsigned.

    It is exported as an array, as tools are slow on the long `case` statement that MyHDL writes.
    """
    content = tuple(word % data.max for word in words)
    content += (0,) * (address.max - len(content))
    # The HDL templates below name these variables.
    bits, top, last = len(data), len(data) - 1, len(content) - 1  # noqa: F841
    verilog = _Filling(data, content)  # noqa: F841
    vhdl = ",\n".join(f'        "{word:0{bits}b}"' for word in content)  # noqa: F841
    data.driven = "reg"
    clk.read = enable.read = address.read = True

    @always(clk.posedge)
    def read() -> None:
        if enable:
            data.next = content[address]

    return read


class _Filling:
    """The Verilog that declares a ROM's array and sets its contents.

    Its text is made only when it is printed, as the signals have no names before that.
    """

    def __init__(self, data: Wire, content: Sequence[int]) -> None:
        self.data, self.content = data, content

    def __str__(self) -> str:
        array, bits = f"{self.data}_words", len(self.data)
        lines = [f"{array}[{n}] = {bits}'h{word:x};" for n, word in enumerate(self.content)]
        declaration = f"[{bits - 1}:0] {array} [0:{len(lines) - 1}];"
        if len(lines) <= MOST_WIRED_WORDS:
            return "\nassign ".join([f"wire {declaration}", *lines])
        return "\n    ".join([f"reg {declaration}\ninitial begin", *lines]) + "\nend"


rom.verilog_code = """\
$verilog
always @(posedge $clk) if ($enable) $data <= ${data}_words[$address];"""
rom.vhdl_code = """\
process ($clk) is
    type rom_type is array (0 to $last) of unsigned($top downto 0);
    constant rom_words: rom_type := (
$vhdl);
begin
    if rising_edge($clk) and $enable = '1' then
        $data <= rom_words(to_integer($address));
    end if;
end process;"""
