from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import linprog

from perceptron_model.theory import separation
from perceptron_model.theory.exact import weighted_sum
from perceptron_model.theory.points import Points
from perceptron_model.theory.separation import Certificate, separate

XOR = Points(np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([-1, 1, 1, -1]))


def assert_proved(points, found):
    """Checks either kind of proof with fractions, using none of the code that made it."""
    signed = [
        [label * Fraction(repr(value)) for value in [1.0, *row]]
        for row, label in zip(points.x.tolist(), points.labels.tolist(), strict=True)
    ]
    if isinstance(found, Certificate):
        assert min(found.multipliers) > 0
        assert len(found.samples) <= points.x.shape[1] + 2
        rows = np.array(signed)[np.array(found.samples) - 1]
        assert not any(np.array(found.multipliers, dtype=object) @ rows)
    else:
        assert min(np.array(signed) @ np.array(found)) > 0


def test_xor_needs_its_four_inequalities():
    assert separate(XOR) == Certificate((1, 2, 3, 4), (1, 1, 1, 1))


@pytest.mark.parametrize("multipliers", [(1, 1, 1, 2), (-1, -1, -1, -1), (0, 0, 0, 0)])
def test_a_false_certificate_does_not_hold(multipliers):
    assert not Certificate((1, 2, 3, 4), multipliers).holds(XOR)


@pytest.mark.parametrize("exact_up_to", [0, 100], ids=["scipy", "simplex"])
@settings(max_examples=60)
@given(data=st.data())
def test_the_answer_is_proved_and_is_that_of_a_linear_program(exact_up_to, data):
    shape = data.draw(st.integers(1, 14)), data.draw(st.integers(1, 4))
    x = data.draw(arrays(np.int64, shape, elements=st.integers(-4, 4), fill=st.nothing())) / 10
    labels = data.draw(arrays(np.int64, shape[0], elements=st.sampled_from([-1, 1])))
    points = Points(x, labels)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(separation, "EXACT_ALONE_UP_TO", exact_up_to)
        found = separate(points)
    assert_proved(points, found)
    costs, limits = np.zeros(shape[1] + 1), -np.ones(len(x))
    solved = linprog(costs, -points.signed, limits, bounds=(None, None))
    assert solved.success != isinstance(found, Certificate)


@pytest.mark.slow
@pytest.mark.parametrize("inputs", [3, 30])
@pytest.mark.parametrize("separable", [True, False])
def test_many_samples_with_every_digit_in_use(inputs, separable):
    random = np.random.default_rng(1)
    x = random.normal(size=(1_500, inputs))
    labels = np.where(x @ random.normal(size=inputs) > 0.2, 1, -1)
    labels[::50] *= 1 if separable else -1
    points = Points(x, labels)
    found = separate(points)
    assert isinstance(found, Certificate) != separable
    assert_proved(points, found)


@pytest.mark.parametrize("extra_inputs", [0, 10])
@pytest.mark.parametrize(("lift", "separable"), [(0.2, False), (0.20000000000000004, True)])
def test_one_last_digit_decides(lift, separable, extra_inputs):
    x = np.pad([[0.1, 0.1], [0.2, lift], [0.3, 0.3]], ((0, 0), (0, extra_inputs)))
    points = Points(x, np.array([-1, 1, -1]))
    found = separate(points)
    assert isinstance(found, Certificate) != separable
    assert_proved(points, found)


def test_a_point_in_both_classes_is_the_whole_certificate():
    points = Points(np.vstack([XOR.x, [[1, 0]]]), np.append(XOR.labels, -1))
    assert separate(points) == Certificate((3, 5), (1, 1))


def test_104_functions_of_three_inputs_are_separable():
    x = np.array(list(product([0.0, 1.0], repeat=3)))
    answers = [separate(Points(x, np.array(labels))) for labels in product([-1, 1], repeat=8)]
    assert sum(not isinstance(answer, Certificate) for answer in answers) == 104


@given(arrays(np.float64, (4, 2), elements=st.floats(allow_nan=False, allow_infinity=False)))
def test_weighted_sums_are_exact(values):
    counts = [3, -(2**40), 0, 1]
    wanted = [sum(c * Fraction(v) for c, v in zip(counts, col, strict=True)) for col in values.T]
    assert weighted_sum(np.array(counts), values).tolist() == wanted
