"""The score unit, which computes the exact score with multipliers and a tree of adders."""

from __future__ import annotations

from collections.abc import Sequence

from myhdl import always_comb, block, concat, intbv

from perceptron_model.design import Design
from perceptron_model.errors import InputError
from perceptron_model.formats import BIPOLAR
from perceptron_model.mark1.plugboard import LIGHT

from .checks import check_input, check_word
from .conversion.marks import keep
from .wires import (
    Block,
    Wire,
    add,
    constant,
    copy,
    field,
    like,
    module,
    named,
    shifted,
    signed,
    tree,
)


@module
def score_unit(weights: Sequence[Wire], xs: Sequence[Wire], score: Wire, design: Design) -> Block:
    """The score unit computes w0 + w1*x1 + ... + wn*xn, never rounded and never out of range.

    Ports:
        weights: A weight ({design.weight_format}).
        weight0: The bias ({design.weight_format}).
        xs: An input ({design.input_format}), as a signed word.
        score: The sum ({design.score_format}).
    Latency: none; it is combinational. Reset: none.
    """
    if (len(weights), len(xs)) != (design.features + 1, design.features):
        raise InputError(
            f"score_unit has {len(weights)} weights and {len(xs)} inputs. For this Design, give it "
            f"{design.features + 1} weights, bias first, and {design.features} inputs."
        )
    for j, weight in enumerate(weights):
        check_word(f"weights[{j}]", weight, design.weight_format.bits)
    for j, x in enumerate(xs):
        check_input(f"xs[{j}]", x, design)
    check_word("score", score, max(len(score), design.score_format.bits))  # a wider one will do

    terms = tuple(signed(len(score)) for _ in weights)
    products = [
        named(f"term{j}", _product(weights[j], xs[j - 1], terms[j], design))
        for j in range(1, len(weights))
    ]
    if design.no_bias:
        return products, named("sum", tree(add, terms[1:], score))
    bias = named("term0", bias_term(weights[0], terms[0], design))
    return bias, products, named("sum", tree(add, terms, score))


@block
def bias_term(weight: Wire, term: Wire, design: Design) -> Block:
    """The bias's input is 1, so its term is the bias itself, shifted to the score's
    binary point.
    """
    shift, wide = design.input_format.fraction_bits, like(term)
    if not shift:
        return copy(weight, term)
    return copy(weight, wide), shifted(wide, shift, term)


@block
def _product(weight: Wire, x: Wire, term: Wire, design: Design) -> Block:
    """One term of the score is a weight times its input, extended to the width of the score."""
    if design.input_format == BIPOLAR:  # there is no multiplier for an adder to merge into
        return multiplier(weight, x, term, design)
    product = signed(len(weight) + len(x))
    # `keep` stops the synthesis tool Yosys from merging an adder into the iCE40 FPGA's built-in
    # multiplier, where it gets sums of more than 32 bits wrong.
    return multiplier(weight, x, product, design), keep(product), copy(product, term)


@block
def multiplier(weight: Wire, x: Wire, product: Wire, design: Design) -> Block:
    """A multiplier gives a weight times its input.

    It is combinational. Inputs of 0 or 1 need only a gate, and bipolar ones only a change of sign.
    """
    if design.input_format == BIPOLAR:
        return _plus_or_minus(weight, x, product)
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
def _plus_or_minus(weight: Wire, x: Wire, product: Wire) -> Block:
    """An input of +1 adds its weight to the score, and one of -1 subtracts it: -w is ~w + 1."""
    flipped, wide, sign = like(weight), like(product), len(x) - 1
    zeros = len(product) - 1  # these go in front of the carry, as lint wants terms of one width

    @always_comb
    def invert() -> None:
        if x < 0:
            flipped.next = ~weight
        elif x == 0:  # as it is between samples in the folded core
            flipped.next = 0
        else:
            flipped.next = weight

    @always_comb
    def carry_in() -> None:
        product.next = wide + concat(intbv(0)[zeros:], x[sign]).signed()

    return invert, copy(flipped, wide), carry_in


@block
def input_of_weight(data: Wire, index: int, x: Wire, design: Design) -> Block:
    """Wires give a weight its input: a constant for the bias, and else an input of the sample."""
    if index == 0:
        return constant(x, design.bias_input)
    return input_lane(data, index - 1, x, design)


@block
def input_lane(data: Wire, lane: int, x: Wire, design: Design) -> Block:
    """Wires take one input from the word that holds several side by side, as a signed number."""
    form = design.input_format
    if form != BIPOLAR:
        return field(data, lane * form.bits, form.bits, x, form.signed)

    @always_comb
    def decode() -> None:
        if data[lane]:
            x.next = 1
        else:
            x.next = -1

    return decode
