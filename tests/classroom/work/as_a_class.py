"""In the manner of scikit-learn."""

import numpy as np


class Perceptron:
    def __init__(self, eta=0.01, n_iter=10):
        self.eta, self.n_iter = eta, n_iter

    def fit(self, x, y):
        self.w_ = np.zeros(1 + x.shape[1])
        for _ in range(self.n_iter):
            for row, label in zip(x, y, strict=True):
                if label * (row @ self.w_[1:] + self.w_[0]) <= 0:
                    self.w_[1:] += self.eta * label * row
                    self.w_[0] += self.eta * label
        return self
