"""Training with labels of 0 and 1, and the bias kept apart."""


def activation(weights, bias, row):
    return bias + sum(w * x for w, x in zip(weights, row, strict=True))


def train_perceptron(inputs, labels, learning_rate=1.0, epochs=100):
    weights, bias = [0.0] * len(inputs[0]), 0.0
    for _ in range(epochs):
        for row, label in zip(inputs, labels, strict=True):
            sign = {0: -1, 1: 1}[label]
            if sign * activation(weights, bias, row) <= 0:
                weights = [w + learning_rate * sign * x for w, x in zip(weights, row, strict=True)]
                bias += learning_rate * sign
    return weights, bias


if __name__ == "__main__":
    print(train_perceptron([[0, 0], [1, 1]], [0, 1]))
