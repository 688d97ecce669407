"""`run(X, y)` and `load(X, y)`, with the lists, arrays and frames that users have."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from perceptron_machine import InputError, load, run

DOTS = [[1, 3], [2, 3], [2, 1], [3, 1]]
INDEX = [7, 3, 9, 1]
INPUTS = {
    "lists": DOTS,
    "tuples": tuple(map(tuple, DOTS)),
    "array": np.array(DOTS, np.float32),
    "sparse": sparse.csr_matrix(DOTS),
    "frame": pd.DataFrame(DOTS, INDEX, ["a", "b"]),
    "frame without names": pd.DataFrame(DOTS).astype("Int64"),
}
CONTAINERS = {
    "list": list,
    "array": np.array,
    "column": lambda y: np.array(y)[:, None],
    "series": lambda y: pd.Series(y, INDEX),
    "categories": lambda y: pd.Series(y, dtype="category"),
    "frame": lambda y: pd.DataFrame({"kind": y}),
}
LABELS = [("down", "up"), (False, True), (0, 1), (-1, 1), (-1.0, 1.0), (0.5, 2.5), (9, 10)]


@pytest.mark.parametrize("form", INPUTS)
def test_the_four_dots(form):
    result = run(INPUTS[form], [1, 1, -1, -1], engine="fixed")
    assert (result.corrections, result.weights.tolist()) == (7, [-1, -4, 5])


@pytest.mark.parametrize("container", CONTAINERS)
def test_labels_of_any_type_have_the_same_classes_in_any_container(container):
    for negative, positive in LABELS:
        samples = load(DOTS, CONTAINERS[container]([positive, positive, negative, negative]))
        names = tuple(str(label).removesuffix(".0") for label in (negative, positive))
        assert (samples.classes, samples.targets.tolist()) == (names, [1, 1, 0, 0])


def test_a_frame_keeps_its_names_and_takes_the_options():
    frame = INPUTS["frame"].assign(coat=["long", "short", "long", "long"])
    samples = load(frame, np.array([True, True, False, False]), one_hot="coat", positive=False)
    assert samples.names == ("a", "b", "coat=long", "coat=short")
    assert samples.targets.tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("flat", [list, np.array, pd.Series])
def test_a_flat_x_is_one_input(flat):
    assert load(flat([4, 5, 6]), [0, 0, 1]).x.tolist() == [[4], [5], [6]]


def test_one_sample():
    result = run([[1, 3]], [-1], classes=[-1, 1], engine="fixed")
    assert result.weights.tolist() == [-1, -1, -3]


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA])
@pytest.mark.parametrize("container", [list, pd.Series])
def test_what_is_missing_is_no_class_and_no_text(gap, container):
    y = container([1, gap, 0, 0])
    with pytest.raises(InputError, match="y, for row 2 of data: the label is missing"):
        load(DOTS, y)
    assert load([[gap, 3], *DOTS], [0, *y], missing="drop").lines.tolist() == [2, 4, 5]


@pytest.mark.parametrize(
    ("x", "y", "said"),
    [
        (DOTS, [1, 1, 0], "4 samples, but y has 3 labels"),
        (DOTS, ["odd", "up", "up", "down", "down"], "4 samples, but y has 5 labels"),
        (DOTS, [], "4 samples, but y has 0 labels"),
        (DOTS, np.eye(4), r"y has the shape \(4, 4\).*argmax"),
        (DOTS, 1, "y is of type int"),
        (DOTS, {0, 1}, "y is of type set"),
        (DOTS, [0.1, 0.2, 0.3, 0.4], "from y, which has fractional numbers.*Check y"),
        (DOTS, [1, 1, 1, 1], "every label in y is '1'"),
        ([[1, 3], [2]], [1, 0], "differ in length"),
        ([], [], "needs a row for each sample"),
        ("xor", [0, 1, 1, 0], "labels of its own. Leave y out"),
    ],
)
def test_what_does_not_fit_is_refused(x, y, said):
    with pytest.raises(InputError, match=said):
        load(x, y)


def test_a_masked_value_is_missing():
    x, y = np.ma.masked_equal([[9, 3], *DOTS], 9), np.ma.masked_equal([1, 7, 1, 0, 0], 7)
    assert load(x, y, missing="drop").x.tolist() == DOTS[1:]
