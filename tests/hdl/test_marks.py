"""A signal gets an attribute or a power-on value because it is marked, whatever its name."""

from myhdl import always, block

from perceptron_hdl.conversion.convert import convert
from perceptron_hdl.conversion.marks import keep, no_rw_check, zero_at_power_on
from perceptron_hdl.wires import bit, unsigned


@block
def circuit(clk, address, data, marked):
    x_ram = [unsigned(4) for _ in range(4)]
    x_kept, x_cold, x_cold_too = unsigned(4), unsigned(4), unsigned(4)

    @always(clk.posedge)
    def logic():
        x_cold.next = x_cold + 1
        x_cold_too.next = x_cold
        x_ram[address].next = x_cold_too
        x_kept.next = x_ram[address]
        data.next = x_kept

    if marked:
        return logic, keep(x_kept), no_rw_check(x_ram), zero_at_power_on(x_cold)
    return logic


def declarations(folder, lang, marked):
    convert(circuit, (bit(), unsigned(2), unsigned(4), marked), "mine", lang, folder)
    text = (folder / ("mine.v" if lang == "verilog" else "mine.vhd")).read_text()
    assert "Marked" not in text
    lines = map(str.strip, text.splitlines())
    return [line for line in lines if line.startswith(("reg", "(*", "signal"))]


def test_a_name_asks_for_nothing(tmp_path):
    lines = declarations(tmp_path, "verilog", marked=False)
    assert "reg [3:0] x_ram [0:3];" in lines
    assert not [line for line in lines if "(*" in line or "=" in line]


def test_each_mark_reaches_its_own_signal(tmp_path):
    assert set(declarations(tmp_path, "verilog", marked=True)) >= {
        "(* keep *) reg [3:0] x_kept;",
        "(* no_rw_check *) reg [3:0] x_ram [0:3];",
        "reg [3:0] x_cold = 0;",
        "reg [3:0] x_cold_too;",
    }


def test_vhdl_starts_only_the_marked_signal_at_zero(tmp_path):
    started = [line for line in declarations(tmp_path, "vhdl", marked=True) if ":=" in line]
    assert started == ["signal x_cold: unsigned(3 downto 0) := (others => '0');"]
