"""The score unit with a register behind each multiplier and each adder."""

from __future__ import annotations

from collections.abc import Sequence

from myhdl import block

from perceptron_model.design import Design

from ..conversion.marks import keep
from ..score_unit import bias_term, input_lane, multiplier
from ..wires import Block, Wire, add, copy, like, module, named, register, signed, tree, tree_depth


def score_clocks(design: Design) -> int:
    """One for the products, and one for each level of the tree of adders."""
    return 1 + tree_depth(design.inputs + (not design.no_bias))


@module
def pipelined_score_unit(
    clk: Wire, weights: Sequence[Wire], data: Wire, score: Wire, design: Design
) -> Block:
    """score = w0 + w1*x1 + ... + wn*xn, for new weights and inputs on every clock.

    Ports:
        weights: A weight ({design.weight_format}).
        weight0: The bias ({design.weight_format}).
        data: The inputs ({design.input_format}), the first in the low bits.
        score: The sum ({design.score_format}).
    Latency: a clock for the products, and one for each level of adders. Reset: none.
    """
    terms = tuple(like(score) for _ in weights)
    products = [
        named(f"term{j}", _product(clk, weights[j], data, j - 1, terms[j], design))
        for j in range(1, len(weights))
    ]
    if design.no_bias:
        return *products, named("sum", tree(add, terms[1:], score, clk))
    bias = named("term0", _bias(clk, weights[0], terms[0], design))
    return bias, *products, named("sum", tree(add, terms, score, clk))


@block
def _bias(clk: Wire, weight: Wire, term: Wire, design: Design) -> Block:
    aligned = like(term)
    return bias_term(weight, None, aligned, design), register(clk, aligned, term)


@block
def _product(clk: Wire, weight: Wire, data: Wire, lane: int, term: Wire, design: Design) -> Block:
    x = signed(design.operand_bits)
    product, held = signed(len(weight) + len(x)), signed(len(weight) + len(x))
    return (
        named("input", input_lane(data, lane, x, design)),
        multiplier(weight, x, product, design),
        register(clk, product, held),
        copy(held, term),
        # Kept apart from the adders, which Yosys miscompiles past 32 bits in an iCE40 DSP.
        *(keep(product), keep(held)),
    )
