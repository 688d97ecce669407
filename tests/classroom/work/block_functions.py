"""Each block on raw words: Q4.0 inputs, Q6.0 weights and a rate of 1."""


def update_unit(weight, x, target):
    total = weight + x if target else weight - x
    held = max(-32, min(31, total))
    return held, held != total


def score_unit(weights, inputs):
    return weights[0] + weights[1] * inputs[0] + weights[2] * inputs[1]


def weight_register(value, reset, load, address, data, correct, updated, index):
    if reset:
        return 0
    if load and address == index:
        return data
    return updated if correct else value
