"""One step of the rule, on lists."""


def update(w, x, y, rate):
    score = w[0] + sum(wj * xj for wj, xj in zip(w[1:], x, strict=True))
    if y * score <= 0:
        return [wj + rate * y * xj for wj, xj in zip(w, [1, *x], strict=True)]
    return w
