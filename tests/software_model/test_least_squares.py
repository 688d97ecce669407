"""The plain least squares find the same widest margin as SciPy's."""

import numpy as np
import pytest

from perceptron_model.theory import separation


def signed_samples(seed):
    """Return samples times their labels: bits, a coarse grid with twins, or a very thin margin."""
    random = np.random.default_rng(seed)
    count, inputs = random.integers(2, 120), random.integers(1, 30 if seed % 5 else 3)
    x = [
        random.integers(0, 2, (count, inputs)),
        random.integers(-3, 4, (count, inputs)) / 2,
        random.normal(size=(count, inputs)),
    ][seed % 3]
    x, line = np.insert(x.astype(float), 0, 1, axis=1), random.normal(size=inputs + 1)
    labels = np.sign(x @ line) if seed % 4 else random.choice([-1, 1], count)
    signed = x * labels[:, None]
    if seed % 3 == 2:
        signed -= np.outer(signed @ line, line) / (line @ line) * (1 - 10.0 ** -(seed % 7))
    return signed / np.linalg.norm(signed, axis=1).max()


@pytest.mark.parametrize("seeds", np.arange(600).reshape(4, -1).tolist())
def test_the_plain_solver_equals_the_tuned_one(seeds, monkeypatch):
    for seed in seeds:
        found = []
        for limit in np.inf, 0:
            monkeypatch.setattr(separation, "PLAIN_SOLVER_UP_TO", limit)
            found.append(separation.nearest_to_origin(signed_samples(seed))[0])
        plain, tuned = found
        assert (plain is None) == (tuned is None), seed
        if tuned is not None:
            assert np.linalg.norm(plain - tuned) < 1e-6 * np.linalg.norm(tuned), seed
