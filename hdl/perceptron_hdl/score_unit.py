"""The exact score: a multiplier for each input, and a tree of adders."""

from __future__ import annotations

from collections.abc import Sequence

from myhdl import always_comb, block

from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.mark1.plugboard import LIGHT

from .checks import check_bits, check_input, check_word
from .conversion.marks import keep
from .wires import (
    Block,
    Wire,
    add,
    copy,
    field,
    like,
    module,
    named,
    register,
    shifted,
    signed,
    tree,
    tree_depth,
)


@block
def input_lane(data: Wire, lane: int, x: Wire, design: Design) -> Block:
    """Each input is taken from its place in the beat, as a signed word."""
    form = design.input_format
    return field(data, lane * form.bits, form.bits, x, form.signed)


@block
def multiplier(weight: Wire, x: Wire, product: Wire, design: Design) -> Block:
    """A weight times its input.

    It is combinational. Inputs of 0 or 1 need only a gate.
    """
    if design.input_format == LIGHT:
        wide = like(product)

        @always_comb
        def gate() -> None:
            if x != 0:
                product.next = wide
            else:
                product.next = 0

        return copy(weight, wide), gate

    @always_comb
    def multiply() -> None:
        product.next = weight * x

    return multiply


@block
def _product(weight: Wire, x: Wire, term: Wire, design: Design) -> Block:
    # Kept apart from the adders, which Yosys miscompiles past 32 bits in an iCE40 DSP.
    product = signed(len(weight) + len(x))
    return multiplier(weight, x, product, design), keep(product), copy(product, term)


@block
def bias_term(weight: Wire, less_one: Wire, term: Wire, design: Design) -> Block:
    """The bias's input is 1, so its term is a shift onto the score's grid.

    Without a bias, only `less_one` is left of it.
    """
    shift, wide = design.input_format.fraction_bits, like(term)
    if less_one is None:
        return (copy(weight, wide), shifted(wide, shift, term)) if shift else copy(weight, term)

    @always_comb
    def lower() -> None:
        if less_one:
            term.next = (wide << shift) - 1
        else:
            term.next = wide << shift

    @always_comb
    def offset() -> None:
        if less_one:
            term.next = -1
        else:
            term.next = 0

    return offset if design.no_bias else (copy(weight, wide), lower)


@module
def score_unit(
    weights: Sequence[Wire], xs: Sequence[Wire], score: Wire, design: Design, less_one: Wire = None
) -> Block:
    """score = w0 + w1*x1 + ... + wn*xn, never rounded and never out of range.

    Ports:
        weights: A weight ({design.weight_format}).
        weight0: The bias ({design.weight_format}).
        xs: An input ({design.input_format}), as a signed word.
        score: The sum ({design.score_format}).
        less_one: Take 1 off the raw score.
    Latency: none; it is combinational. Reset: none.
    """
    # A caller gives n + 1 weights, n inputs, a score that may be wider, and `less_one` or None.
    if (len(weights), len(xs)) != (design.features + 1, design.features):
        raise InputError(
            f"score_unit has {len(weights)} weights and {len(xs)} inputs. For this Design, give it "
            f"{design.features + 1} weights, bias first, and {design.features} inputs."
        )
    for j, weight in enumerate(weights):
        check_word(f"weights[{j}]", weight, design.weight_format.bits)
    for j, x in enumerate(xs):
        check_input(f"xs[{j}]", x, design)
    check_word("score", score, max(len(score), design.score_format.bits))
    check_bits(less_one=less_one)
    terms = tuple(signed(len(score)) for _ in weights)
    products = [
        named(f"term{j}", _product(weights[j], xs[j - 1], terms[j], design))
        for j in range(1, len(weights))
    ]
    if design.no_bias and less_one is None:
        return *products, named("sum", tree(add, terms[1:], score))
    bias = named("term0", bias_term(weights[0], less_one, terms[0], design))
    return bias, *products, named("sum", tree(add, terms, score))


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
