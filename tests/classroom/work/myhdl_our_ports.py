"""The ports of a skeleton: Q4.0 inputs, Q8.0 weights and a rate of 1."""

from myhdl import Signal, always, always_comb, block, intbv


@block
def perceptron(
    clk, reset,
    sample_valid, sample_ready, sample_data, sample_target, sample_learn,
    result_valid, result_ready, result_score, result_prediction, result_corrected, result_overflow,
    weight_valid, weight_ready, weight_write, weight_address, weight_data,
    weight_done, weight_value,
):  # fmt: skip
    w = [Signal(intbv(0, min=-128, max=128)) for _ in range(3)]

    @always_comb
    def ready():
        weight_ready.next = 1
        sample_ready.next = not weight_valid and (not result_valid or bool(result_ready))

    @always(clk.posedge)
    def work():
        weight_done.next = bool(weight_valid and not weight_write)
        if weight_valid and weight_write:
            w[weight_address].next = weight_data
        elif weight_valid:
            weight_value.next = w[weight_address]
        if result_ready:
            result_valid.next = 0
        if sample_valid and sample_ready:
            x = [1, int(sample_data[4:0].signed()), int(sample_data[8:4].signed())]
            y, score = 1 if sample_target else -1, sum(w[j] * x[j] for j in range(3))
            wrong = bool(sample_learn) and y * score <= 0
            sums = [w[j] + y * x[j] * wrong for j in range(3)]
            for j in range(3):
                w[j].next = max(-128, min(127, sums[j]))
            result_valid.next, result_score.next = 1, score
            result_prediction.next, result_corrected.next = score > 0, wrong
            result_overflow.next = any(not -128 <= total <= 127 for total in sums)
        if reset:
            result_valid.next = weight_done.next = 0
            for weight in w:
                weight.next = 0

    return ready, work
