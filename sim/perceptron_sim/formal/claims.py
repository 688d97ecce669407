"""The claims that are proved about the circuit, and the Verilog that states each.

That Verilog, called the *properties*, is in templates/formal. A claim may need helper facts, such
as that a counter stays in its range. Those are proved too, and never assumed.

Three things keep the solver's task small:

- Where a claim does not depend on the products, the solver may give them any value at all.
- A RAM is cut down to one row, which the solver picks.
- The serial core's multiplier, and a learning rate that takes several adders, are proved
  separately from the update that uses them.

A layer is proved for any core inside it that keeps the rules of the ports. The claims about the
pipelined core follow one sample, but the solver may pick any.

A sample that is only predicted may have an unknown target (X). A solver knows only 0 and 1, so it
shows that both give the same answer. The testbench checks X itself.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from perceptron_hdl.adders import signed_digits, step_shape
from perceptron_hdl.cores import KINDS, clocks_per_sample, clocks_per_sweep
from perceptron_hdl.cores.folded_control import drain_clocks
from perceptron_hdl.cores.pipelined import result_clocks, stage_count
from perceptron_hdl.cores.pipelined_queue import queue_depth
from perceptron_hdl.cores.serial_timer import word_clocks
from perceptron_hdl.layers.averager import snoops
from perceptron_model.design import Design
from perceptron_model.formats import BIPOLAR, Format
from perceptron_model.mark1.plugboard import LIGHT

from ..templates import render
from .hierarchy import Export, ModuleInstance
from .solver import Claim

SEARCH_CLOCKS = 150
"""If an induction fails, a run that breaks the claim is sought for at most this many clocks."""
SPARSE_DIGITS = 2
"""A rate with more signed digits than this is dense, and is proved in two steps."""

SAYS = {
    "update": "For all inputs, an update gives the specified sum, limit and flag",
    "weights": "Weights change only on a reset, a load or a correction by the rule",
    "streams": "No sample, result or read is lost or doubled, under any stalls",
    "classes": "Each unit gets its own target and requests, and the highest score wins",
    "average": "Each sum is that of its weight after every sample that was learned",
}
_PRODUCTS = {
    "parallel": ("score_unit", "score"),
    "pipelined": ("pipelined_score_unit", "score"),
    "folded": ("folded_accumulator", "row_sum"),
    "serial": ("serial_multiplier", "product_bit"),
}
"""The block and port behind each core's multipliers. It is cut, so a claim holds for any score."""


def proved_part(design: Design) -> Design:
    """Return a copy of the design with only the parts that the formal proofs cover.

    It has no start weights, no scaling, and no association units (the Mark I's fixed first layer).
    """
    return replace(design.unit, responses=design.responses, average=design.average)


def design_claims(design: Design, source: str) -> list[Claim]:
    """List all claims to prove about `source`, the exported Verilog of `design`.

    The design must have only the parts that `proved_part` keeps.
    """
    claims = _core_claims(design, source)
    if design.average:
        claims.append(_average_claim(design, source))
    if design.responses > 1:
        claims.append(_classes_claim(design, source))
    return claims


def _verilog(template: str, dut: ModuleInstance, design: Design, **values: Any) -> str:
    """Return the Verilog for one proof: the export, and a template of checks on its
    instance `dut`.
    """
    facts = {
        "dut": dut,
        "latency": clocks_per_sample(design),
        "read_clocks": KINDS[design.core].read_clocks,
        "snoops": snoops(design),
    }
    return dut.export.verilog(render(f"formal/{template}.v", design, **facts | values))


def _sample_clocks(design: Design) -> int:
    """Return the clocks until a sample has its result, and the next can start."""
    return max(clocks_per_sample(design), KINDS[design.core].result_clocks(design.unit))


def _search_clocks(design: Design) -> int:
    """Return for how many clocks to search for a counterexample: enough for about three samples."""
    return min(SEARCH_CLOCKS, 3 * _sample_clocks(design) + 6)


def _core_claims(design: Design, source: str) -> list[Claim]:
    """List the claims about the core's updates, weights and handshakes.

    They are proved at the design's real widths, and for any number of clocks.
    """
    unit, top = design.unit, Export(source, design).top
    dut = top if design == unit else top.alone(design.responses, f"{design.core}_core")
    rates = _Rates(unit)
    shape = {"drain": drain_clocks(unit), "word_clocks": word_clocks(unit)}
    shape |= {"stages": stage_count(unit), "places": queue_depth(result_clocks(unit))}
    verilog = _verilog("core", dut, unit, rates=rates, step=step_shape(unit), **shape)
    kind, port = _PRODUCTS[design.core]
    product = dut.one(kind).name_of(port)

    def claim(name: str, clocks: int) -> Claim:
        return Claim(name, SAYS[name], verilog, clocks, True, (product,), _search_clocks(unit))

    if design.core == "serial":
        lemma = replace(claim("update", 4), name="rate", free=())
        update = replace(claim("update", word_clocks(unit) + 3), lemma=lemma)
    else:
        update = replace(claim("update", 1), shared=tuple(rates.products))
    # The induction looks back far enough to fill the registers that show at no port.
    clocks = {"parallel": (1, 4), "pipelined": (1, 1), "folded": (6, 4), "serial": (3, 4)}
    return [update, *map(claim, ("weights", "streams"), clocks[design.core])]


def _average_claim(design: Design, source: str) -> Claim:
    """Make the claim to prove about the averaged perceptron's running sums of the weights."""
    top, single = Export(source, design).top, replace(design, responses=1)
    dut = top if design == single else top.alone(design.responses, "averaging_core")
    clocks = KINDS[design.core].read_clocks + 3
    verilog = _verilog("average", dut, single)
    search = min(SEARCH_CLOCKS, 4 * (design.inputs + clocks))
    return Claim("average", SAYS["average"], verilog, clocks, True, search=search)


def _classes_claim(design: Design, source: str) -> Claim:
    """Make the claim to prove about a circuit for several classes.

    Such a circuit runs one perceptron for each class, and picks the highest score.
    """
    verilog = _verilog("classes", Export(source, design).top, design)
    clocks = KINDS[design.core].read_clocks
    return Claim("classes", SAYS["classes"], verilog, clocks, True, search=clocks + 2)


def small_design(design: Design) -> Design:
    """Shrink a design to so few inputs and bits that a SAT solver can check its multipliers."""
    # The small values still reach the hard cases. The rate is 0.5 or 1.5, so steps need rounding. A
    # core with several multipliers gets two, for three inputs, so one is idle at the end. Any
    # margin becomes 0.5, which a score can fall short of, equal or pass.
    narrow = Format(1, 1, design.input_format.signed)
    lanes = min(design.lanes, 2)
    wider = lanes == 1 and design.core != "serial"
    return replace(
        design,
        inputs=1 + lanes,
        input_format=design.input_format if design.input_format in (LIGHT, BIPOLAR) else narrow,
        weight_format=Format(2 if wider else 1, 1),
        rate=3 if wider else 1,
        lanes=lanes,
        margin=0.5 if design.margin else 0,
    )


def step_claim(small: Design, source: str) -> Claim:
    """Make the claim that one sample, from any weights, gives the specified result and weights."""
    says = (
        f"The score and the whole step are exact for {small.inputs} inputs in "
        f"{small.input_format} and weights in {small.weight_format}"
    )
    dut, depth = Export(source, small).top, _step_clocks(small)
    verilog = _verilog("whole_step", dut, small, depth=depth)
    return Claim("step", says, verilog, depth, unbounded=False)


def _step_clocks(design: Design) -> int:
    """Return enough clocks to reset, load every weight, present a sample and read every weight."""
    sample, sweep = _sample_clocks(design), clocks_per_sweep(design)
    loading = 4 * (design.inputs + 1) + sample if design.core == "folded" else 0
    return loading + sample + 3 + sweep * (2 if design.takes_whole_samples else 1)


class _Rates:
    """Writes the Verilog that multiplies an input by the learning rate, for a formal proof.

    For a simple rate it writes a multiplication. For any other it writes shifts and additions, as
    the circuit has them.
    """

    def __init__(self, design: Design) -> None:
        self._digits = signed_digits(design.rate)
        self.cancelled = design.input_format.fraction_bits - step_shape(design).shift
        self.products: dict[str, str] = {}  # each wire made of shifts and additions, with its x

    def scaled(self, x: str) -> str:
        """Return Verilog for the rate times the wire `x`."""
        if len(self._digits) <= SPARSE_DIGITS:
            return f"f_times_rate({x})"
        wire = f"f_product{len(self.products)}"
        self.products[wire] = x
        return f"f_uncancelled({wire})"

    @property
    def sum_of_shifts(self) -> str:
        """The Verilog for rate * x as a sum of shifted copies of x.

        Factors of two that a later shift to the right would cancel are left out.
        """
        signs = {1: "", -1: "-"}
        terms = [f"({signs[sign]}x <<< {n - self.cancelled})" for sign, n in self._digits]
        while len(terms) > 1:  # a balanced tree, like the circuit's
            terms = [f"({' + '.join(terms[n : n + 2])})" for n in range(0, len(terms), 2)]
        return terms[0]
