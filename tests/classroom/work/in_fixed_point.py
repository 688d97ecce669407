"""One step with weights in Q5.1, in real units."""

import math


def update(weights, x, label, lr):
    def moved(w, xj):
        step = math.floor(2 * lr * xj + 0.5) / 2
        return min(max(w + label * step, -16), 15.5)

    if label * (weights[0] + weights[1] * x[0] + weights[2] * x[1]) > 0:
        return weights
    return list(map(moved, weights, [1, *x]))
