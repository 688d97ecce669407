"""The four claims about a core, and the Verilog that states each."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from perceptron_hdl.adders import signed_digits
from perceptron_hdl.cores import KINDS, clocks_per_sample, clocks_per_sweep
from perceptron_hdl.cores.folded import drain_clocks
from perceptron_hdl.cores.offset_decision import offset_applies
from perceptron_hdl.cores.serial_timer import word_clocks
from perceptron_hdl.step_shape import step_shape
from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.formats import Format
from perceptron_model.mark1.plugboard import LIGHT

from ..templates import render
from .solver import Claim

SEARCH_CLOCKS = 150
SPARSE_DIGITS = 2


class _Method(NamedTuple):
    """How a core is proved, beside its template in `templates/formal`."""

    product: str
    """The wire behind its multipliers, which is cut loose: the claims hold for any score."""
    clocks: int
    """How many clocks the induction looks back."""
    serial_steps: bool = False
    """Whether its steps come through that wire too, over as many clocks."""


def _method(design: Design) -> _Method:
    return {
        "parallel": _Method("lowered" if offset_applies(design) else "score", 1),
        "folded": _Method("term", 6),
        "serial": _Method("product_bit", word_clocks(design) + 3, serial_steps=True),
    }[design.core]


def core_claims(design: Design, source: str) -> list[Claim]:
    """What holds for all time of a bare core at its real widths. `source` is its Verilog."""
    probe = _prober(source)
    rates = _Rates(design, probe)
    properties = render(
        "formal/properties.v",
        design,
        n=probe,
        latency=clocks_per_sample(design),
        read_clocks=KINDS[design.core].read_clocks,
        drain=drain_clocks(design),
        word_clocks=word_clocks(design),
        shift=step_shape(design).shift,
        rates=rates,
    )
    verilog = _inside_top(_watch_one_row(source), properties)
    product, clocks, serial_steps = _method(design)
    search = min(SEARCH_CLOCKS, 3 * clocks_per_sample(design) + 6)

    def claim(name: str, says: str, clocks: int) -> Claim:
        free = () if serial_steps and name == "update" else (probe(product),)
        return Claim(name, says, verilog, "perceptron", clocks, True, free, search)

    says = "For all inputs, an update gives the specified sum, limit and flag"
    update = claim("update", says, clocks if serial_steps else 1)
    if rates.products:
        lemma = replace(update, name="rate")
        update = replace(update, free=(*update.free, *rates.products), lemma=lemma)
    return [
        update,
        claim(
            "weights", "Weights change only on a reset, a load or a correction by the rule", clocks
        ),
        claim("streams", "No sample, result or read is lost or doubled, under any stalls", 4),
    ]


def small_design(design: Design) -> Design:
    """The same core and rules, narrow enough that a solver can go through the multipliers.

    A rate of 0.5 or 1.5 makes steps that must be rounded. Two lanes leave the last row part empty.
    A margin becomes 0.5, which a score can fall short of, equal or pass.
    """
    narrow = Format(1, 1, design.input_format.signed)
    lanes = min(design.lanes, 2)
    wider = lanes == 1 and design.core != "serial"
    return replace(
        design,
        inputs=1 + lanes,
        input_format=LIGHT if design.input_format == LIGHT else narrow,
        weight_format=Format(1 + wider, 1),
        rate=1 + 2 * wider,
        lanes=lanes,
        margin=0.5 if design.margin else 0,
    )


def step_claim(small: Design, source: str) -> Claim:
    """That one sample, from any weights, gives the specified result and weights."""
    loading = 4 * (small.inputs + 1) + clocks_per_sample(small) if small.core == "folded" else 0
    depth = loading + clocks_per_sample(small) + 3
    depth += clocks_per_sweep(small) * (2 if small.core == "parallel" else 1)
    says = (
        f"The score and the whole step are exact for {small.inputs} inputs in "
        f"{small.input_format} and weights in {small.weight_format}"
    )
    verilog = source + render("formal/whole_step.v", small, depth=depth)
    return Claim("step", says, verilog, "whole_step", depth, unbounded=False)


class _Rates:
    """How the properties get rate * x: by multiplying or, for a dense rate, from the circuit.

    `products` holds, for each of the circuit's wires that was used, its value and its x.
    """

    def __init__(self, design: Design, probe: Callable[[str], str]) -> None:
        self._probe, self._digits = probe, signed_digits(design.rate)
        self.cancelled = design.input_format.fraction_bits - step_shape(design).shift
        self.products: dict[str, tuple[str, str]] = {}

    def scaled(self, unit: str, x: str) -> str:
        if len(self._digits) <= SPARSE_DIGITS:
            return f"f_times_rate({x})"
        wire = self._probe(f"{unit}_step_product")
        self.products[wire] = f"$signed({{{wire}, {{{self.cancelled}{{1'b0}}}}}})", x
        return self.products[wire][0]

    @property
    def sum_of_shifts(self) -> str:
        """rate * x, but for the factors of two that cancel against the input's fraction bits."""
        terms = [f"({'-' * (sign < 0)}x <<< {n - self.cancelled})" for sign, n in self._digits]
        while len(terms) > 1:
            terms = [f"({' + '.join(terms[n : n + 2])})" for n in range(0, len(terms), 2)]
        return terms[0]


def _prober(source: str) -> Callable[[str], str]:
    """Finds a signal by the end of its name, as MyHDL puts instance names in front."""
    declared = re.findall(r"\b(?:reg|wire) (?:signed )?(?:\[\S+\] )?(\w+)", source)

    def probe(name: str) -> str:
        found = [
            full for full in declared if full.startswith("core_") and full.endswith(f"_{name}")
        ]
        if not found:
            raise InputError(
                f"The Verilog has no signal core_{name}, so it is not this design's export. Give "
                "the options that it was exported with; `compare `rtl`` checks other circuits."
            )
        return str(min(found, key=len))

    return probe


def _inside_top(source: str, properties: str) -> str:
    """The source with the properties at the end of module `perceptron`, wherever that stands."""
    code = re.sub(r"//[^\n]*|/\*.*?\*/", lambda found: " " * len(found[0]), source, flags=re.DOTALL)
    top = re.search(r"\bmodule\s+perceptron\b.*?(?=\bendmodule\b)", code, re.DOTALL)
    if not top:
        raise InputError("The Verilog has no module `perceptron`. Give `rtl` the exported file.")
    return f"{source[: top.end()]}\n{properties}\n{source[top.end() :]}"


def _watch_one_row(source: str) -> str:
    """Keep only the watched row of each RAM, and let a read of any other give anything.

    That only adds behaviours, and the watched row is any row, so what is proved holds of the real
    RAM too. It makes the proofs as wider for 4,096 inputs as for four.
    """
    for ram in re.findall(r"\(\* no_rw_check \*\) reg \[\S+\] (\w+)", source):
        watched, other = f"{ram}_watched", f"{ram}_other"
        for pattern, replacement in (
            (rf"reg (\[\S+\]) {ram} \[\S+\];", rf"reg \1 {watched}; wire \1 {other} = $anyseq;"),
            (rf"{ram}\[(\w+)\] <= ", rf"if (\1 == f_row) {watched} <= "),
            (rf"<= {ram}\[(\w+)\];", rf"<= \1 == f_row ? {watched} : {other};"),
        ):
            source = re.sub(pattern, replacement, source)
    return source
