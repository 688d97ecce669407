"""A sample each clock: Q4.0 inputs, Q6.0 weights and a rate of 1."""

from myhdl import always_seq, block


def limited(total):
    return max(-32, min(31, total))


@block
def neuron(clk, rst_n, train, y, x1, x2, b, w1, w2):
    @always_seq(clk.posedge, reset=rst_n)
    def learn():
        sign = 1 if y else -1
        if train and sign * (b + w1 * x1 + w2 * x2) <= 0:
            b.next = limited(b + sign)
            w1.next = limited(w1 + sign * x1)
            w2.next = limited(w2 + sign * x2)

    return learn
