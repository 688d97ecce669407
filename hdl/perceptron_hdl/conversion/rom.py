"""A ROM that converts to an array."""

from __future__ import annotations

from collections.abc import Sequence

from myhdl import always, block

from .signals import Block, Wire


@block
def rom(clk: Wire, enable: Wire, address: Wire, data: Wire, words: Sequence[int]) -> Block:
    """data = words[address] on the clock after `enable`. `data` is unsigned, of any width.

    It converts to an array. MyHDL's own form, a `case`, takes every tool long to read and to run.
    """
    content = tuple(word % data.max for word in words)
    content += (0,) * (address.max - len(content))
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
    """The Verilog that fills a ROM. It is made late, once MyHDL has named the signals."""

    def __init__(self, data: Wire, content: Sequence[int]) -> None:
        self.data, self.content = data, content

    def __str__(self) -> str:
        array, bits = f"{self.data}_words", len(self.data)
        lines = (f"    {array}[{n}] = {bits}'h{word:x};\n" for n, word in enumerate(self.content))
        declaration = f"reg [{bits - 1}:0] {array} [0:{len(self.content) - 1}];"
        return f"{declaration}\ninitial begin\n{''.join(lines)}end"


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
