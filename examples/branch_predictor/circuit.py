"""Jiménez and Lin's perceptron branch predictor (HPCA 2001), built from the public blocks.

A branch's address picks a row of weights. The inputs are the outcomes of the last 31 branches.
A digit in a name is a stage of the pipeline:

            1: fetch        2: score and update       3: decide

             ┌─────┐  row  ┌────────────┐   score    ┌──────────┐
address ────▶│ RAM ├───┬──▶│ score unit ├───────────▶│ decision ├───▶ predicted, corrected
             └──▲──┘   │   └─────▲──────┘            └────┬─────┘
                │      │      history                     │ mistake
                │      │   ┌─────▼────────┐  updated      ▼
                │      └──▶│ update units ├───────────▶ store
                │          └──────────────┘               │
                └─────────────────────────────────────────┘

Each branch must meet its row as the branches ahead of it left it, but up to three of those have
not yet stored theirs when it is fetched. So their corrections are *forwarded* to it.
"""

from myhdl import always, always_comb, block, concat

from perceptron_hdl.decision import decision
from perceptron_hdl.score_unit import input_of_weight, score_unit
from perceptron_hdl.update_unit import update_unit
from perceptron_hdl.wires import (
    Block,
    Wire,
    bit,
    join,
    like,
    module,
    named,
    ram,
    signed,
    split,
    unsigned,
)
from perceptron_model.design import Design
from perceptron_model.formats import Format

DESIGN = Design(31, Format.parse("bipolar"), Format(8, 0), rate=1, tie="positive", margin=73.83)
WEIGHTS = range(DESIGN.inputs + 1)  # the bias comes first
ADDRESS_BITS = 7


@module
def row_scorer(row: Wire, history: Wire, score: Wire) -> Block:
    """A score unit scores the history with one row of weights.

    Ports:
        row: The weights, the bias in the low bits.
        history: The last outcomes, the latest in the low bit; 1 is taken.
        score: The bias, plus or minus each other weight.
    """
    weights = tuple(signed(DESIGN.weight_format.bits) for _ in WEIGHTS)
    xs = tuple(signed(DESIGN.operand_bits) for _ in WEIGHTS[1:])
    inputs = [named(f"x{j}", input_of_weight(history, j, xs[j - 1], DESIGN)) for j in WEIGHTS[1:]]
    return split(row, weights), inputs, named("score", score_unit(weights, xs, score, DESIGN))


@module
def row_updater(row: Wire, history: Wire, taken: Wire, updated_row: Wire) -> Block:
    """An update unit for each weight works out what a row becomes if it is corrected.

    Ports:
        row: The weights, the bias in the low bits.
        history: The last outcomes, the latest in the low bit; 1 is taken.
        taken: This branch's outcome.
        updated_row: The weights after a correction.
    """
    weights = tuple(signed(DESIGN.weight_format.bits) for _ in WEIGHTS)
    updated = tuple(signed(DESIGN.weight_format.bits) for _ in WEIGHTS)
    xs = tuple(signed(DESIGN.operand_bits) for _ in WEIGHTS)
    blocks = [split(row, weights), join(updated, updated_row)]
    for j in WEIGHTS:
        update = update_unit(weights[j], xs[j], taken, updated[j], None, DESIGN)
        blocks.append(named(f"x{j}", input_of_weight(history, j, xs[j], DESIGN)))
        blocks.append(named(f"w{j}", update))
    return blocks


@block
def branch_predictor(
    clk: Wire,
    reset: Wire,
    branch: Wire,
    address: Wire,
    taken: Wire,
    answered: Wire,
    predicted: Wire,
    corrected: Wire,
) -> Block:
    """The branch predictor takes a branch on every clock, predicts it, and learns its outcome.

    Ports:
        clk: The clock.
        reset: Synchronous, active high.
        branch: A branch is given at this edge.
        address: The low bits of its address.
        taken: Its outcome. Its prediction does not depend on this.
        answered: High for one clock with each branch's answer.
        predicted: It was predicted to be taken.
        corrected: Its row was corrected.
    Latency: four clocks. Reset: clears the history. The weights are zero at power-on.
    """
    row_bits, older = len(WEIGHTS) * DESIGN.weight_format.bits, DESIGN.inputs - 1
    fetched1, fetched2, row2, updated2, updated3, updated4 = (unsigned(row_bits) for _ in range(6))
    score_as_fetched2, score_if_corrected2, score3 = (
        signed(DESIGN.score_format.bits) for _ in range(3)
    )
    address1, address2, address3, address4 = (like(address) for _ in range(4))
    branch1, branch2, branch3, taken1, taken2, taken3 = (bit() for _ in range(6))
    is_stale2, prediction3, mistake3, correct3 = (bit() for _ in range(4))
    history = unsigned(DESIGN.inputs)

    @always(clk.posedge)
    def fetch() -> None:
        # The branches that are two and three ahead have been decided by now.
        if correct3 and address3 == address1:
            fetched2.next = updated3
        elif corrected and address4 == address1:
            fetched2.next = updated4
        else:
            fetched2.next = fetched1

    @always_comb
    def forward() -> None:
        # The branch just ahead is being decided in this very clock.
        is_stale2.next = correct3 and address3 == address2

    @always_comb
    def choose_row() -> None:
        row2.next = updated3 if is_stale2 else fetched2

    @always(clk.posedge)
    def score() -> None:
        # Waiting for that decision and then scoring would make a long clock. So both rows are
        # scored meanwhile, and the decision only picks one of the scores.
        score3.next = score_if_corrected2 if is_stale2 else score_as_fetched2
        updated3.next = updated2
        if reset:
            history.next = 0
        elif branch2:
            history.next = concat(history[older:], taken2)

    @always_comb
    def enable() -> None:
        correct3.next = branch3 and mistake3

    @always(clk.posedge)
    def answer() -> None:
        predicted.next = prediction3
        corrected.next = correct3
        updated4.next = updated3

    @always(clk.posedge)
    def advance() -> None:
        branch1.next = branch and not reset
        branch2.next = branch1 and not reset
        branch3.next = branch2 and not reset
        answered.next = branch3 and not reset
        address1.next = address
        address2.next = address1
        address3.next = address2
        address4.next = address3
        taken1.next = taken
        taken2.next = taken1
        taken3.next = taken2

    rows = ram(
        clk, correct3, address3, updated3, branch, address, fetched1, address.max, zeroed=True
    )
    blocks = [
        named("rows", rows),
        named("as_fetched", row_scorer(fetched2, history, score_as_fetched2)),
        named("if_corrected", row_scorer(updated3, history, score_if_corrected2)),
        named("updater", row_updater(row2, history, taken2, updated2)),
        named("decision", decision(score3, taken3, prediction3, mistake3, DESIGN)),
    ]
    return blocks, fetch, forward, choose_row, score, enable, answer, advance


def top() -> Block:
    """Build the predictor on new signals, for conversion."""
    return branch_predictor(bit(), bit(), bit(), unsigned(ADDRESS_BITS), bit(), bit(), bit(), bit())
