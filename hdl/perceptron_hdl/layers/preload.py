"""The preload layer, which loads start weights from ROM, so that a chip is trained at power-on."""

from __future__ import annotations

from myhdl import always, always_comb

from perceptron_model.design import Design

from ..ports import SamplePort, WeightPort
from ..wires import Block, Wire, bit, counter, module, named, rom, unsigned

ROM_CLOCKS = 2
"""The ROM takes this many clocks, after a reset or a load, to offer the next load."""


@module
def preloader(
    clk: Wire,
    reset: Wire,
    sample: SamplePort,
    weight: WeightPort,
    out: SamplePort,
    out_weight: WeightPort,
    design: Design,
) -> Block:
    """The preloader copies the start weights from ROM into the core after each reset. Samples and
    other requests wait until it has finished.

    Each ROM word has an address in its high bits, and a weight in its low bits. A sample's data and
    a read's answer bypass this layer.

    Ports:
        out.valid: A beat is offered to the core.
        out.ready: The core takes it.
        out_weight.valid: The core is asked for a load or a read.
        out_weight.ready: The core takes the request.
    Latency: none once loaded. Reset: starts the loading, a little over a load per weight.
    """
    assert design.reset_weights
    width = design.weight_format.bits
    values = [value for row in design.reset_weights for value in row]
    words = [
        (address << width) | (value % (1 << width))
        for address, value in zip(design.addresses(), values, strict=True)
    ]
    last_index, word_bits = len(words) - 1, width + design.address_bits
    index, word = counter(len(words)), unsigned(word_bits)
    loading, fetched = bit(), bit()

    @always(clk.posedge)
    def count_up() -> None:
        if reset:
            loading.next = True
            fetched.next = False
            index.next = 0
        elif loading:
            fetched.next = True
            if fetched and out_weight.ready:
                fetched.next = False
                loading.next = index != last_index
                index.next = index + 1

    @always_comb
    def requests() -> None:
        out_weight.valid.next = fetched if loading else weight.valid
        out_weight.write.next = loading or weight.write
        out_weight.address.next = word[word_bits:width] if loading else weight.address
        out_weight.data.next = word[width:].signed() if loading else weight.data
        out.valid.next = sample.valid and not loading

    @always_comb
    def admit() -> None:
        weight.ready.next = out_weight.ready and not loading
        sample.ready.next = out.ready and not loading

    return named("start_weights", rom(clk, loading, index, word, words)), count_up, requests, admit
