"""The top level for Tiny Tapeout, which is a front panel on the pins of that project's chips."""

from __future__ import annotations

from myhdl import always, always_comb, block, concat

from perceptron_model.design import Design

from ..machine import exported_machine
from ..ports import ResultPort, SamplePort, WeightPort, wires_by_name
from ..wires import Block, Wire, at_most, bit, constant, discard, field, named, rom, unsigned
from .link.uart import synchroniser
from .panel import Panel, front_panel

CLOCK_HZ = 100_000
"""The chip's clock is slow, so that the counters which wait out a bounce are small."""
PINS = 8


@block
def weight_display(
    clk: Wire, reset: Wire, busy: Wire, select: Wire, weight: WeightPort, byte: Wire, design: Design
) -> Block:
    """Between two samples, the selected weight is read. Past the last weight, the display is 0."""
    exists, low_byte, address_bits = bit(), unsigned(PINS), min(design.address_bits, len(select))

    @always(clk.posedge)
    def read() -> None:
        if reset or weight.ready or not weight.valid:
            weight.valid.next = not reset and not busy
            weight.address.next = select[address_bits:]
        if reset or not exists:
            byte.next = 0
        elif weight.done:
            byte.next = low_byte

    return (
        named("bounds", at_most(select, design.inputs, exists)),
        named("low", field(weight.value, 0, min(PINS, design.value_bits), low_byte, True)),
        [constant(weight.write, False), constant(weight.data, 0), discard(weight.value)],
        read,
    )


def top(design: Design, learns: bool, name: str) -> Block:
    """Build the top module that puts the exported perceptron, module `name`, on Tiny Tapeout."""

    @block
    def tiny_tapeout(
        ui_in: Wire,
        uo_out: Wire,
        uio_in: Wire,
        uio_out: Wire,
        uio_oe: Wire,
        ena: Wire,
        clk: Wire,
        rst_n: Wire,
    ) -> Block:
        """The top module is a perceptron with a front panel, on Tiny Tapeout's pins.

        Ports:
            ui_in: The inputs ({design.port_format}), the first in the low bits.
            uo_out: The low 8 bits of the selected weight, with its sign extended.
            uio_in: Bits 0 and 1 teach as positive and negative. Bits 5 to 2 select a weight.
            uio_out: Bit 6 is the answer. Bit 7 says that the last lesson was a correction.
            uio_oe: 1 for each pin of uio that is an output.
            ena: Not used.
            rst_n: Synchronous reset, active low.
        """
        sample, result, weight = SamplePort(design), ResultPort(design), WeightPort(design)
        panel, reset, go, busy = Panel(design), bit(), bit(), bit()
        chosen, select, switch_count = unsigned(4), unsigned(4), design.sample_bits

        @always_comb
        def pins() -> None:
            reset.next = not rst_n
            panel.switches.next = ui_in[switch_count:]
            panel.buttons.next = uio_in[2:]
            chosen.next = uio_in[6:2]
            uio_out.next = concat(panel.corrected, panel.answer, "000000")

        if learns:
            display = weight_display(clk, reset, busy, select, weight, uo_out, design)
        else:
            display = rom(clk, go, select, uo_out, design.weights_after_reset[0])
        wires = wires_by_name(clk, reset, sample, result, weight)
        teacher = front_panel(clk, reset, panel, go, busy, sample, result, design, learns, CLOCK_HZ)
        return (
            pins,
            named("", exported_machine(name, "u_machine", design, learns, wires)),
            named("panel", teacher),
            named("select", synchroniser(clk, chosen, select)),
            named("display", display),
            [constant(go, True), constant(uio_oe, 0b1100_0000)],
            [discard(wire) for wire in (ena, ui_in, uio_in)],
        )

    return tiny_tapeout(*(unsigned(PINS) for _ in range(5)), bit(), bit(), bit())
