"""Each block in MyHDL: Q4.0 inputs, Q6.0 weights and a rate of 1."""

from myhdl import always, always_comb, block


@block
def update_unit(weight, x, target, updated, overflow):
    @always_comb
    def add():
        total = weight + x if target else weight - x
        overflow.next = total > 31 or total < -32
        updated.next = max(-32, min(31, total))

    return add


@block
def score_unit(weights, inputs, score):
    @always_comb
    def weigh():
        score.next = weights[0] + weights[1] * inputs[0] + weights[2] * inputs[1]

    return weigh


@block
def weight_register(clk, reset, load, address, data, correct, updated, value, index=0):
    @always(clk.posedge)
    def hold():
        if reset:
            value.next = 0
        elif load and address == index:
            value.next = data
        elif correct:
            value.next = updated

    return hold
