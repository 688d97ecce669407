"""What is kept of results: the last one in short, and counts of them all."""

from __future__ import annotations

from myhdl import always, always_comb, block

from ..ports import ResultPort
from ..wires import Block, Wire, add, bit, copy, counter, field, like, module, named, tree, unsigned
from .registers import CORRECTED, OVERFLOW, PREDICTION, WORD_BITS, Field, RegisterMap


class Summary:
    """A result without its scores.

    Ports:
        fresh: The result came in the last clock.
        prediction: The class that the scores gave.
        corrected: How many response units were corrected.
        overflows: How many of those corrections overflowed.
        overflow: One of them did.
    """

    def __init__(self, registers: RegisterMap) -> None:
        units = registers.design.responses
        self.fresh, self.prediction = bit(), ResultPort(registers.design).prediction
        self.corrected, self.overflows = counter(units + 1), counter(units + 1)
        self.overflow = bit()

    def fields(self) -> dict[Field, Wire]:
        return {OVERFLOW: self.overflow, PREDICTION: self.prediction, CORRECTED: self.corrected}


class Counts:
    """Each starts again from 0 after 2**32 - 1.

    Ports:
        samples, corrections, overflows: The register of that name.
    """

    def __init__(self) -> None:
        self.samples, self.corrections, self.overflows = (unsigned(WORD_BITS) for _ in range(3))


@block
def _count_ones(flags: Wire, total: Wire) -> Block:
    @always_comb
    def single() -> None:
        total.next[0] = flags

    if len(flags) == 1:
        return single
    ones = tuple(like(total) for _ in range(len(flags)))
    return [field(flags, k, 1, ones[k]) for k in range(len(ones))], tree(add, ones, total)


@module
def summariser(
    clk: Wire, reset: Wire, take: Wire, result: ResultPort, summary: Summary, registers: RegisterMap
) -> Block:
    """Keeps a result's class, and how many of its flags are set.

    Ports:
        take: The result is new.
    """
    learns = registers.learns
    corrected, overflows = like(summary.corrected), like(summary.overflows)

    @always(clk.posedge)
    def keep() -> None:
        summary.fresh.next = take and not reset
        if reset:
            summary.prediction.next = 0
            if learns:
                summary.corrected.next = 0
                summary.overflows.next = 0
                summary.overflow.next = False
        elif take:
            summary.prediction.next = result.prediction
            if learns:
                summary.corrected.next = corrected
                summary.overflows.next = overflows
                summary.overflow.next = overflows != 0

    if not learns:
        return keep
    return (
        named("corrected", _count_ones(result.corrected, corrected)),
        named("overflows", _count_ones(result.overflow, overflows)),
        keep,
    )


@module
def counters(
    clk: Wire, clear: Wire, summary: Summary, counts: Counts, registers: RegisterMap
) -> Block:
    """Counts samples, corrections and overflows.

    Ports:
        clear: Sets the counts to 0.
    """
    learns = registers.learns
    corrected, overflows = unsigned(WORD_BITS), unsigned(WORD_BITS)

    @always(clk.posedge)
    def count() -> None:
        if clear:
            counts.samples.next = 0
            if learns:
                counts.corrections.next = 0
                counts.overflows.next = 0
        elif summary.fresh:
            counts.samples.next = counts.samples + 1
            if learns:
                counts.corrections.next = counts.corrections + corrected
                counts.overflows.next = counts.overflows + overflows

    if not learns:
        return count
    return copy(summary.corrected, corrected), copy(summary.overflows, overflows), count
